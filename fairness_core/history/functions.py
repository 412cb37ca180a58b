"""`compare_windows`: from a file and flat options to a result."""

from collections.abc import Mapping, Sequence
from typing import Any, Unpack

from fairness_core.audit.options import Criteria, Ranking
from fairness_core.audit.roles import Roles
from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed
from fairness_core.base.progress import Progress, silent
from fairness_core.base.saving import Destination, check_destination, write_file
from fairness_core.history.records import read_records
from fairness_core.history.settings import Design, Training
from fairness_core.history.training import train
from fairness_core.history.trial import Trial, WindowComparison, kept
from fairness_core.tables import LayoutOptions, Source, open_table
from fairness_core.tables.options import Reading

Names = str | Sequence[str] | None


class HistoryOptions(LayoutOptions, total=False):
    """docs/history.md describes each."""

    person: str | None
    time: str | None
    group: Names
    label: str | None
    positive: Any
    outcome: str
    last: str
    feature: Names
    category: Names
    wide: bool
    dates: str | None
    unknown: Any
    known: Any
    window: int | Sequence[int] | None
    model: str
    repeats: int
    split: str
    seed: int
    keep: Mapping[str, Any] | Names
    alpha: float
    target: float
    require: Mapping[str, float] | Names
    min_share: float
    metric: Names
    tolerance: float


def compare_windows(
    source: Source,
    *,
    predictions: Destination = None,
    jobs: int = 0,
    progress: Progress = silent,
    **options: Unpack[HistoryOptions],
) -> WindowComparison:
    """Trains a model on each length of history in `window`, audits each, and picks the least biased.

    `predictions` is a CSV file to write the held-out predictions to. `jobs` is the number of processes,
    or 0 for one a core.
    """
    if strange := [name for name in options if name not in HistoryOptions.__annotations__]:
        known = listed(HistoryOptions.__annotations__, most=40)
        raise InputError(f"There is no option {listed(strange)}.", f"The options are {known}.")
    given = {name: value for name, value in options.items() if value is not None}
    design, training = Design().replaced(given), Training().replaced(given)
    criteria, ranking = Criteria().replaced(given), Ranking().replaced(given)
    keep, jobs = Roles().replaced({"keep": given.get("keep")}).keep, checks.whole("jobs", jobs, 0, 1024)
    check_destination(predictions, [".csv"], inputs=[source])
    records = read_records(open_table(source, **Reading().replaced(given).model_dump()), design, progress)
    kept(records, keep)  # a mistake in it is found before the wait
    scores = dict(train(records, training, training.windows(records.longest), jobs=jobs, progress=progress))
    result = Trial(records, training, scores, keep).compare(criteria, ranking)
    if predictions is not None:
        from fairness_core.render.spreadsheets import to_csv

        write_file(predictions, to_csv(result.predictions()))
    return result
