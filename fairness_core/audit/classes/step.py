"""Declares the step `classes`."""

from dataclasses import replace

from fairness_core.audit.case import AuditCase
from fairness_core.audit.classes import words
from fairness_core.audit.classes.compute import ClassAudit, judged
from fairness_core.audit.classes.counting import Counted, count_classes, mean_severities
from fairness_core.audit.classes.options import Classifying
from fairness_core.audit.classes.present import present
from fairness_core.audit.classes.reading import read_classes, severities
from fairness_core.audit.findings.methods import METHODS
from fairness_core.audit.outcomes import without_decisions
from fairness_core.audit.step import Outcome, Step
from fairness_core.tables.values.groups import unmatched

_METHODS = (
    *METHODS[:3],
    "With several classes, each class is audited as a yes-or-no decision against all the others, and α is "
    "divided equally among the classes. If a person has a set of classes, a class is positive if it is in "
    "the set.",
    "If classes have severities, a person's “severity wrongly predicted” is the sum over the classes that "
    "they are given but do not have. Their “severity wrongly missed” is the sum over the classes that they "
    f"have but are not given. The intervals of the means are approximate. {words.OUR_MEASURES}",
)
_LIMITS = ("Classes are treated as unordered, so a near miss counts as much as any other mistake.",)


def counted_classes(case: AuditCase, own: Classifying) -> Counted:
    columns = (own.prediction, own.label)
    return case.remember(
        "counted classes", columns, lambda: count_classes(read_classes(case, own), case.progress)
    )


def _run(case: AuditCase, own: Classifying) -> ClassAudit:
    counted = counted_classes(case, own)
    if not own.severity:
        return judged(counted, case.criteria, {}, [], case.progress)
    names = counted.rows.names
    weights = severities(names, own.severity)
    means = case.remember("severities", own.key, lambda: mean_severities(counted.rows, weights))
    result = judged(
        counted, case.criteria, dict(zip(names, weights.tolist(), strict=True)), means, case.progress
    )
    return replace(result, warnings=(*result.warnings, *unmatched("severity", list(own.severity), names)))


CLASSES = Step(
    name="classes",
    function_name="audit_classes",
    tab="Classes",
    heading="Several classes",
    purpose="the audit of each of several classes, and each group's confusion matrix",
    options=Classifying,
    run=_run,
    present=present,
    heeds=("alpha", "target", "reference", "min_share", "min_size"),
    roles=lambda own, roles: without_decisions(roles),
    outcome=Outcome(
        label="One of several classes",
        lacking="needs a column such as a grade, with three classes or more",
        subject="the classes in {}",
        columns=("prediction", "label"),
        measure=words.measure,
        actions=words.actions,
        methods=_METHODS,
        limits=_LIMITS,
    ),
    doc="""Audits a model that gives each person one of several classes, or a set of classes.

    Each class is audited against the rest, with `alpha` shared among the classes. Several `prediction` or
    `label` columns are a set for each person. With a `severity` for each class, each group also has its mean
    severity wrongly predicted and wrongly missed. The limit is 50 classes.

    Returns
    -------
    ClassAudit
        `classes` has the worst class first, each with its `name` and `audits`, as `audit` gives them. In the
        result's own `audits`, each of the `groups` has its confusion `matrix` and its `severity`.

    Examples
    --------
    >>> import evenhand
    >>> result = evenhand.audit_classes(
    ...     evenhand.sample("loan_book_synthetic.csv"),
    ...     group="sex",
    ...     prediction="predicted_grade",
    ...     label="actual_grade",
    ... )
    >>> [one.name for one in result.classes if one.verdict == "below"]
    ['C', 'B', 'A']
    """,
)
