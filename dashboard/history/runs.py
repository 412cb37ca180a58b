"""Starts and cancels a Case's runs. A run continues after Reset and during a visit to another page."""

from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from dashboard.shared.case import Case
from fairness_core.base import jobs
from fairness_core.history.options import Design, Training
from fairness_core.history.records import Records
from fairness_core.history.training import train
from fairness_core.tables import Table

_KEPT = 4


@dataclass(frozen=True)
class Experiment:
    """What a run trains. Equal experiments give the same scores."""

    table_key: str
    design: Design
    training: Training
    table: Table = field(compare=False)
    records: Records = field(compare=False)

    @property
    def windows(self) -> tuple[int, ...]:
        return self.training.windows(self.records.longest)


Runs = dict[Experiment, jobs.Hold[int, np.ndarray]]


def runs_of(case: Case) -> Runs:
    """Returns the latest runs, oldest first."""
    return case.keep("runs", dict, _cancel)


def _cancel(runs: Runs) -> None:
    for hold in runs.values():
        hold.cancel()


def start(runs: Runs, wanted: Experiment, *, shared: bool) -> None:
    """Windows that an earlier run finished under the same settings are not trained again."""
    known: dict[int, np.ndarray] = {}
    for earlier, hold in runs.items():
        if replace(earlier, training=earlier.training.replaced({"window": wanted.training.window})) == wanted:
            known |= hold.finished
    work = partial(train, wanted.records, wanted.training)
    hold = jobs.start(work, wanted.windows, known, share=wanted if shared else None)
    runs.pop(wanted, None)
    runs[wanted] = hold
    for oldest in list(runs)[:-_KEPT]:
        del runs[oldest]
