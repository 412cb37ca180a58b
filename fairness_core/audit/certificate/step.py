"""Declares the step `certify`."""

from collections.abc import Mapping
from typing import Any

from fairness_core.audit.case import AuditCase
from fairness_core.audit.certificate.compute import certify_model
from fairness_core.audit.certificate.options import Certifying
from fairness_core.audit.certificate.present import on_paper, present
from fairness_core.audit.certificate.result import Certificate
from fairness_core.audit.certificate.words import in_brief
from fairness_core.audit.labels import grouping
from fairness_core.audit.step import Opening, Step
from fairness_core.audit.unused import no_effect
from fairness_core.render.blocks import Finding


def _idle(case: AuditCase, own: Certifying, given: Mapping[str, Any]) -> list[str]:
    is_idle = "approve_within" in given and own.approve is None
    return [no_effect("approve_within", "no share to approve is given")] * is_idle


def _brief(result: Certificate, opening: Opening) -> Finding | None:
    if not opening.terse:
        return None
    if result.thresholds is None:
        return opening.saying("No threshold could be certified.")
    faults = in_brief(result, result.candidate) if result.candidate else ""
    return opening.saying(f"A threshold is certified by {grouping(result.by)}{faults and f', but {faults}'}.")


CERTIFY = Step(
    name="certify",
    function_name="certify",
    tab="Certify",
    heading="A certified threshold",
    purpose="a score threshold that meets a required BPS with confidence",
    options=Certifying,
    run=lambda case, own: certify_model(case.model(), case.criteria, own, case.remember, case.progress),
    present=present,
    brief=_brief,
    on_paper=on_paper,
    stage="Improve",
    heeds=("threshold", "require", "min_share", "min_size", "adverse", "purpose"),
    needs=("score", "label"),
    ignores=("prediction", "selected", "total", "tier", "stratum", "fold"),
    idle=_idle,
    epilog="No Solution Found is a normal result, with exit status 0.",
    doc="""Finds an accurate score threshold that meets each required BPS with confidence 1 - delta.

    The threshold is chosen on half of the people and tested once on the other half. With several group
    columns, the certificate covers their intersection. Give `cost` to choose the lowest cost of errors,
    `approve` to stay near a share of favourable outcomes, and `threshold` to compare with the one in use.

    Returns
    -------
    Certificate
        `thresholds` has each group's threshold. It is None for No Solution Found, and `reason` says why.
        `candidate` has the share `approved`, the `accuracy` and any `cost`, before and after.

    Examples
    --------
    >>> import evenhand
    >>> loans = evenhand.sample("lending_synthetic.csv")
    >>> result = evenhand.certify(loans, group="sex", score="revised_score", label="repaid", require="tpr=80")
    >>> sorted(result.thresholds)
    ['Female', 'Male']
    """,
)
