"""The Certify tab: certifies a threshold for the group column in view."""

from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit.criteria import set_threshold, short_name
from dashboard.audit.steps import warn_of_more
from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import show
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from fairness_core.audit.case import AuditCase
from fairness_core.audit.certificate import present
from fairness_core.audit.certificate.aim import Aim
from fairness_core.audit.certificate.compute import PER_GROUP_NOTE
from fairness_core.audit.certificate.options import Certifying
from fairness_core.audit.certificate.result import Certificate
from fairness_core.audit.certificate.step import CERTIFY
from fairness_core.audit.scores.options import first_metric, movable
from fairness_core.render.blocks import Finding
from fairness_core.render.labels import exactly

_ACCURACY, _COST, _SHARE, _BOTH = _AIMS = "Accuracy", "Lowest cost", "A share approved", "Cost and share"
BESIDE = True
_EARLIER = "certify.before."


def ask(work: Workspace) -> AuditCase | Finding:
    start, criteria = CERTIFY.chosen(work.data.start) or Certifying(), work.audited.criteria
    case, require = work.case.within("certify"), {}
    with work.row:
        for metric in case.ask(
            st.multiselect,
            "metrics",
            "Require parity of",
            list(start.require or criteria.require or [first_metric(criteria, labelled=True)]),
            options=movable(labelled=True),
            format_func=short_name,
            placeholder="Choose metrics",
            select_all=False,
            wrap=True,
            width=360,
        ):
            require[metric] = _ask_for_bps(work, metric, start.require.get(metric))
        limits = {"min_value": min(0.001, start.delta), "max_value": max(0.5, start.delta), "step": 0.01}
        delta = case.field(start, "delta", width=175, **limits)
        earlier = _earlier_threshold(work, start)
        aim = _ask_for_aim(work, start, work.result.threshold if earlier is None else earlier)
        per_group = case.field(start, "per_group", widget=st.toggle, help=PER_GROUP_NOTE)
    with work.foot:
        seed = case.field(start, "seed", width=180)
    if not require:
        return Finding(
            "Choose a metric to require.", "A certificate shows that the metric's BPS is high enough."
        )
    own = {"by": work.audit.by, "require": require, "delta": delta, "per_group": per_group, "seed": seed}
    own |= aim | {"threshold": earlier, "follows_audit": True}
    return CERTIFY.added_to(work.audited, start.replaced(own))


def draw(work: Workspace, result: Certificate, top: DeltaGenerator) -> None:
    with top:
        show(present.finding(result))
    charts = present.charts(result)
    with work.picture:
        show(*charts[:1], key="certify")
    warn_of_more(work, result)
    show(*charts[1:])
    _offer_thresholds(work, result)
    show(*present.sheets(result), key="certify")
    st.caption(literal(present.method(result).text))


def _offer_thresholds(work: Workspace, result: Certificate) -> None:
    score, audited, in_use = work.case.within(work.result.model), work.result.threshold, result.in_use
    with st.container(horizontal=True, vertical_alignment="center"):
        if result.thresholds and result.candidate and not result.per_group:
            cut = result.candidate.others
            help = (
                "Uses this threshold in the other steps and the report. You can bring the slider back under "
                "More settings."
            )
            if st.button("Audit at this threshold", disabled=audited == cut, help=help):
                set_threshold(score, cut)
                score.set(f"{_EARLIER}{cut}", in_use)
                # Rerun the whole page: the control for how the threshold is set is outside this fragment.
                st.rerun()
        if in_use is not None and audited is not None and in_use != audited:
            if st.button(f"Go back to {exactly(in_use)}"):
                set_threshold(score, in_use)
                st.rerun()
            st.caption(
                f"The audit now uses the threshold {exactly(audited)}. This step still compares with "
                f"{exactly(in_use)}."
            )


def _earlier_threshold(work: Workspace, start: Certifying) -> float | None:
    """Returns the earlier threshold in use, while the audit stays at a threshold taken from this step."""
    score, name = work.case.within(work.result.model), f"{_EARLIER}{work.result.threshold}"
    _forget_others(score, _EARLIER, name)
    saved, was = None, work.data.start
    if start.threshold is not None and work.audited.roles.score == was.roles.score:
        is_unmoved = work.audited.criteria.threshold == was.criteria.threshold
        saved = work.audited.model().cut(start.threshold) if is_unmoved else None
    return score.quiet.ask(st.number_input, name, "Threshold in use", saved, step=0.01)


def _ask_for_aim(work: Workspace, start: Certifying, in_use: float | None) -> dict[str, Any]:
    case, adverse = work.case.within("certify"), work.audited.criteria.adverse
    saved = _AIMS[bool(start.cost) + 2 * bool(start.approve)]
    help = "Among the thresholds that are likely to meet the requirement, this decides which one is chosen."
    aim = case.ask(st.selectbox, "aim", "Optimise for", saved, options=_AIMS, width=165, help=help)
    asked: dict[str, Any] = {"cost": {}, "approve": None}
    plain: dict[str, Any] = {"step": 1.0, "format": "%g", "width": 165}
    if aim in (_COST, _BOTH):
        errors = {"fn": "approval", "fp": "refusal"} if adverse else {"fp": "approval", "fn": "refusal"}
        for error, decision in errors.items():
            cost, kind = start.cost.get(error, 1.0), "positive" if error == "fp" else "negative"
            more: dict[str, Any] = plain | {
                "help": f"This error is a false {kind}. Use any unit, but the same unit for both costs."
            }
            label, least = f"Cost of a wrong {decision}", min(0.001, cost)
            asked["cost"][error] = case.ask(st.number_input, error, label, cost, min_value=least, **more)
    if aim in (_SHARE, _BOTH):
        today = Aim(adverse=adverse).approved(work.audited.model().counts(in_use).overall.weights)[0]
        share = start.approve or min(max(round(float(today), 2), 0.01), 0.99)
        for name, label, value, help in (
            ("approve", "Share to approve, %", share, "This starts at the share that is approved today."),
            (
                "approve_within",
                "Give or take, points",
                start.approve_within,
                "If the approved share is further off than this, the result is No Solution Found.",
            ),
        ):
            points = round(100 * value, 10)
            more = plain | {"min_value": min(0.1, points), "max_value": max(99.9, points), "help": help}
            asked[name] = round(case.ask(st.number_input, name, label, points, **more) / 100, 12)
    return asked


def _forget_others(case: Case, prefix: str, name: str) -> None:
    for held in [
        one.removeprefix(case.prefix) for one in case.contents.answers if one.startswith(case.prefix)
    ]:
        if held.startswith(prefix) and held != name:
            case.forget(held)


def _ask_for_bps(work: Workspace, metric: str, saved: float | None) -> float:
    """Asks for a required BPS. It follows the metric's target, unless a different value was saved."""
    bps = work.audited.criteria.target_for(metric)
    if saved is not None and saved != work.data.start.criteria.target_for(metric):
        bps = saved
    # The default is in the name, so that a new target replaces whatever was typed here.
    prefix, name = f"certify.{metric}.", f"certify.{metric}.{bps:g}"
    _forget_others(work.case, prefix, name)
    limits: dict[str, Any] = {"min_value": 0.0, "max_value": 100.0, "step": 1.0, "format": "%g", "width": 165}
    return work.case.ask(st.number_input, name, f"{short_name(metric)} BPS at least", float(bps), **limits)
