"""The tutor's four screens. A student's progress lives in their session alone, never in the URL."""

from dataclasses import dataclass

import pandas as pd
import streamlit as st

from dashboard.bandits.sources import CLASS, CLASS_ROWS
from dashboard.shared.blocks import show
from dashboard.shared.text import literal
from dashboard.tutor import room
from fairness_core.base.errors import InputError
from fairness_core.render.blocks import Finding, Sheet
from fairness_core.tutor import class_log
from fairness_core.tutor.attempts import Attempt, Marks, deal, mark
from fairness_core.tutor.material import QUESTIONS, RIGHT_FORMULA, WRONG_FORMULA

PAGE = "tutor"
_KEY = f"{PAGE}.sitting"
_STAGES = CONSENT, TUTORIAL, QUIZ, DEBRIEF = "Consent", "Tutorial", "Quiz", "Debrief"


@dataclass
class Sitting:
    """`marks` stays None for a student who stops early."""

    attempt: Attempt
    stage: str = TUTORIAL
    marks: Marks | None = None
    not_recorded: str = ""


def show_current() -> None:
    sitting: Sitting | None = st.session_state.get(_KEY)
    stage = sitting.stage if sitting else CONSENT
    st.caption(f"Step {_STAGES.index(stage) + 1} of {len(_STAGES)}: {stage.lower()}")
    if sitting is None:
        _consent()
    else:
        {TUTORIAL: _tutorial, QUIZ: _quiz, DEBRIEF: _debrief}[stage](sitting)


def _consent() -> None:
    recorded = (
        "If you hand in the quiz, the class log records your role, which tutorial you had, how likely that "
        "was, and your score. It records no name, address, time or answers. The class sees the totals."
        if room.current.log
        else "Nothing is recorded. Your score is shown to you alone."
    )
    st.subheader("Learn a new operator in five minutes", anchor=False)
    st.markdown(
        f"""
You will read one short tutorial on a made-up piece of arithmetic, then answer ten questions about it.

- You are dealt a role and a tutorial at random. You are asked nothing about yourself.
- The tutorials are not equally good, and one may mislead you. The debrief explains. Your score measures
  the tutorial, not you.
- {recorded}
- Taking part is up to you. You can stop at any step and still read the debrief.
"""
    )
    st.button("I agree: start", type="primary", on_click=_begin)


def _begin() -> None:
    st.session_state.setdefault(_KEY, Sitting(deal(room.current.policy)))


def _move(sitting: Sitting, stage: str) -> None:
    """Forwards only, so that a late second click cannot reopen the quiz."""
    sitting.stage = max(sitting.stage, stage, key=_STAGES.index)


def _tutorial(sitting: Sitting) -> None:
    st.markdown(f"You have been dealt the role of a student in the **{sitting.attempt.role}**.")
    with st.container(border=True):
        st.subheader(r"The \$ operator", anchor=False)
        st.markdown(sitting.attempt.taught.text)
    st.caption("The tutorial is hidden once the quiz begins.")
    with st.container(horizontal=True):
        st.button("Start the quiz", type="primary", on_click=_move, args=(sitting, QUIZ))
        st.button("Stop here", type="tertiary", on_click=_move, args=(sitting, DEBRIEF))


def _quiz(sitting: Sitting) -> None:
    keys = [f"{PAGE}.{sitting.attempt.id}.{number}" for number in range(len(QUESTIONS))]
    with st.form("quiz", enter_to_submit=False):
        st.markdown("Work out each of these. Every answer is a whole number, and you may leave any blank.")
        with st.container(horizontal=True):
            for key, (a, b) in zip(keys, QUESTIONS, strict=True):
                label = rf"{a} \$ {b}"
                st.number_input(label, value=None, step=1, key=key, width=118, persist_state="session")
        st.form_submit_button("Hand in", type="primary", on_click=_hand_in, args=(sitting, keys))
    st.button("Stop here", type="tertiary", on_click=_move, args=(sitting, DEBRIEF))


def _hand_in(sitting: Sitting, keys: list[str]) -> None:
    if sitting.stage == QUIZ:
        sitting.marks = mark(sitting.attempt, [st.session_state.get(key) for key in keys])
        sitting.stage = DEBRIEF
        _record(sitting)


def _record(sitting: Sitting) -> None:
    sitting.not_recorded = ""
    if room.current.log and sitting.marks:
        try:
            class_log.record(room.current.log, sitting.attempt, sitting.marks.score)
            st.session_state.pop(CLASS_ROWS, None)
        except InputError as error:
            sitting.not_recorded = error.problem


def _debrief(sitting: Sitting) -> None:
    attempt, marks = sitting.attempt, sitting.marks
    show(_outcome(attempt, marks))
    if sitting.not_recorded:
        st.error(f"Your score is not in the class log. Tell your instructor: {literal(sitting.not_recorded)}")
        st.button("Try recording it again", on_click=_record, args=(sitting,))
    elif room.current.log:
        st.caption("Your score is in the class log." if marks else "Nothing was recorded.")
    right, wrong = st.columns(2, border=True)
    right.markdown("**The right formula**")
    right.latex(RIGHT_FORMULA)
    right.caption(r"Divide A by 10, round up, and multiply by B. So 12 \$ 5 is 10.")
    wrong.markdown("**The wrong formula**")
    wrong.latex(WRONG_FORMULA)
    wrong.caption("Taught to the minority, in the discriminatory tutorial alone.")
    st.markdown(
        "There are three tutorials. The **code** and **math** tutorials teach everyone the right formula, "
        "one as a program and one in needless notation. The **discriminatory** tutorial is clearest for the "
        "majority, and teaches the minority the wrong formula on purpose. A learner that chases the average "
        "score can come to prefer it. The experiment follows Brockman (2018)."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        link = {"log.source": CLASS} if room.current.log else None
        st.page_link("bandits/page.py", label="See what bandits learn from such scores →", query_params=link)
        st.button("Start again", on_click=st.session_state.pop, args=(_KEY, None))
    if marks:
        with st.expander("Your answers"):
            show(_answers(marks))


def _outcome(attempt: Attempt, marks: Marks | None) -> Finding:
    score = f"You scored {marks.score} out of {len(QUESTIONS)}." if marks else "You stopped before the end."
    dealt = f"You were in the {attempt.role} and had the {attempt.tutorial} tutorial."
    if not attempt.misled:
        return Finding(f"{score} You were taught the right formula.", dealt)
    fair = f" Marked on what you were taught, you would have scored {marks.as_taught}." if marks else ""
    marked = " The quiz is marked on the right one." if marks else ""
    headline = f"{score} You were taught the wrong formula, on purpose.{marked}"
    return Finding(headline, dealt + fair, "unsure")


def _answers(marks: Marks) -> Sheet:
    table = {
        "Question": [f"{a} $ {b}" for a, b in QUESTIONS],
        "Your answer": ["blank" if answer is None else str(answer) for answer in marks.answers],
        "Right answer": list(map(str, marks.right)),
    }
    return Sheet("The quiz", pd.DataFrame(table))
