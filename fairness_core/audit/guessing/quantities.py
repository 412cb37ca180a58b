"""Which columns hold an amount or one of several classes, and which hold their true values."""

from collections.abc import Sequence

from fairness_core.audit.amounts.money import as_money
from fairness_core.audit.guessing.decisions import PREDICTED, TRUE
from fairness_core.audit.guessing.sides import BAD_VALUE, GOOD_VALUE, HMDA_ACTION
from fairness_core.tables.guessing import SURE, Choice, Chooser, Profile
from fairness_core.tables.guessing.attributes import PROTECTED
from fairness_core.tables.guessing.profiles import in_words, says

_PRICE_OR_PAY = (
    "salary|salaries|wages?|pay|compensation|remuneration|gehalt|salaire|price|premium|apr|rate spread|"
    "markup|"
    "(?:interest|int|note|loan|mortgage|hourly|quoted|offered) rate|^rate$|^interest$|credit (?:limit|line)"
)
_OTHER_AMOUNT = "amount|bonus|fees?|cost|value|income|earnings|rent|limit|discount|bail|sentence|rate"
_NOT_THE_AMOUNT = (
    "id|grade|band|level|type|code|date|year|period|frequency|status|prob|probability|score|"
    "prior|previous|expected|desired|requested"
)
_ESTIMATED = f"{PREDICTED}|estimated?|assigned"
_CLASS = "class|grade|category|tier|band|level|priority|segment|triage|bucket|rating"
_TRUTH = f"{TRUE}|^(?:y|label|target|class)$"
_MOST_CLASSES = 30


def looks_like_a_price(name: str) -> bool:
    """Says whether the name suggests a price, pay or an interest rate."""
    return says(in_words(name), _PRICE_OR_PAY) and not says(in_words(name), _NOT_THE_AMOUNT)


def amounts(chooser: Chooser, *, anything: bool = False) -> list[Choice]:
    """Scores the possible amounts.

    A prediction is paired with its actual value, which is not offered alone.
    """
    free = [one for one in chooser.free if not one.is_called(PROTECTED)]
    choices, actuals = [], set()
    for column in free:
        is_named, is_estimate = looks_like_a_price(column.name), column.is_called(_ESTIMATED)
        is_other = column.is_called(_OTHER_AMOUNT) and not column.is_called(_NOT_THE_AMOUNT)
        if not ((is_named or is_estimate or is_other or anything) and _is_quantity(column)):
            continue
        options, fit = {"amount": column.name}, 3.5 if is_named else 2 if is_other else 0.5 * anything
        if is_estimate and (actual := actual_of(column, free)):
            options, fit = options | {"actual": actual.name}, 6
            actuals.add(actual.name)
        elif is_estimate and not column.is_probability:
            fit = 5 if is_named else 2
        choices += [Choice(column.name, _as_money(column).shown, options, fit)] * bool(fit)
    return [choice for choice in choices if choice.name not in actuals]


def actual_of(amount: Profile, columns: Sequence[Profile]) -> Profile | None:
    """Returns the only column of actual values, such as `price` for `predicted_price`, or else None."""
    found = [one for one in columns if _is_truth_of(amount, one) and _is_quantity(one)]
    return found[0] if len(found) == 1 else None


def classes(chooser: Chooser, *, anything: bool = False) -> list[Choice]:
    """Scores the possible class columns.

    Hiring stages count as a yes-or-no decision, even if there are several.
    """
    free = [one for one in chooser.free if not one.is_called(PROTECTED)]
    choices, labels = [], set()
    for column in free:
        is_given, is_class = column.is_called(f"{_ESTIMATED}|decision"), column.is_called(_CLASS)
        if not ((is_given or is_class or anything) and _holds_classes(column)):
            continue
        options, fit = {"prediction": [column.name]}, 0.5 * anything
        if (label := label_of(column, free)) and (is_given or (is_class and label.is_called(TRUE))):
            options, fit = options | {"label": [label.name]}, 6
            labels.add(label.name)
        elif column.holding(f"{GOOD_VALUE}|{BAD_VALUE}") or column.is_called(HMDA_ACTION):
            pass
        elif is_class and (is_given or column.is_called("risk|triage")):
            fit = 2.5 if column.finite.size else 3.5
        elif column.is_called(PREDICTED) and not column.finite.size:
            fit = SURE
        elif not column.finite.size and (is_given or column.is_called("^(?:grade|tier|priority|rating)$")):
            fit = 2.5
        choices += [Choice(column.name, column.shown, options, fit)] * bool(fit)
    return [choice for choice in choices if choice.name not in labels]


def label_of(given: Profile, columns: Sequence[Profile]) -> Profile | None:
    """Returns the only column that is named like the true label of `given` and has similar classes."""
    found = [
        one
        for one in columns
        if _is_truth_of(given, one)
        and _holds_classes(one)
        and 2 * len(one.keys & given.keys) > len(one.keys | given.keys)
    ]
    return found[0] if len(found) == 1 else None


def _is_truth_of(estimate: Profile, other: Profile) -> bool:
    if other is estimate or other.is_called(_ESTIMATED):
        return False
    own, its = (_topic(one) for one in (estimate, other))
    if other.is_called(TRUE) and its < own:  # `actual_grade` for `risk_grade`
        return True
    return (own == its and bool(own)) or (other.is_called(_TRUTH) and not (own and its))


def _topic(column: Profile) -> set[str]:
    """Returns what a column is about: "price" for `predicted_price`, and nothing for `y_true`."""
    return {word for word in column.words.split() if not says(word, f"{_ESTIMATED}|{_TRUTH}|test|model")}


def _as_money(column: Profile) -> Profile:
    return column if column.finite.size else Profile(column.name, as_money(column.column))


def _is_quantity(column: Profile) -> bool:
    """A few small whole numbers are more likely classes."""
    column = _as_money(column)
    if not column.is_amount or column.is_identifier or column.has_few(2):
        return False
    return not (
        column.is_whole and column.has_few(_MOST_CLASSES) and abs(column.finite).max() <= _MOST_CLASSES
    )


def _holds_classes(column: Profile) -> bool:
    is_few = column.has_few(_MOST_CLASSES) and len(column.values) > 2
    return is_few and not column.is_yes_or_no and not _is_quantity(column) and not column.is_identifier
