"""Compares the audited model with other columns, and with other files."""

from contextlib import suppress
from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit.criteria import set_threshold, short_name
from dashboard.audit.steps import show_all
from dashboard.audit.workspace import Data, Workspace
from dashboard.shared.files import ask_for_table
from dashboard.shared.text import literal
from fairness_core.audit.case import AuditCase
from fairness_core.audit.comparison.compute import Comparison, Contender
from fairness_core.audit.comparison.incumbent import model_named
from fairness_core.audit.comparison.options import Rivals
from fairness_core.audit.comparison.step import COMPARE, contenders_in
from fairness_core.audit.guessing.roles import guess_rivals
from fairness_core.audit.options import Criteria
from fairness_core.audit.roles import Roles
from fairness_core.base.errors import InputError
from fairness_core.render.blocks import Finding
from fairness_core.render.labels import exactly
from fairness_core.tables import Table

_SLOTS = [f"model {place}" for place in range(8)]


def ask(work: Workspace) -> AuditCase | Finding:
    data, roles, start = work.data, work.audited.roles, work.data.start.ranking
    role, saved = "score" if roles.score else "prediction", COMPARE.chosen(data.start)
    ranked_on = "required" if work.result.required else "main" if work.audit.leading else "usual"
    with work.row:
        columns = _ask_for_columns(work, role, saved)
        metrics = work.case.field(
            start,
            "metric",
            widget=st.multiselect,
            name="rank",
            default=list(start.metric),
            options=list(work.audit.parity),
            format_func=short_name,
            placeholder=f"The {ranked_on} metrics",
            select_all=False,
            width=200,
        )
        points = work.case.field(
            start,
            "tolerance",
            widget=st.slider,
            label="Accuracy tolerance, points",
            default=round(100 * start.tolerance, 10),
            max_value=max(20.0, round(100 * start.tolerance, 10)),
            step=0.5,
            disabled=not work.result.labelled,
            width=210,
        )
        fold = data.ask_for_column("fold", (saved and saved.fold) or data.start.roles.fold, width=140)
    with work.foot:
        others = _ask_for_files(work) if data.is_upload else []
    work.case.set("compared", ([work.result.model, *columns], {}))
    if not (columns or fold or others):
        how = "Choose other models' columns" + (", or add their files below." if data.is_upload else ".")
        return Finding("There is only one model so far.", how)
    rivals = Rivals().replaced(
        {role: columns, "fold": fold, "other_files": len(others) or (saved or Rivals()).other_files}
    )
    case = COMPARE.added_to(replace(work.audited, others=others), rivals)
    with work.row:
        models = contenders_in(case.changed(roles=rivals.beside(roles)))
        cuts = _ask_for_thresholds(work, models)
        incumbent = _ask_for_incumbent(data, [one.name for one in models], saved)
    case = COMPARE.added_to(case, rivals.replaced({"incumbent": incumbent}))
    work.case.set("compared", ([work.result.model, *columns], cuts))
    cuts = {name: cut for name, cut in cuts.items() if cut}
    ranking = {"metric": metrics, "tolerance": round(points / 100, 12), "thresholds": cuts}
    return case.changed(ranking=start.replaced(ranking))


def draw(work: Workspace, result: Comparison, top: DeltaGenerator) -> None:
    show_all(COMPARE, work, result, top)


def follow_the_model(data: Data, roles: Roles) -> None:
    """Keeps the same models and thresholds in the comparison when another of them becomes the audited one."""
    saved, ranking = COMPARE.chosen(data.start), data.start.ranking
    columns = data.present(saved.beside(data.start.roles).models) if saved else []
    start = {name: _written(ranking.threshold_for(name, name, "")) for name in columns}
    columns, cuts = data.case.answer("compared", (columns, start))
    if not roles.models or (model := roles.models[0]) not in columns[1:]:
        return
    own, others = data.case.within(model), [name for name in columns if name != model]
    own.set("rivals", others)
    data.case.set("compared", ([model, *others], {}))
    if roles.score and len(cuts) >= len(columns):
        usual = _written(data.case.answer("threshold in use", data.start.criteria.threshold))
        cuts = {name: cut or usual for name, cut in cuts.items()}
        its_cut = list(cuts.values())[columns.index(model)]
        with suppress(InputError):  # the typed text is not a threshold
            set_threshold(own, Criteria().replaced({"threshold": its_cut}).threshold)
        for name, cut in cuts.items():
            own.set(f"threshold.{name}", "" if cut == its_cut else cut)


def _written(cut: float | str | None) -> str:
    return exactly(cut) if isinstance(cut, float) else cut or ""


def _ask_for_columns(work: Workspace, role: str, saved: Rivals | None) -> list[str]:
    data, roles = work.data, work.audited.roles
    if saved:
        start = data.present([*getattr(data.start.roles, role), *getattr(saved, role)])
    else:
        start = work.audited.remember("rivals", None, lambda: guess_rivals(data.table, roles))
    taken = (*roles.models, *roles.group, roles.label)
    return work.case.within(work.result.model).ask(
        st.multiselect,
        "rivals",
        "Other models' columns",
        start,
        options=[name for name in data.table.columns if name not in taken and not roles.total],
        placeholder="None",
        select_all=False,
        disabled=bool(roles.total),
        width=270,
        help="Each score can have a threshold of its own.",
    )


def _ask_for_incumbent(data: Data, models: list[str], saved: Rivals | None) -> str | None:
    """Asks for the current model. A sample has a default; for an upload, only the visitor knows."""
    if len(models) < 2:
        return None
    start = (
        saved.incumbent if saved else None if data.is_upload else next(iter(data.start.roles.models), None)
    )
    declared = Rivals.keywords()["incumbent"].option
    default = model_named(start, models) if start else None
    return data.case.pick_or_none(
        "incumbent", declared.label, default, options=models, help=declared.help, width=200
    )


def _ask_for_thresholds(work: Workspace, models: list[Contender]) -> dict[str, str]:
    """Returns each model's threshold, the audited model first. Empty text means the audited model's."""
    cuts = {models[0].name: ""}
    for rival in (rival for rival in models[1:] if rival.model.score is not None):
        start = work.data.start.ranking.threshold_for(rival.name, rival.model.name, "")
        cuts[rival.name] = work.case.within(work.result.model).ask(
            st.text_input,
            f"threshold.{rival.name}",
            f"Threshold of {literal(rival.name)}",
            _written(start),
            placeholder=f"Same as {work.result.model}",
            width=260,
            help="A number, or the word median. A score at or above the threshold gives a positive decision.",
        )
    return {name: cut.strip().lower() for name, cut in cuts.items()}


def _ask_for_files(work: Workspace) -> list[Table]:
    if not work.case.is_quiet:
        st.markdown("**Models in other files**")
    held = [slot for slot in _SLOTS if slot in work.case.files]
    slots = held + [slot for slot in _SLOTS if slot not in held][:1]
    tables = [ask_for_table(work.case, "Add a file with the same columns", slot=slot) for slot in slots]
    return [table for table in tables if table]
