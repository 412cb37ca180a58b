"""The quick step, which reruns when a slider moves: the verdicts for each class, worst first."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from fairness_core.audit.averages import Estimate, estimates, parity_of_means, sizes_of
from fairness_core.audit.classes.counting import Counted
from fairness_core.audit.counts import Tally
from fairness_core.audit.findings import words
from fairness_core.audit.options import Criteria, about_fractions
from fairness_core.audit.outcomes import about_people
from fairness_core.audit.parity import Key, Parity, Verdict
from fairness_core.audit.rates import Audit, assess, large_enough
from fairness_core.base.progress import Progress, silent, watched
from fairness_core.result import Result
from fairness_core.stats.means import Means
from fairness_core.tables import RowAccount
from fairness_core.tables.join import JoinAccount

LEADING = ("selection_rate", "tpr", "fpr", "ppv")
GRAVITY: tuple[Verdict, ...] = ("below", "inconclusive", "meets", "undefined")


@dataclass(frozen=True)
class OneClass:
    """A class against the rest. `audits` has one for each group column, and then for their intersection."""

    name: str
    verdict: Verdict
    audits: tuple[Audit, ...]


@dataclass(frozen=True)
class GroupClasses:
    """`matrix` has a row for each true class and a column for each predicted one, in the order of `names`.

    `severity` has the group's mean severity for "predicted", "wrongly_predicted" and "wrongly_missed".
    """

    key: Key
    n: int
    matrix: Sequence[Sequence[float]] | None
    accuracy: float | None
    severity: Mapping[str, Estimate]
    compared: bool
    place: int = field(repr=False)


@dataclass(frozen=True)
class AllClasses:
    """One grouping's results over all the classes. `severity` has the BPS of each mean severity."""

    by: tuple[str, ...]
    unknown: int
    groups: tuple[GroupClasses, ...]
    severity: Mapping[str, Parity]


@dataclass(frozen=True)
class ClassAudit(Result):
    """`classes` has the worst class first, and `names` has them in their own order.

    Each class is audited at `class_alpha`, its share of `alpha`, so that a metric's intervals hold for all
    the classes at once.
    """

    rows: RowAccount
    warnings: tuple[str, ...]
    classes: tuple[OneClass, ...]
    audits: tuple[AllClasses, ...]
    names: tuple[str, ...]
    prediction: tuple[str, ...]
    label: tuple[str, ...]
    sets: bool
    severity: Mapping[str, float]
    alpha: float
    class_alpha: float
    target: float
    join: JoinAccount | None


def gravity(audit: Audit) -> tuple[int, float, float]:
    """Returns a class's sort key: its verdict, then how far its clearest gap is below the target."""
    parity = words.leading(audit)[words.clearest(audit)]
    return GRAVITY.index(words.verdict(audit)), parity.high or 0, parity.bps or 0


def judged(
    counted: Counted,
    criteria: Criteria,
    severity: Mapping[str, float],
    means: Sequence[Mapping[str, Means]],
    progress: Progress = silent,
) -> ClassAudit:
    found, people = counted.rows, counted.rows.people
    lead = criteria.lead or (LEADING if found.true else LEADING[:1])
    shared = criteria.replaced({"alpha": criteria.alpha / len(found.names), "lead": lead})
    classes = []
    for name, counts in zip(
        watched(found.names, progress, "Auditing each class"), counted.classes, strict=True
    ):
        audits = tuple(assess(tally, counts.people, shared, defer=True) for tally in counts.tallies)
        classes.append(OneClass(name, words.verdict(min(audits, key=gravity)), audits))
    whole = tuple(
        _all_classes(
            tally,
            counted.matrices[place] if counted.matrices else None,
            means[place] if means else {},
            criteria,
        )
        for place, tally in enumerate(counted.tallies)
    )
    return ClassAudit(
        rows=people.rows or RowAccount(len(people), len(people), {}),
        warnings=(
            *people.warnings,
            *about_people(people, counted.tallies),
            *about_fractions([criteria.target]),
        ),
        classes=tuple(sorted(classes, key=lambda one: min(map(gravity, one.audits)))),
        audits=whole,
        names=found.names,
        prediction=found.prediction,
        label=found.label,
        sets=found.are_sets,
        severity=severity,
        alpha=criteria.alpha,
        class_alpha=shared.alpha,
        target=criteria.target,
        join=people.join,
    )


def _all_classes(
    tally: Tally, matrices: np.ndarray | None, means: Mapping[str, Means], criteria: Criteria
) -> AllClasses:
    each = {kind: estimates(sizes_of(own, criteria.alpha / 2)) for kind, own in means.items()}
    compared = large_enough(tally, criteria)
    groups = tuple(
        GroupClasses(
            key,
            int(tally.people[row].sum()),
            None if matrices is None else matrices[row].tolist(),
            None if matrices is None else float(matrices[row].trace() / matrices[row].sum()),
            {kind: own[row] for kind, own in each.items()},
            bool(compared[row]),
            int(tally.places[row]),
        )
        for row, key in enumerate(tally.keys)
    )
    parities = {kind: parity_of_means(own, tally, criteria) for kind, own in means.items()}
    return AllClasses(tally.by, tally.unknown, groups, parities)
