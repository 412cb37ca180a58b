"""Declares the step `audit_scores`."""

from collections.abc import Mapping
from typing import Any

from fairness_core.audit.case import AuditCase
from fairness_core.audit.scores.compute import ScoreAudit, audit_scores
from fairness_core.audit.scores.options import Scoring, first_metric
from fairness_core.audit.scores.present import on_paper, present
from fairness_core.audit.step import Opening, Step
from fairness_core.audit.unused import no_effect
from fairness_core.base.errors import listed
from fairness_core.base.prose import counted
from fairness_core.render.blocks import Finding


def _idle(case: AuditCase, own: Scoring, given: Mapping[str, Any]) -> list[str]:
    followed = own.metric or first_metric(case.criteria, labelled=bool(case.roles.label))
    if given.get("require") and (
        others := [metric for metric in case.criteria.require if metric != followed]
    ):
        return [
            no_effect("require", f"only '{followed}' is shown at every threshold, and not {listed(others)}")
        ]
    return []


def _brief(result: ScoreAudit, opening: Opening) -> Finding:
    if opening.terse:
        return opening.saying("The scores themselves show a gap between groups.")
    more = sum(one.tone == "bad" for one in opening.findings) - 1
    rest = f" The section on scores has {counted(more, 'more finding')} of a gap." * bool(more)
    return opening.saying(opening.worst.headline, opening.worst.detail + rest)


SCORES = Step(
    name="scores",
    function_name="audit_scores",
    tab="Scores",
    heading="Scores",
    purpose="each group's AUC and calibration, and the BPS at every threshold",
    options=Scoring,
    run=lambda case, own: audit_scores(case.model(), case.criteria, own, case.progress),
    present=present,
    brief=_brief,
    on_paper=on_paper,
    heeds=("threshold", "alpha", "target", "require", "min_share", "min_size", "adverse", "purpose", "lead"),
    needs=("score",),
    ignores=("prediction", "selected", "total", "tier", "stratum", "fold"),
    idle=_idle,
    by_default=True,
    doc="""Reports each group's AUC, calibration and mean score, and one metric's BPS at every threshold.

    AUC and calibration need true labels. No threshold is needed; if you give one, the charts mark it.
    Here a required BPS only sets the target for its metric. It is not a pass-or-fail check.

    Returns
    -------
    ScoreAudit
        `audits` has an entry for each group column, whose `groups` have `auc` and `calibration`.

    Examples
    --------
    >>> import evenhand
    >>> result = evenhand.audit_scores(
    ...     evenhand.sample("compas_decile_counts.csv"),
    ...     group="sex",
    ...     score="decile_score",
    ...     label="two_year_recid",
    ...     count="count",
    ... )
    >>> result.to_frame().set_index("group")["auc"].round(2).to_dict()
    {'Female': 0.69, 'Male': 0.7}
    """,
)
