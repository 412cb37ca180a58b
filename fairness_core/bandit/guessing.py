"""What a log's columns mean, where that is clear from their names and values."""

import math
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from fairness_core.bandit.log import MAX_ARMS, About
from fairness_core.bandit.safe.control_arm import likely_controls
from fairness_core.base.errors import InputError, listed
from fairness_core.tables import Table, categories, numbers
from fairness_core.tables.guessing import (
    SURE,
    Chooser,
    Guess,
    Profile,
    Question,
    profiles,
    protected_attributes,
)
from fairness_core.tables.guessing.attributes import CONTROL, PROTECTED, could_be_groups
from fairness_core.tables.guessing.choosing import Choice
from fairness_core.tables.guessing.profiles import in_words, says
from fairness_core.tables.values.classes import as_ones_and_zeros
from fairness_core.tables.values.identifiers import identifiers
from fairness_core.tables.values.spelling import ANSWERS

_MOST_ARMS_OFFERED = 8
_ARMS = {
    "(?:app|browser|os|sdk|client) version": 1,
    "arm|variant|variation|treatment|treat|treated|condition|action|tutorial|bucket|assignment|"
    "(?:test|experiment|exp|ab|study) (?:group|cell)": 4,
    "version|option|policy|creative": 3,
    "group|segment|cell|cohort": 1.5,
}
_NOT_A_REWARD = (
    "pre|pretest|prior|previous|baseline|before|history|past|cost|loss|id|time|timestamp|date|propensity|"
    "pscore|prob|probability|predicted|credit"
)
_REWARDS = {
    "reward": 6,
    "converted|conversions?|convert|outcome|success|post|posttest|^y$": 4,
    "clicks?|clicked|purchased?|purchases|signup|signed up|retention|retained|visit": 3,
    "revenue|spend|score|result": 3,
}
_COSTS = (
    "costs?|loss|losses|churn|churned|complaints?|complained|unsubscribes?|unsubscribed|refunds?|refunded|"
    "errors?|latency|defaulted|cancell?ed|cancellations?|bounced?|crash|crashes|deaths?|died|readmitted"
)
_EARLIER = "pre|pretest|prior|previous|baseline|before|history|past|last|credit"
_PEOPLE = "user|customer|person|client|student|patient|member|visitor|account|subject|participant"


def guess_log(table: Table, answers: Mapping[str, Any]) -> Guess:
    """Guesses the columns, and always asks for the baseline, because the result depends on it."""
    found = guess_columns(table, answers)
    action, questions = found.sure.get("action"), list(found.questions)
    if action and "baseline" not in answers:
        arms = arm_names(table, action)
        choices = tuple(
            Choice(
                arm,
                "looks like the control" if arm == likely_control(arms, action) else "an arm",
                {"baseline": arm},
            )
            for arm in arms[:_MOST_ARMS_OFFERED]
        )
        text = "Is one arm the control, which people get if nothing is shipped?"
        questions.append(Question("baseline", text, choices, "No, compare with the logged mix", action))
    return replace(found, questions=tuple(questions))


def guess_columns(table: Table, answers: Mapping[str, Any]) -> Guess:
    chooser = Chooser(profiles(table), dict(answers))
    chooser.pick("action", _as_arm, "Which column holds the arm: the option that each person was given?")
    found = [one.name for one in protected_attributes(_without_arms(chooser)) if could_be_groups(one)]
    if found and "group" not in answers:
        chooser.take({"group": found[0]})
    chooser.pick("group", _as_group, "Which column holds the groups that must not be harmed?")
    text = "Does this column hold the probability with which each arm was chosen?"
    chooser.pick("propensity", _as_propensity, text, "No, the arms were equally likely")
    chooser.pick(
        "reward", _as_reward, "Which column holds the reward: the result that the arms should improve?"
    )
    return chooser.guess()


def _without_arms(chooser: Chooser) -> list[Profile]:
    """Returns the columns that cannot hold the arms. A column called "group" might hold them."""
    return [one for one in chooser.free if "action" in chooser.options or not _as_arm(one) > 1]


