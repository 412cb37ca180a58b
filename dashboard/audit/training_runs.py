"""A Case's training runs. They run in the background, and continue after Reset or a visit to another step."""

from collections.abc import Generator, Hashable, Sequence
from dataclasses import dataclass, field, replace

from dashboard.shared.case import Case
from fairness_core.audit.case import AuditCase
from fairness_core.audit.training.compute import base_key
from fairness_core.audit.training.options import Attempt, Training
from fairness_core.audit.training.result import TrainedModel
from fairness_core.audit.training.step import TRAIN
from fairness_core.base import jobs
from fairness_core.base.progress import Progress


@dataclass(frozen=True)
class Wanted:
    """What a run trains and tests. Runs with the same `base` share the models that are slow to train."""

    base: Hashable
    test: Hashable
    case: AuditCase = field(compare=False)

    @staticmethod
    def of(audited: AuditCase, own: Training) -> "Wanted":
        base = (tuple(table.key for table in audited.files), base_key(audited, own))
        return Wanted(base, (own.key, audited.criteria.adverse), TRAIN.added_to(audited, own))


@dataclass
class Runs:
    """The `latest` run, and the results of the finished runs, oldest first."""

    latest: tuple[Wanted, jobs.Hold[str, TrainedModel]] | None = None
    finished: dict[tuple[Hashable, Hashable], TrainedModel] = field(default_factory=dict)

    @property
    def attempts(self) -> tuple[Attempt, ...]:
        return tuple(result.attempts[-1] for result in self.finished.values())

    def has(self, wanted: Wanted) -> bool:
        return (wanted.base, wanted.test) in self.finished

    def has_base(self, wanted: Wanted) -> bool:
        return any(key[0] == wanted.base for key in self.finished)

    def hold_on(self, wanted: Wanted) -> jobs.Hold[str, TrainedModel] | None:
        return self.latest[1] if self.latest and self.latest[0] == wanted else None

    def collect(self, wanted: Wanted) -> None:
        """Records a finished run. A run counts as an attempt as soon as its result can be seen."""
        if (hold := self.hold_on(wanted)) and hold.complete:
            self.finished.setdefault((wanted.base, wanted.test), hold.finished["model"])

    def start(self, case: Case, wanted: Wanted) -> None:
        """Starts a job that stores its result in the Case's memory, where the tab and the report find it."""
        asked = replace(wanted.case, memory=case.memory_for_a_job())

        def work(parts: Sequence[str], progress: Progress) -> Generator[tuple[str, TrainedModel], None, None]:
            yield "model", TRAIN.result(replace(asked, progress=progress))

        self.cancel()
        self.latest = wanted, jobs.start(work, ["model"], {})

    def cancel(self) -> None:
        if self.latest:
            self.latest[1].cancel()


def runs_of(case: Case) -> Runs:
    return case.keep("training", Runs, Runs.cancel)
