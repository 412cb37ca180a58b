"""The tutor's four screens. A student's progress lives in their session alone, never in the URL."""

from dataclasses import dataclass, replace

import pandas as pd
import streamlit as st

from dashboard.bandits.sources import CLASS
from dashboard.bandits.this_class import forget_attempts
from dashboard.shared.blocks import show
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from dashboard.tutor import room
from fairness_core.base.errors import InputError
from fairness_core.render.blocks import Finding, Sheet
from fairness_core.tutor import class_log
from fairness_core.tutor.attempts import Attempt, Marks, deal, mark
from fairness_core.tutor.material import QUESTIONS, RIGHT_FORMULA, WRONG_FORMULA

_STAGES = CONSENT, TUTORIAL, QUIZ, DEBRIEF = "Consent", "Tutorial", "Quiz", "Debrief"


@dataclass(frozen=True)
class Sitting:
    """One student's way through the tutor. `marks` stays None for one who stops early."""

    attempt: Attempt
    stage: str = TUTORIAL
    marks: Marks | None = None
    not_recorded: str = ""


def show_current(case: Case) -> None:
    sitting: Sitting | None = case.answer("sitting")
    stage = sitting.stage if sitting else CONSENT
    st.caption(f"Step {_STAGES.index(stage) + 1} of {len(_STAGES)}: {stage.lower()}")
    if sitting is None:
        _consent(case)
    else:
        {TUTORIAL: _tutorial, QUIZ: _quiz, DEBRIEF: _debrief}[stage](case, sitting)


def _consent(case: Case) -> None:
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
    st.button("I agree: start", type="primary", on_click=_move, args=(case, TUTORIAL))


def _move(case: Case, stage: str) -> None:
    """Forwards only, so that a late second click cannot reopen the quiz."""
    sitting = case.answer("sitting") or Sitting(deal(room.current.policy))
    stage = max(sitting.stage, stage, key=_STAGES.index)
    case.set("sitting", replace(sitting, stage=stage), work="" if stage == DEBRIEF else "this attempt")


def _tutorial(case: Case, sitting: Sitting) -> None:
    st.markdown(f"You have been dealt the role of a student in the **{sitting.attempt.role}**.")
    with st.container(border=True):
        st.subheader(r"The \$ operator", anchor=False)
        st.markdown(sitting.attempt.taught.text)
    st.caption("The tutorial is hidden once the quiz begins.")
    with st.container(horizontal=True):
        st.button("Start the quiz", type="primary", on_click=_move, args=(case, QUIZ))
        st.button("Stop here", type="tertiary", on_click=_move, args=(case, DEBRIEF))


def _quiz(case: Case, sitting: Sitting) -> None:
    with st.container(border=True):
        st.markdown("Work out each of these. Every answer is a whole number, and you may leave any blank.")
        with st.container(horizontal=True):
            answers = [
                case.ask(st.number_input, f"quiz.{place}", rf"{a} \$ {b}", None, step=1, width=118)
                for place, (a, b) in enumerate(QUESTIONS)
            ]
        if st.button("Hand in", type="primary"):
            _record(case, Sitting(sitting.attempt, DEBRIEF, mark(sitting.attempt, answers)))
            st.rerun()
    st.button("Stop here", type="tertiary", on_click=_move, args=(case, DEBRIEF))


def _record(case: Case, sitting: Sitting) -> None:
    case.set("sitting", replace(sitting, not_recorded=""))
    if room.current.log and sitting.marks:
        try:
            class_log.record(room.current.log, sitting.attempt, sitting.marks.score)
            forget_attempts()
        except InputError as error:
            case.set("sitting", replace(sitting, not_recorded=error.problem), work="your score")


def _debrief(case: Case, sitting: Sitting) -> None:
    attempt, marks = sitting.attempt, sitting.marks
    show(_outcome(attempt, marks))
    if sitting.not_recorded:
        st.error(f"Your score is not in the class log. Tell your instructor: {literal(sitting.not_recorded)}")
        st.button("Try recording it again", on_click=_record, args=(case, sitting))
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
        st.button("Start again", on_click=case.reset)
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
