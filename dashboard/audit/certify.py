"""Certifying a threshold for the attribute in view."""

import streamlit as st

from dashboard.audit.criteria import set_threshold
from dashboard.audit.scores import NEEDS_LABELS, NEEDS_SCORES
from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import explained, show
from dashboard.shared.text import literal
from fairness_core.audit.certificate import present as certificate
from fairness_core.audit.certificate.compute import PER_GROUP_NOTE, Certificate
from fairness_core.audit.certificate.options import Certifying
from fairness_core.audit.certificate.step import CERTIFY
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.scores.options import first_metric, movable
from fairness_core.render.blocks import Finding

_LARGEST_SEED = 2**53 - 1  # what a browser's number field holds


def draw(work: Workspace) -> None:
    work.taken()["certify"] = None
    if work.model.score is None:
        show(Finding("Certifying a threshold needs scores.", NEEDS_SCORES))
        return
    if not work.result.labelled:
        show(Finding("Finding the most accurate threshold needs true labels.", NEEDS_LABELS))
        return
    top = st.container()
    row = st.container(horizontal=True, vertical_alignment="bottom")
    results, foot = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    start = CERTIFY.chosen(work.data.start) or Certifying()
    with foot:
        seed = ask_for_seed(work, "certify", start.seed)
    with row:
        certifying = _ask(work, start, seed)
    if not certifying.require:
        with top:
            show(Finding("Choose a metric to require.", "A certificate shows that its BPS is high enough."))
        return
    result = None
    with top, explained(stop=False):
        with st.spinner("Choosing and testing a threshold"):
            result = work.run(CERTIFY, certifying)
        show(certificate.finding(result))
    if result is None:
        return
    work.taken()["certify"] = certifying
    with results:
        _evidence(work, result)


def ask_for_seed(work: Workspace, step: str, start: int) -> int:
    return work.controls.ask(
        st.number_input,
        f"{step}.seed",
        "Seed of the split",
        min(start, _LARGEST_SEED),
        min_value=0,
        step=1,
        width=180,
        help="It decides who is held out. Fix it beforehand: trying seeds until one suits voids the "
        "guarantee.",
    )


def _ask(work: Workspace, start: Certifying, seed: int) -> Certifying:
    ask, criteria = work.controls.ask, work.settings.criteria
    options = movable(labelled=work.result.labelled)
    usual = start.require or criteria.require or [first_metric(criteria, labelled=work.result.labelled)]
    metrics = ask(
        st.multiselect,
        "certify.metrics",
        "Require parity of",
        [metric for metric in usual if metric in options],
        options=options,
        format_func=lambda metric: METRICS[metric].short,
        placeholder="Choose metrics",
        select_all=False,
        width=270,
    )
    require = {}
    for metric in metrics:
        bps = start.require.get(metric, criteria.target_for(metric))
        # The default is in the name, so that the field follows the target until it is typed over.
        require[metric] = ask(
            st.number_input,
            f"certify.{metric}.{bps:g}",
            f"{METRICS[metric].short} BPS at least",
            float(bps),
            min_value=0.0,
            max_value=100.0,
            step=1.0,
            format="%g",
            width=175,
        )
    delta = ask(
        st.number_input,
        "certify.delta",
        "δ, the risk accepted",
        start.delta,
        min_value=min(0.001, start.delta),
        max_value=max(0.5, start.delta),
        step=0.01,
        format="%g",
        width=165,
        help="The chance of certifying a threshold that truly misses a requirement.",
    )
    per_group = ask(
        st.toggle, "certify.per_group", "A cut for each group", start.per_group, help=PER_GROUP_NOTE
    )
    return Certifying(by=work.audit.by, require=require, delta=delta, per_group=per_group, seed=seed)


def _evidence(work: Workspace, result: Certificate) -> None:
    if result.per_group:
        st.warning(PER_GROUP_NOTE)
    if charts := certificate.charts(result):
        for place, (column, chart) in enumerate(zip(st.columns(len(charts)), charts, strict=True)):
            with column:
                show(chart, key=f"certify:{place}")
    if result.thresholds and result.candidate and not result.per_group:
        cut = result.candidate.others
        st.button(
            "Audit at this threshold",
            on_click=set_threshold,
            args=(work.data, work.model.name, cut),
            disabled=work.result.threshold == cut,
            help="Sets the score threshold for the other steps and the report. More settings brings back "
            "the slider.",
        )
    show(*certificate.sheets(result), key="certify")
    for note in result.warnings:
        if note != PER_GROUP_NOTE and note not in work.result.warnings:
            st.caption(literal(note))
    st.caption(literal(certificate.method(result).text))
