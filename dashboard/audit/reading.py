"""The sentence above the path, which reads back what is being audited."""

from html import escape

import streamlit as st

from dashboard.audit.workspace import Data
from fairness_core.audit.case import AuditCase
from fairness_core.audit.read_back import read_back, what_positive_means
from fairness_core.audit.roles import Roles
from fairness_core.audit.step import Outcome
from fairness_core.base.options import Options


def draw(data: Data, case: AuditCase) -> None:
    sentence = read_back(case.roles, case.criteria.threshold, _code)
    _show(f"{sentence} {escape(what_positive_means(case.criteria))}", data.credit)


def draw_outcome(data: Data, roles: Roles, outcome: Outcome, own: Options) -> None:
    """Draws the sentence for an amount or several classes, in place of a decision."""
    is_chosen = getattr(own, outcome.columns[0])
    _show(read_back(roles, None, _code, outcome.read_back(own, _code)) if is_chosen else "", data.credit)


def draw_so_far(data: Data, roles: Roles) -> None:
    """Draws what is known while some questions are still unanswered."""
    has_decision = roles.models or roles.selected
    sentence = read_back(roles, data.start.criteria.threshold, _code) if has_decision else ""
    _show(sentence, "Answer the questions below to go on.")


def _show(sentence: str, aside: str) -> None:
    st.html(f'<p class="read-back">{sentence} <span>{escape(aside)}</span></p>')


def _code(text: str) -> str:
    return f"<code>{escape(text)}</code>"
