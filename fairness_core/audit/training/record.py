"""The record of a search: a row for every alternative of every attempt, as a CSV file."""

import os
from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from fairness_core.audit.training.options import Attempt
from fairness_core.audit.training.result import TrainedModel
from fairness_core.base.errors import InputError

FORMAT = "1"
_COLUMNS = [
    *("format", "data_sha256", "settings", "delta", "certified"),
    *("alternative", "kind", "measured_on", "accuracy", "bps"),
]


def record_of(results: Iterable[TrainedModel], earlier: pd.DataFrame | None = None) -> pd.DataFrame:
    """Returns the `earlier` record with these results added. A repeated attempt adds only its new rows."""
    rows = [] if earlier is None else earlier.to_numpy().tolist()
    for result in results:
        this = result.attempts[-1]
        start = [FORMAT, this.data, this.settings, this.delta, "yes" if this.certified else "no"]
        rows += [[*start, a.name, a.kind, "training rows", a.accuracy, a.bps] for a in result.alternatives]
        if tested := result.candidate:
            scores = [one.bps for one in tested.requirements]
            lowest = None if None in scores else min(filter(None, scores), default=0)
            held_out = ["held-out people", tested.overall.candidate["accuracy"], lowest]
            rows.append([*start, result.alternatives[-1].name, "chosen", *held_out])
    record = pd.DataFrame(rows, columns=_COLUMNS, dtype=object)
    return record[~record.drop(columns="bps").astype(str).duplicated()]


def read_record(path: str | os.PathLike[str]) -> tuple[pd.DataFrame | None, list[Attempt]]:
    """The record at `path`, if there is one, and its attempts. Any other file there is refused."""
    file = Path(path).expanduser()
    if not file.is_file() or not file.stat().st_size:
        return None, []
    try:
        record = pd.read_csv(file, dtype=str, keep_default_na=False, encoding="utf-8-sig")
        if list(record.columns) == _COLUMNS and set(record["format"]) <= {FORMAT}:
            return record, [
                Attempt(data=data, settings=settings, delta=float(delta), certified=passed == "yes")
                for data, settings, delta, passed in record[_COLUMNS[1:5]].drop_duplicates().to_numpy()
            ]
    except (OSError, ValueError):
        pass
    problem = f"'{path}' is not a record of alternatives that this version can add to."
    raise InputError(problem, "Choose another name, so that it is not overwritten.")
