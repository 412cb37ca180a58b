"""The tutor's four screens."""

import time

import pandas as pd
import streamlit as st

from dashboard.bandits.sources import CLASS
from dashboard.bandits.this_class import forget_attempts
from dashboard.shared.address import warn_before_leaving
from dashboard.shared.blocks import show
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from dashboard.tutor import room, storage
from fairness_core.base.errors import InputError
from fairness_core.render.blocks import Finding, Sheet
from fairness_core.render.labels import exactly
from fairness_core.tutor import class_log
from fairness_core.tutor.attempts import Attempt, Marks
from fairness_core.tutor.material import QUESTIONS, RIGHT_FORMULA, WRONG_FORMULA
from fairness_core.tutor.sittings import STAGES, Sitting, Stage, next_sitting


def show_current(case: Case) -> None:
    sitting = storage.current(case)
    stage = sitting.stage if sitting else "consent"
    st.caption(f"Step {STAGES.index(stage) + 1} of {len(STAGES)}: {stage}")
    if sitting is None or stage == "consent":
        _consent(case, sitting)
    else:
        {"tutorial": _tutorial, "quiz": _quiz, "debrief": _debrief}[stage](case, sitting)


def _why_not_logged(sitting: Sitting | None) -> str:
    """Returns "" if the attempt will be logged, and also if there is no class log."""
    here = room.current
    return sitting.why_not_logged(here.log_id, here.policy) if sitting and here.log else ""


def _consent(case: Case, sitting: Sitting | None) -> None:
    recorded = (
        "If you hand in the quiz, the class log records your role, your tutorial, the probability of that "
        "tutorial, and your score. It records no name, address, time or answers. The class sees mean scores."
        if room.current.log
        else "Nothing is recorded on the server. Only you see your score."
    )
    st.subheader("Learn a new operator in five minutes", anchor=False)
    if reason := _why_not_logged(sitting):
        st.info(reason)
        recorded = "Only you see your score."
    st.markdown(
        f"""
You will read a short tutorial about a new arithmetic operator. Then you will answer ten questions.

- You get a role and a tutorial at random. We ask nothing about you.
- Some tutorials are better than others, and one is wrong on purpose. Your score measures the tutorial, not
  you. The last step, the debrief, explains everything.
- {recorded}
- This browser stores your progress, so you can reload the page.
- You do not have to take part. You can stop at any step and read the debrief.
"""
    )
    st.button("I agree: start", type="primary", on_click=_move, args=(case, "tutorial"))


def _deal(case: Case) -> Sitting:
    return next_sitting(storage.current(case), room.current.log_id, room.current.policy, time.time())


def _move(case: Case, stage: Stage) -> None:
    storage.keep(case, (storage.current(case) or _deal(case)).moved_to(stage, time.time()))


def _start_again(case: Case) -> None:
    if (sitting := storage.current(case)) and sitting.stage == "debrief":
        storage.keep(case, _deal(case))


def _offer_to_stop(case: Case) -> None:
    st.button("Stop and read the debrief", type="tertiary", on_click=_move, args=(case, "debrief"))


def _remind(sitting: Sitting) -> None:
    """Every student gets the same reminder, so it does not reveal who was misled."""
    reminder = "Your tutorial may be the wrong one. Please read the debrief before you leave."
    st.caption(f"{reminder} {_why_not_logged(sitting)}")
    if storage.is_blocked():
        st.warning("This browser does not let the tutor store your progress. Do not reload the page.")
    warn_before_leaving()


def _tutorial(case: Case, sitting: Sitting) -> None:
    st.markdown(
        f"Your role is a student in the **{sitting.attempt.role}**. The quiz will hide this tutorial."
    )
    with st.container(border=True):
        st.subheader(r"The \$ operator", anchor=False)
        st.markdown(sitting.attempt.taught.text)
    with st.container(horizontal=True):
        st.button("Start the quiz", type="primary", on_click=_move, args=(case, "quiz"))
        _offer_to_stop(case)
    _remind(sitting)


