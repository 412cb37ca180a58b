"""A file with features and true labels, and no decisions yet. There is nothing to audit, but Train works."""

from dataclasses import replace

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.audit import criteria, path
from dashboard.audit.steps import NEEDS, train
from dashboard.audit.workspace import Data
from dashboard.shared.blocks import explained, show
from dashboard.shared.case import Case
from dashboard.shared.waiting import progress_bar
from fairness_core.audit.features import with_features
from fairness_core.audit.labels import group_name
from fairness_core.audit.roles import Roles
from fairness_core.audit.training.step import TRAIN
from fairness_core.render.blocks import Finding

_NOTHING_TO_AUDIT = Finding(
    "These data have no decisions, so there is nothing to audit or report.",
    "You can train a model on these data, and download its predictions and the record of what was tried.",
)


def draw(data: Data, roles: Roles, answers: dict, choices: Case, stage: str, side: DeltaGenerator) -> None:
    if stage != path.IMPROVE:
        show(_NOTHING_TO_AUDIT)
        st.button("Train a model", on_click=path.open_step, args=(choices, TRAIN.tab), type="primary")
        return
    if not roles.label:
        show(NEEDS["label"])
        return
    with explained():
        people = data.people(with_features(roles, ()))
    with side:
        columns = tuple(attribute.name for attribute in people.attributes)
        views = {name: (name,) for name in columns} | {group_name(columns): columns}
        by = views[data.case.ask(st.selectbox, "by", "Compare by", columns[0], options=list(views))]
        roles = roles.replaced({"keep": criteria.ask_for_groups(data, people)})
        answers = answers | {"min_size": data.case.field(data.start.criteria, "min_size", step=10)}
    top, picture = st.container(), st.container()
    row = st.container(horizontal=True, vertical_alignment="bottom")
    body, foot = st.container(), st.container()
    with top, explained(stop=False):
        tab = train.Tab(
            data, data.under(roles, answers), by, data.people(with_features(roles, ())), row, foot
        )
        if isinstance(asked := train.ask_on(tab), Finding):
            show(asked)
            return
        with progress_bar() as progress:
            result = TRAIN.result(replace(asked, progress=progress))
        with body:
            train.show_result(data.case, result, top, picture, foot)
