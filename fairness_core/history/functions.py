"""`compare_windows` and `evenhand history`: from a source and flat options to a result."""

from typing import Any

from fairness_core.audit.options import Criteria, Ranking
from fairness_core.base.progress import Progress
from fairness_core.base.saving import check_destination, write_file
from fairness_core.command import Command, Given
from fairness_core.history.comparison import HeldOutScores, WindowComparison, kept
from fairness_core.history.guessing import guess_events
from fairness_core.history.options import KEYWORDS, Compared, Design, Running, Training
from fairness_core.history.present.comparison import summary
from fairness_core.history.records import read_records
from fairness_core.history.training import train
from fairness_core.tables import open_table
from fairness_core.tables.options import Reading


def _compare_windows(source: Any, given: Given, progress: Progress) -> WindowComparison:
    design, training = Design().replaced(given), Training().replaced(given)
    criteria, ranking = Criteria().replaced(given), Ranking().replaced(given)
    keep, running = Compared().replaced(given).keep, Running().replaced(given)
    check_destination(running.predictions, [".csv"], inputs=[source])
    records = read_records(open_table(source, **Reading().replaced(given).model_dump()), design, progress)
    kept(records, keep)  # finds a mistake in `keep` before the training starts
    windows = training.windows(records.longest)
    scores = dict(train(records, training, windows, progress, jobs=running.jobs))
    result = HeldOutScores(records, training, scores, keep).compare(criteria, ranking, progress)
    if running.predictions is not None:
        from fairness_core.render.spreadsheets import to_csv

        write_file(running.predictions, to_csv(result.predictions()))
    return result


HISTORY = Command(
    name="history",
    function_name="compare_windows",
    purpose="the length of history that makes a model least biased",
    keywords=KEYWORDS,
    run=_compare_windows,
    present=summary,
    guess=guess_events,
    doc="""Trains a model for each length of history in `window`, and picks the least biased model.

    The table has a row for each event, such as an arrest or a loan. The models are trained on every
    group. `keep` only chooses which groups are compared.

    Returns
    -------
    WindowComparison
        `selected` names the least biased window, or is None if none qualifies. `models` has each window's
        accuracy and audits, and `predictions()` gives the held-out predictions.

    Examples
    --------
    >>> import evenhand
    >>> result = evenhand.compare_windows(
    ...     evenhand.sample("histories_synthetic.csv"),
    ...     person="person",
    ...     time="arrested",
    ...     group="group",
    ...     label="convicted",
    ...     outcome="next",
    ...     feature=["age", "offence"],
    ...     window=[0, 3],
    ...     repeats=1,
    ...     jobs=1,
    ... )
    >>> result.to_frame()["window"].tolist()
    [0, 3]
    """,
)
