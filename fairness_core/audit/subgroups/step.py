"""Declares the step `find_subgroups`."""

from collections.abc import Mapping
from typing import Any

from fairness_core.audit.case import AuditCase
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.step import Opening, Step
from fairness_core.audit.subgroups.compute import Search, search_model
from fairness_core.audit.subgroups.options import Searching
from fairness_core.audit.subgroups.present import present
from fairness_core.audit.unused import no_effect
from fairness_core.base.prose import counted
from fairness_core.render.blocks import Finding


def _idle(case: AuditCase, own: Searching, given: Mapping[str, Any]) -> list[str]:
    metric = METRICS[own.metric_for(case.criteria, labelled=bool(case.roles.label))]
    if given.get("adverse") and metric.higher_is_worse(True) == metric.higher_is_worse(False):
        return [
            no_effect("adverse", f"it does not change whether a higher {metric.in_text} is better or worse")
        ]
    return []


def _brief(result: Search, opening: Opening) -> Finding | None:
    if not result.subgroups:
        return None
    if opening.bare:
        return opening.saying(
            f"A search confirms {counted(len(result.subgroups), 'subgroup')} as worse off than the rest."
        )
    return opening.saying(opening.worst.headline, "" if opening.terse else opening.worst.detail)


SUBGROUPS = Step(
    name="subgroups",
    function_name="find_subgroups",
    tab="Subgroups",
    heading="Hidden subgroups",
    purpose="the combinations of groups that are treated worst",
    options=Searching,
    run=lambda case, own: search_model(case.model(), case.criteria, own, case.progress),
    present=present,
    brief=_brief,
    heeds=("threshold", "alpha", "adverse", "purpose"),
    roles=Searching.applied_to,
    idle=_idle,
    doc="""Finds combinations of up to three group columns whose people are worse off than everyone else.

    The search uses half of the people. The other half is held out to confirm what the search finds.

    Returns
    -------
    Search
        `subgroups` are the confirmed ones, worst first, and `unconfirmed` are the others that were tested.

    Examples
    --------
    >>> import evenhand
    >>> result = evenhand.find_subgroups(
    ...     evenhand.sample("lending_synthetic.csv"),
    ...     group=["sex", "ethnicity", "district"],
    ...     score="established_score",
    ...     threshold=0.5,
    ...     label="repaid",
    ...     metric="fnr",
    ... )
    >>> worst = result.subgroups[0]
    >>> worst.value > worst.others
    True
    """,
)
