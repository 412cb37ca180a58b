"""Warnings about options that were given, but have no effect on the chosen step."""

from collections.abc import Mapping
from typing import Any

from fairness_core.audit.options import Details
from fairness_core.audit.roles import Roles
from fairness_core.base.errors import Message, listed, option_name
from fairness_core.tables.values.spelling import bare

_ONLY_FOR = {
    "compare": ("metric", "tolerance", "fold"),
    "audit": ("stratum", "tier", "selection", "law_tables"),
}


def no_effect(option: str, why: str) -> str:
    return Message(f"The option '{option_name(option)}' has no effect here: {why}.")


def unused_options(step: str, options: Mapping[str, Any], roles: Roles) -> list[str]:
    report, summary, saved = (name in options for name in ("report", "summary", "save_settings"))
    reasons = {
        name: f"only {other} uses it" for other in _ONLY_FOR if other != step for name in _ONLY_FOR[other]
    }
    if step == "compare":
        del reasons["stratum"]  # a comparison also looks for four-fifths flags within strata
    if summary or not (roles.prediction or roles.score or roles.total):
        reasons.pop("tier", None)  # the tiers have tables of their own, or are the decisions
    if step == "compare" and not roles.label:
        reasons["tolerance"] = "accuracy cannot be measured without true labels"
    if roles.probable:
        reasons["law_tables"] = "the Local Law 144 tables need each person's group"
    if not roles.score:
        reasons["threshold"] = "no column of scores is given"
    if not (report or summary or saved):
        reasons |= dict.fromkeys(Details.model_fields, "no report is written")
    if not (summary or saved):
        idle_names = [*Details.only_in_summary, *["rates"] * (step != "audit")]
        reasons |= dict.fromkeys(idle_names, "no Local Law 144 summary is written")
    notes = [no_effect(name, why) for name, why in reasons.items() if _is_given(options.get(name))]
    sorting = {
        bare(name) for name in (*roles.group, *roles.keep, roles.stratum, roles.tier, roles.fold) if name
    }
    for option in ("bands", "rename"):
        if _is_given(options.get(option)) and (
            idle := [c for c in getattr(roles, option) if bare(c) not in sorting]
        ):
            why = f"has no effect on {listed(idle)}: it is not a group column"
            notes.append(Message(f"The option '{option_name(option)}' {why}."))
    return notes


def _is_given(value: Any) -> bool:
    return value is not None and value is not False and not (hasattr(value, "__len__") and not len(value))
