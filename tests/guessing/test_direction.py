"""Which outcome is good, and two names for one group: either, got wrong, flags the wrong people."""

import numpy as np
import pandas as pd
import pytest

import evenhand
from fairness_core.audit.findings import words
from fairness_core.audit.guessing.roles import guess_audit
from fairness_core.tables import open_table
from fairness_core.tables.guessing.choosing import with_answer

RANDOM = np.random.default_rng(0)
SEX = np.resize(["F", "M"], 2000)
RISK = (RANDOM.random(2000) * np.where(SEX == "F", 1, 0.6)).round(3)
DEFAULTS, REFUSED = (RANDOM.random(2000) < RISK).astype(int), (RISK >= 0.5).astype(int)


def frame(**columns):
    return pd.DataFrame({"sex": SEX, **columns})


def answered(table, purpose, answers):
    """The options after giving these answers, by role, and the roles that were asked about."""
    options, asked = {"purpose": purpose}, []
    while (guess := guess_audit(open_table(table), options)).questions:
        question = guess.questions[0]
        assert question.role not in asked
        asked.append(question.role)
        (choice,) = (one for one in question.choices if one.name == answers[question.role])
        options = with_answer(options, choice.options)
    return dict(guess.sure), asked


@pytest.mark.parametrize(
    ("columns", "purpose", "answers"),
    [
        ({"y_test": DEFAULTS, "y_pred": RISK}, "lending", {"adverse": "The bad outcome"}),
        ({"y_test": 1 - DEFAULTS, "y_pred": 1 - RISK}, "lending", {"adverse": "The good outcome"}),
        ({"decision": REFUSED}, "lending", {"adverse": "The bad outcome"}),
        ({"risk_score": RISK, "repaid": 1 - DEFAULTS}, "lending", {"label": "repaid"}),
        ({"Knocked Out": np.where(REFUSED, "Yes", "No")}, "hiring", {"prediction": "Knocked Out"}),
        ({"KO": REFUSED}, "hiring", {"prediction": "KO", "adverse": "The bad outcome"}),
        ({"rejected": REFUSED}, "hiring", {}),
        ({"decision": 1 - REFUSED}, "hiring", {}),
    ],
)
def test_the_group_that_gets_the_good_outcome_less_is_the_one_flagged(columns, purpose, answers):
    options, asked = answered(frame(**columns), purpose, answers)
    result = evenhand.audit(frame(**columns), **options)
    assert asked == list(answers)
    assert [flag.key for flag in result.audits[0].flags] == [("F",)]
    assert not any("inverted" in warning for warning in result.warnings)


def test_a_hiring_file_of_rejections_is_read_as_selection_rates():
    options, _ = answered(frame(rejected=REFUSED), "hiring", {})
    women = evenhand.audit(frame(rejected=REFUSED), **options).audits[0].group("F")
    assert women.metrics["selection_rate"].value == pytest.approx(1 - REFUSED[SEX == "F"].mean())


@pytest.mark.parametrize(
    ("column", "options", "warns"),
    [
        ({"rejected": REFUSED}, {"purpose": "hiring"}, True),
        ({"rejected": REFUSED}, {"purpose": "hiring", "adverse": True}, False),
        ({"rejected": REFUSED}, {"purpose": "hiring", "positive": 0}, False),
        ({"pred": np.where(REFUSED, "bad", "good")}, {"purpose": "lending", "positive": "bad"}, True),
        ({"approved": 1 - REFUSED}, {"purpose": "lending", "adverse": True}, True),
        ({"rejected": REFUSED}, {}, False),
    ],
)
def test_a_command_warns_when_a_name_says_the_opposite(column, options, warns):
    result = evenhand.audit(frame(**column), group="sex", prediction=list(column), **options)
    assert any("may be inverted" in warning for warning in result.warnings) == warns


def test_two_names_for_one_group_are_asked_about_or_warned_of():
    mixed = frame(hired=1 - REFUSED).assign(sex=np.resize(["F", "M", "Female", "M"], 2000))
    apart = evenhand.audit(mixed, group="sex", prediction="hired")
    assert any("'F', 'Female' are counted separately" in warning for warning in apart.warnings)
    options, _ = answered(mixed, "hiring", {"rename": "Merge them"})
    merged = evenhand.audit(mixed, **options)
    assert [group.key for group in merged.audits[0].groups] == [("Female",), ("M",)]
    assert not merged.warnings


def test_the_count_beside_an_error_rate_is_its_denominator():
    result = evenhand.audit(group=SEX, prediction=REFUSED, label=DEFAULTS)
    negatives = int(((SEX == "F") & (DEFAULTS == 0)).sum())
    assert f"“F” ({negatives:,} people)" in words.explanation(result.audits[0], "fpr", 0.05)
