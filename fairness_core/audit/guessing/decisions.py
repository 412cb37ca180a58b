"""Which column holds the decisions or the scores, and which the true labels."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from fairness_core.audit.guessing.sides import (
    BAD_EVENT,
    BAD_VALUE,
    GOOD_VALUE,
    HMDA_ACTION,
    is_good_news,
    side_of,
)
from fairness_core.tables.guessing import SURE, Choice, Chooser, Profile
from fairness_core.tables.guessing.attributes import PROTECTED
from fairness_core.tables.guessing.profiles import in_words, says

PREDICTED = (
    "pred|preds|predict|predicted|predictions?|ypred|yhat|hat|scored|classification|forecast|"
    "model (?:output|decision|label|class)"
)
_PROBABILITY = r"prob|probs|proba|probability|probabilities|yprob|likelihood|distribution|y score|^pd?\b.*"
_SCORE = "score|scores|risk|rating|decile|logit"
_INPUT_SCORE = "credit|fico|bureau|vantage|sat|act|gpa|bmi|zscore|z score|propensity"
_DECIDED = (
    "selected|sel|hired?|approved?|approval|accepted|admit|admitted|advanced?|offer|offered|shortlisted|"
    "interviewed|passed|promoted|granted|flagged|recommended|rejected|denied|declined"
)
_STANDING = "status|result|outcome|disposition|recommendation|stage"
TRUE = "y (?:test|train|true|val|valid|actual)|ytest|ytrue|true|truth|actual|actuals|obs|gold|^observed.*"
_LABEL = "label|labels|target|^y$|two year recid"
_EVENT = f"{BAD_EVENT}|repaid|paid|success|churn|churned|attrition|readmitted|survived|diagnosis|disease"
_ABOUT_IT = "reason|date|time|type|id|by|source|method|version|threshold|count|rate|ratio|correct|error"
_SUMMARY = "median|mean|average|avg|min|max|cutoff|cut off"
_EARLIER = "prior|previous|previously|past|history|ever|on file|pre|referral"
_ONE, _ZERO = "1|yes|y|true|pos|positive", "0|no|n|false|neg|negative"
_MOST_CLASSES = 12
_MOST_PAIRED = 40


def decisions_and_scores(chooser: Chooser) -> list[Choice]:
    """Scores the possible decision and score columns. A model's decisions rank above its probabilities."""
    free = [one for one in chooser.free if not one.is_called(PROTECTED) or one.is_called(_SCORE)]
    paired = _class_probabilities(free)
    classes = [one for one in free if one.has_two_classes]
    decisions = {one: fit for one in free if (fit := _as_decision(one, free))}
    choices = [Choice(one.name, one.shown, {"prediction": one.name}, fit) for one, fit in decisions.items()]
    for score in free:
        if score in decisions or not (fit := as_score(score, is_paired=score in paired)):
            continue
        if any(its >= SURE and _is_cut_from(one, score) for one, its in decisions.items()):
            fit = min(fit, 2)
        choices.append(_score_choice(score, fit, classes))
    return choices


def _as_decision(column: Profile, others: Sequence[Profile]) -> float:
    if not column.has_few(_MOST_CLASSES) or not _holds_classes(column):
        return 0
    if column.is_called(HMDA_ACTION):
        return 5 + (not column.finite.size)
    if column.is_called(_ABOUT_IT):
        return 0
    two = column.has_two_classes or _is_ticked(column)
    worded = bool(column.holding(GOOD_VALUE) and column.holding(BAD_VALUE))
    if column.is_called(TRUE) or column.is_called(_EARLIER):
        return 0.5 * two
    if column.is_called(PREDICTED) or _is_predicted_by_custom(column, others):
        return 6 if two or not column.finite.size else 2
    if column.is_called("decision"):
        return 5.5 if two or worded else 4
    if column.is_called(_SCORE):
        return 5 * column.is_yes_or_no or 2 * (not column.finite.size)
    if column.is_called(f"(?:{_DECIDED})(?: (?:flag|yn|y n|ind|indicator|status|for .*|to .*))?$"):
        return (
            2.5 if column.is_called("offer accepted") else 4 if two or worded else 2 * (not column.is_amount)
        )
    if column.is_called(_STANDING):
        return 4 if worded else 2
    return 3.5 if worded else column.has_two_classes * (0.5 if column.is_called(f"{_LABEL}|{_EVENT}") else 1)


def _holds_classes(column: Profile) -> bool:
    """Rules out a column with one word throughout, such as a model's name, and probabilities or counts."""
    if column.is_amount:
        return column.is_whole and len(column.values) > 1 and np.abs(column.finite).max() <= _MOST_CLASSES
    is_plain = column.is_yes_or_no or bool(column.holding(f"{GOOD_VALUE}|{BAD_VALUE}"))
    return len(column.values) > 1 or is_plain or _is_ticked(column)


def _is_ticked(column: Profile) -> bool:
    """Says whether some rows have one mark and the other rows are blank."""
    return len(column.values) == 1 and "" in column.column.values


