"""Whether a positive decision is favourable or adverse. A wrong answer flags the wrong group."""

from typing import Any

from fairness_core.audit.guessing.decisions import PREDICTED
from fairness_core.audit.guessing.sides import HMDA_ACTION, meaning_of, positive_is_good, side_of
from fairness_core.audit.purposes import PURPOSES, Purpose
from fairness_core.audit.summary.categories import MOST_SPELLINGS
from fairness_core.base.errors import listed
from fairness_core.tables.guessing import Choice, Chooser, Profile, Question

_USUAL_IN_HIRING = f"{PREDICTED}|decision|sel|interviewed|score|rating|result|outcome|status"
"""In hiring, a score or a column with one of these names has a favourable positive class."""


def settle(chooser: Chooser, model: Profile) -> None:
    """Takes the direction from the names if they show it.

    Otherwise asks, if the purpose allows both directions.
    """
    options, label = chooser.options, chooser.column("label")
    if "adverse" in options or options.get("purpose") == "medical":
        return
    purpose = PURPOSES.get(options.get("purpose") or "")
    selects = purpose if purpose and purpose.can_reverse and not purpose.adverse else None
    positives = {column.name: _positive_in(column, options) for column in filter(None, [model, label])}
    if_bad = _negated(model, options) if selects and not label else {"adverse": True}
    is_open = any(question.role in ("label", "positive") for question in chooser.questions)
    if model.is_called(HMDA_ACTION):
        positives = {model.name: [meaning_of(model, code) or code for code in positives[model.name]]}
    if told := positive_is_good(positives):
        chooser.take({} if told[1] else if_bad)
    elif selects and not is_open and not _is_usual(model, options):
        chooser.questions.append(_what_it_means(model, positives[model.name], selects, if_bad, options))


def _positive_in(column: Profile, options: dict[str, Any]) -> list[str]:
    given = (str(value).removeprefix(f"{column.name}=") for value in options.get("positive", ()))
    return [value for value in given if column.has_few(MOST_SPELLINGS) and value in column.values]


def _is_usual(model: Profile, options: dict[str, Any]) -> bool:
    is_plain = "score" in options or model.is_called(_USUAL_IN_HIRING)
    return "selected" in options or (options["purpose"] == "hiring" and is_plain)


def _negated(model: Profile, options: dict[str, Any]) -> dict[str, Any]:
    """If a column such as `rejected` is the only outcome, makes its "no" values the positive ones."""
    is_plain = "prediction" in options and model.is_yes_or_no and not options.get("positive")
    no = [value for value in model.values if side_of(value) is False] if is_plain else []
    return {"positive": no} if 0 < len(no) < len(model.values) else {"adverse": True}


def _what_it_means(
    model: Profile, positive: list[str], purpose: Purpose, if_bad: dict[str, Any], options: dict[str, Any]
) -> Question:
    name = listed([model.name])
    if "score" in options:
        text, they = f"What does a high {name} mean?", f"it is for {purpose.people} who"
    else:
        values = listed(positive or [value for value in model.values if side_of(value)] or ["yes"])
        text, they = f"What does {values} in {name} mean?", f"it marks {purpose.people} who"
    truly = [f", or who {one}" * bool(options.get("label")) for one in purpose.truly]
    choices = (
        Choice("The good outcome", f"{they} {purpose.decided[0]}{truly[0]}", {"adverse": False}),
        Choice("The bad outcome", f"{they} {purpose.decided[1]}{truly[1]}", {"adverse": False, **if_bad}),
    )
    return Question("adverse", text, choices, column=model.name)
