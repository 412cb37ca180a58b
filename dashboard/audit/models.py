"""Compares the audited model with other columns, and with other files."""

import streamlit as st

from dashboard.audit.roles import ask_for_column
from dashboard.audit.workspace import Workspace
from dashboard.shared.blocks import explained, show
from dashboard.shared.text import bulleted, literal
from dashboard.shared.upload import ask_for_table, held_table
from fairness_core.audit.comparison import present as told
from fairness_core.audit.comparison.compute import Contender
from fairness_core.audit.comparison.options import Rivals
from fairness_core.audit.comparison.step import COMPARE, contenders_in
from fairness_core.audit.guessing import guess_rivals
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.options import Ranking
from fairness_core.render.blocks import Finding
from fairness_core.render.labels import exactly
from fairness_core.tables import Table

_SLOTS = [f"audit-model-{place}" for place in range(8)]


def draw(work: Workspace) -> None:
    top, data = st.container(), work.data
    rivals, ranking = _ask(work)
    cuts, pictures = st.container(horizontal=True), st.container()
    tables = [data.table, *(_other_files() if data.is_upload else [])]
    taken = work.taken()
    taken.pop("compare", None)
    if len(tables) == 1 and not (rivals.prediction or rivals.score or rivals.fold):
        with top:
            how = "Choose other models' columns" + (", or add their files below." if data.is_upload else ".")
            show(Finding("There is one model so far.", how))
        return
    roles = rivals.beside(work.settings.roles)
    with top, explained(stop=False):
        contenders = contenders_in(data.case(work.settings, tables[1:]).changed(roles=roles))
        with cuts:
            ranking = ranking.replaced({"thresholds": _ask_for_thresholds(work, contenders[1:])})
        comparison = work.run(COMPARE, rivals, tables[1:], ranking=ranking)
        taken["compare"] = (rivals, ranking, tables[1:])
        show(told.finding(comparison.choice))
        with pictures:
            show(*told.charts(comparison.choice))
            if own := [warning for warning in comparison.warnings if warning not in work.result.warnings]:
                st.warning(bulleted(own))
            show(*told.sheets(comparison))


def _ask(work: Workspace) -> tuple[Rivals, Ranking]:
    data, ask, roles = work.data, work.controls.ask, work.settings.roles
    role = "score" if roles.score else "prediction"
    saved = COMPARE.chosen(data.start)
    guessed = (
        getattr(saved, role)
        if saved
        else work.remember("rivals", None, lambda: guess_rivals(data.table, roles))
    )
    others = [
        name for name in data.table.columns if name not in (*getattr(roles, role), *roles.group, roles.label)
    ]
    first, second, third, fourth = st.columns([3, 3, 3, 2])
    with first:
        columns = work.controls.within(work.model.name).ask(
            st.multiselect,
            "rivals",
            "Other models' columns",
            [name for name in data.present(guessed) if name in others],
            options=others,
            placeholder="None",
            select_all=False,
            disabled=bool(roles.total),
            help="Each score can have a threshold of its own, below.",
        )
    with second:
        metrics = ask(
            st.multiselect,
            "rank",
            "Rank on",
            [metric for metric in data.start.ranking.metric if metric in work.audit.parity],
            options=list(work.audit.parity),
            format_func=lambda metric: METRICS[metric].short,
            placeholder="The required metrics" if work.result.required else "The usual metrics",
            select_all=False,
            help="The model whose lowest BPS over these is highest wins. Require a BPS under More settings.",
        )
    with third:
        start = round(100 * data.start.ranking.tolerance, 10)
        points = ask(
            st.slider,
            "tolerance",
            "Accuracy tolerance, points",
            start,
            min_value=0.0,
            max_value=max(20.0, start),
            step=0.5,
            format="%g",
            disabled=not work.result.labelled,
            help="How much less accurate than the best a model may be.",
        )
    with fourth:
        fold = ask_for_column(data, "fold", "Fold column", (saved and saved.fold) or data.start.roles.fold)
    return Rivals().replaced({role: columns, "fold": fold}), Ranking(
        metric=metrics, tolerance=round(points / 100, 12)
    )


def _ask_for_thresholds(work: Workspace, rivals: list[Contender]) -> dict[str, float | str]:
    """An empty field follows the audited model's threshold."""
    saved, cuts = work.data.start.ranking, {}
    for rival in rivals:
        if rival.model.score is not None:
            start = saved.threshold_for(rival.name, rival.model.name)
            cuts[rival.name] = work.controls.within(work.model.name).ask(
                st.text_input,
                f"threshold.{rival.name}",
                f"Threshold of {literal(rival.name)}",
                "" if start is None else start if isinstance(start, str) else exactly(start),
                placeholder=f"As for {work.model.name}",
                width=260,
                help="A number, or the word median. A score at or above it is a positive decision.",
            )
    return {name: cut.strip().lower() for name, cut in cuts.items() if cut.strip()}


def _other_files() -> list[Table]:
    st.markdown("**Models in other files**")
    held = [slot for slot in _SLOTS if held_table(slot)]
    free = [slot for slot in _SLOTS if slot not in held][:1]
    tables = [ask_for_table(slot, "Add a file with the same columns") for slot in held + free]
    return [table for table in tables if table]