def _as_arm(column: Profile) -> float:
    if not column.has_few(MAX_ARMS) or column.is_probability or column.is_called("|".join(_REWARDS)):
        return 0
    is_telling = bool(column.holding(CONTROL)) or (
        column.keys <= set("abcd") and not column.is_called("grade|tier|plan")
    )
    fit = column.by_name(_ARMS)
    if not fit and column.is_called(PROTECTED):
        return 0
    return (fit or 0.5) + 2 * is_telling if len(column.values) > 1 or fit else 0


def _as_group(column: Profile) -> float:
    fit = could_be_groups(column)
    is_named = column.is_called("^(?:user |customer )?(?:segment|cohort|role)$") and not column.holding(
        CONTROL
    )
    return SURE if fit and is_named else fit


def _as_propensity(column: Profile) -> float:
    if not column.is_probability or column.is_called("pred|predicted|conversion|click|churn|purchase"):
        return 0
    return column.by_name({"propensity|pscore": 4, "prob|probability": 3, "^p$": 2})


def _as_reward(column: Profile) -> float:
    if not (column.is_amount or column.is_yes_or_no) or column.is_identifier or column.is_called(PROTECTED):
        return 0
    return 0.5 if column.is_called(_NOT_A_REWARD) else column.by_name(_REWARDS) or 1


def group_names(table: Table, column: str) -> tuple[str, ...]:
    return categories(table.read([column])[column]).names


def arm_names(table: Table, column: str) -> tuple[str, ...]:
    """Returns the arms' names, with the likely control first."""
    names = categories(table.read([column])[column], known=ANSWERS, describes_people=False).names
    control = likely_control(names, column)
    return tuple(sorted(names, key=lambda name: name != control))


def likely_control(arms: Sequence[str], column: str) -> str | None:
    """Returns the only arm that looks like a control, or None. Among single letters, that is A."""
    found = likely_controls(About((), tuple(arms), action_column=column))
    if not found and all(len(arm) == 1 for arm in arms):
        found = [arm for arm in arms if arm in "Aa"]
    return found[0] if len(found) == 1 else None


def sounds_like_a_cost(name: str) -> bool:
    words = in_words(name)
    return says(words, _COSTS) and not says(words, "no|not|non|saved|savings?|avoided|free|weight")


def follows_the_arm(column: Profile) -> bool:
    """Returns whether the column's name suggests that it was recorded with the arm or after it."""
    later = "|".join([*_REWARDS, _COSTS, *list(_ARMS)[1:3], "page|propensity|pscore|prob|probability|^p$"])
    return column.is_called(later) and not column.is_called(_EARLIER)


def repeated_person(
    table: Table, columns: Iterable[Profile], keep: np.ndarray | None = None
) -> tuple[str, int, int] | None:
    """Returns the name, people and rows of the column that identifies people, if anyone has several rows.

    `keep` is a mask of the rows to look at.
    """
    pattern = f"^(?:{_PEOPLE})(?: ?(?:id|uuid|key|number|no))?$|^(?:uid|pid|idcode)$"
    for name in [one.name for one in columns if one.is_called(pattern)][:1]:
        with suppress(InputError):  # a column that has no role must not stop the work
            codes = identifiers(table.read([name])[name])
            codes = codes[keep] if keep is not None and keep.size == codes.size else codes
            counts = np.bincount(codes[codes >= 0])
            if counts.max(initial=0) > 1:
                return name, int(np.count_nonzero(counts)), int(counts.sum())
    return None


def guess_person(table: Table) -> str | None:
    """Returns the column that identifies people. A column with few values is more likely to be a category."""
    found = repeated_person(table, (one for one in profiles(table) if not one.has_few(10)))
    return found[0] if found else None


def guess_reward_range(table: Table, column: str) -> tuple[float, float]:
    """Returns a round range that holds every reward: 0 to 1, 10, 100, 200, 500, 1,000 and so on."""
    cells = table.read([column], numeric=[column])[column]
    values = (as_ones_and_zeros(cells) or numbers(cells)).values
    if np.isnan(values).all():
        raise InputError(f"Column {listed([column])} holds no numbers.", "Choose another column.")

    def rounded_up(size: float) -> float:
        power = 10.0 ** math.ceil(math.log10(min(max(size, 1), 1e15)))
        steps = (power / 5, power / 2) if power > 100 else ()
        return next((step for step in steps if step >= size), power)

    low, high = np.nanmin(values), np.nanmax(values)
    return -rounded_up(-low) if low < 0 else 0.0, rounded_up(high)