def _is_predicted_by_custom(column: Profile, others: Sequence[Profile]) -> bool:
    """mlr3 calls the prediction `response`, and PyCaret has called it `Label`."""
    if column.words == "response":
        return any(other.words == "truth" for other in others)
    return column.words == "label" and any(one.words == "score" and _is_confidence(one) for one in others)


def as_score(column: Profile, *, is_paired: bool = False) -> float:
    if not column.is_amount or column.is_called(f"{_ABOUT_IT}|{_SUMMARY}") or column.is_identifier:
        return 0
    if is_paired:
        return 4.5
    if column.is_called(f"{_INPUT_SCORE}|{TRUE}|{_EARLIER}"):
        return 1.0 * column.is_called(_SCORE)
    if _is_confidence(column):
        return 1.5 * column.is_called(f"{PREDICTED}|{_PROBABILITY}|{_SCORE}|confidence")
    if column.is_probability:
        return column.by_name({f"{PREDICTED}|{_PROBABILITY}": 4.5, _SCORE: 3.5}) or 1
    return column.by_name({"^(?:model|risk|decile|ai|match|predicted) score$": 4, _SCORE: 3, PREDICTED: 2})


def _is_confidence(column: Profile) -> bool:
    """Detects the probability of the predicted class, which Weka and PyCaret give. It is never under 0.5."""
    is_sorted = (np.diff(column.finite) <= 0).all()  # the first rows of a sorted file are all high
    return column.is_probability and column.finite.size >= 30 and column.finite.min() >= 0.5 and not is_sorted


def _class_probabilities(columns: Sequence[Profile]) -> set[Profile]:
    """Returns the columns that add up to 1 with another column."""
    pairs = combinations([one for one in columns if one.is_probability][:_MOST_PAIRED], 2)
    gaps = ((pair, np.abs(pair[0].numbers + pair[1].numbers - 1)) for pair in pairs)
    return {one for pair, gap in gaps if np.isfinite(gap).any() and np.nanmax(gap) < 0.011 for one in pair}


def _is_cut_from(decision: Profile, score: Profile) -> bool:
    codes = decision.column.codes
    sides = [score.numbers[(codes == code) & np.isfinite(score.numbers)] for code in np.unique(codes)]
    if len(sides) != 2 or min(map(len, sides)) < 5:
        return False
    return bool(sides[0].max() <= sides[1].min() or sides[1].max() <= sides[0].min())


def _score_choice(score: Profile, fit: float, classes: Sequence[Profile]) -> Choice:
    """The probability of one class, such as `prob_0` or `.pred_Good`, makes that class the positive one."""
    choice = Choice(score.name, score.shown, {"score": score.name}, fit)
    if not score.is_probability or score.is_called(f"(?:{_ONE})$"):
        return choice
    values = (value for column in classes for value in column.values if in_words(value))
    named = [value for value in values if f" {score.words}".endswith(f" {in_words(value)}")]
    if named:
        choice = replace(choice, options={**choice.options, "positive": [max(named, key=len)]})
    is_negative = score.is_called(f"(?:{_ZERO})$") or any(side_of(value) is False for value in named)
    return replace(choice, fit=min(fit, 2)) if is_negative else choice


def true_labels(chooser: Chooser, model: Profile | None) -> list[Choice]:
    """`model` is the column that is audited. Any column of two classes is offered beside a prediction."""
    is_model = model is None or model.is_called(PREDICTED) or "score" in chooser.options
    choices = []
    for choice in chooser.fitting("label", lambda column: _as_label(column, model, is_model=is_model)):
        column = next(one for one in chooser.columns if one.name == choice.name)
        if model and column.is_yes_or_no and _points_the_other_way(model, column):
            no = [f"{column.name}={value}" for value in column.values if side_of(value) is False]
            holds = f"{choice.holds}, where not having it counts as positive"
            choice = Choice(choice.name, holds, {**choice.options, "positive": no}, min(choice.fit, 2.5))
        choices.append(choice)
    return choices


def _as_label(column: Profile, model: Profile | None, *, is_model: bool) -> float:
    is_alike = model is not None and column.has_few(_MOST_CLASSES) and column.keys == model.keys
    if not (column.has_two_classes or (is_alike and not column.finite.size)):
        return 0
    if column.is_called(f"{PREDICTED}|{PROTECTED}|{_ABOUT_IT}|decision|{_SCORE}") and not (
        column.is_called(TRUE) or (is_alike and not column.is_yes_or_no and column.is_called("risk"))
    ):
        return 0
    if column.is_called(_EARLIER):
        return 1.0 * is_model
    named = {
        TRUE: 6,
        _LABEL: 5,
        f"^class$|outcome|^response$|{_EVENT}": 3.5,
    }
    fit = column.by_name(named)
    if is_model and model:
        is_its_target = says(model.words, column.words) and len(column.words) > 1
        is_telling = is_alike and not column.is_yes_or_no and not column.finite.size
        usual = 3 if is_alike and column.is_called(f"{_DECIDED}|{_STANDING}") else 1
        fit = max(fit, usual) + 3 * (is_its_target or is_telling)
    return fit


def _points_the_other_way(model: Profile, label: Profile) -> bool:
    """Says whether one column is good news and the other is bad news, as `approved` and `default` are."""
    return {is_good_news(model.words), is_good_news(label.words)} == {True, False}