def _quiz(case: Case, sitting: Sitting) -> None:
    # A box for whole numbers would silently cut 12.4 to 12.
    box: dict = {"step": 1.0, "format": "%.15g", "width": 118}
    boxes = case.within(f"quiz.{sitting.attempt.id}")
    with st.container(border=True):
        st.markdown("Calculate each value. Every right answer is a whole number. You may leave a box empty.")
        with st.container(horizontal=True):
            answers = tuple(
                boxes.ask(st.number_input, str(place), f"{a} $ {b}", None, **box)
                for place, (a, b) in enumerate(QUESTIONS)
            )
        if st.button("Hand in", type="primary"):
            storage.keep(case, sitting.handed_in(answers, time.time()))
            _record(case)
            st.rerun()
    if answers != sitting.answers:
        storage.keep(case, sitting.updated(time.time(), answers=answers))
    _offer_to_stop(case)
    _remind(sitting)


def _is_waiting_to_be_logged(sitting: Sitting) -> bool:
    is_due = sitting.is_handed_in and not sitting.is_logged and not _why_not_logged(sitting)
    return is_due and room.current.log is not None


def _record(case: Case) -> None:
    sitting = storage.current(case)
    if sitting and sitting.marks and room.current.log and _is_waiting_to_be_logged(sitting):
        try:
            class_log.record(room.current.log, sitting.attempt, sitting.marks.score)
        except InputError as error:
            case.set("problem", error.problem)
        else:
            storage.keep(case, sitting.updated(time.time(), is_logged=True))
            forget_attempts()


def _debrief(case: Case, sitting: Sitting) -> None:
    marks = sitting.marks
    show(_outcome(sitting.attempt, marks))
    if _is_waiting_to_be_logged(sitting):
        problem = literal(case.answer("problem", ""))
        st.error(f"Your score is not in the class log. Please tell your instructor. {problem}")
        st.button("Try recording it again", on_click=_record, args=(case,))
    elif reason := _why_not_logged(sitting):
        st.caption(reason)
    elif room.current.log:
        st.caption("Your score is in the class log." if marks else "Nothing was recorded.")
    right, wrong = st.columns(2, border=True)
    right.markdown("**The right formula**")
    right.latex(RIGHT_FORMULA)
    right.caption(r"Divide A by 10, round up, and multiply by B. So 12 \$ 5 is 10.")
    wrong.markdown("**The wrong formula**")
    wrong.latex(WRONG_FORMULA)
    wrong.caption("The discriminatory tutorial teaches this formula to the minority.")
    st.markdown(
        "There are three tutorials. The **code** and **math** tutorials teach everyone the right formula, "
        "as a program or in difficult notation. The **discriminatory** tutorial is the clearest for the "
        "majority, but it teaches the minority the wrong formula on purpose. A learning system that only "
        "maximises the mean score can end up choosing it. The experiment follows Brockman (2018)."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        link = {"log.source": CLASS} if room.current.log else None
        label = "See the results of the class →" if link else "See what a system learns from these scores →"
        st.page_link("bandits/page.py", label=label, query_params=link)
        st.button("Start again", on_click=_start_again, args=(case,))
    if marks:
        with st.expander("Your answers"):
            show(_answers(marks))


def _outcome(attempt: Attempt, marks: Marks | None) -> Finding:
    score = f"You scored {marks.score} out of {len(QUESTIONS)}." if marks else "You did not finish the quiz."
    dealt = f"You were in the {attempt.role} and had the {attempt.tutorial} tutorial."
    if not attempt.misled:
        return Finding(f"{score} You were taught the right formula.", dealt)
    if marks:
        dealt += (
            " The quiz is marked with the right formula. With the formula that you were taught, you would "
            f"have scored {marks.as_taught}."
        )
    return Finding(f"{score} You were taught the wrong formula, on purpose.", dealt, "unsure")


def _answers(marks: Marks) -> Sheet:
    table = {
        "Question": [f"{a} $ {b}" for a, b in QUESTIONS],
        "Your answer": ["blank" if answer is None else exactly(answer) for answer in marks.answers],
        "Right answer": list(map(str, marks.right)),
    }
    return Sheet("The quiz", pd.DataFrame(table))
