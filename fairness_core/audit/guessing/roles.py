"""Guesses an audit's roles one after another, so that each guess narrows the next."""

from collections.abc import Collection, Mapping
from typing import Any

from fairness_core.audit.guessing import amounts, decisions, direction, values
from fairness_core.audit.guessing.starts import guess_edges
from fairness_core.audit.options import Criteria
from fairness_core.audit.probable import guessing as probable
from fairness_core.audit.read_back import read_back
from fairness_core.audit.roles import Roles
from fairness_core.audit.summary.categories import MOST_SPELLINGS, synonyms
from fairness_core.base.checks import as_list
from fairness_core.base.errors import Message, listed, option
from fairness_core.tables import Table
from fairness_core.tables.guessing import SURE, Choice, Chooser, Guess, Question, profile, profiles
from fairness_core.tables.guessing.attributes import could_be_groups, protected_attributes
from fairness_core.tables.guessing.choosing import clear_best
from fairness_core.tables.options import columns_named

_MOST_RIVALS = 5


def guess_audit(table: Table, answers: Mapping[str, Any], without: Collection[str] = ()) -> Guess:
    """Guesses the roles for a yes-or-no decision.

    The columns in `without` are known to hold something else.
    """
    chooser = Chooser([column for column in profiles(table) if column.name not in without], dict(answers))
    choose_groups(chooser)
    has_model = _decision(chooser)
    model = chooser.column("prediction", "score", "selected")
    if "total" not in chooser.options:
        if has_model and "label" not in chooser.options:
            text = "Which column holds the true label: what really happened?"
            chooser.settle("label", decisions.true_labels(chooser, model), text, "There are no true labels")
        choose_counts(chooser)
    if not model:
        return chooser.guess()
    for role in ("prediction", "label"):
        if column := chooser.column(role):
            values.settle(chooser, profile(table, column.name), is_decision=role == "prediction")
    is_score = "score" in chooser.options
    if is_score and model.is_probability and model.finite.min() < 0.5 <= model.finite.max():
        chooser.options.setdefault("threshold", 0.5)
    direction.settle(chooser, model)
    sure = chooser.guess().sure
    threshold = Criteria().replaced(sure).threshold
    sentence = read_back(Roles().replaced(sure), threshold)
    if is_score and threshold is None:
        sentence += (
            f" Add {option('threshold')}: the lowest score that counts as positive, or the word median."
        )
    return chooser.guess(Message(sentence))


def choose_groups(chooser: Chooser) -> None:
    _groups(chooser)
    _ask_about_synonyms(chooser)


def choose_counts(chooser: Chooser) -> None:
    text, columns = "Does each row stand for several people, counted in this column?", chooser.columns
    chooser.pick("count", lambda one: amounts.as_count(one, columns), text, "No, each row is one person")
    text = "Does this column hold survey weights?"
    chooser.pick("weight", lambda one: amounts.as_weight(one, columns), text, "No, use no weights")


def _groups(chooser: Chooser) -> None:
    is_by_probability = probable.settle(chooser)
    chooser.columns = probable.without_probabilities(chooser.columns)
    if is_by_probability or "group" in chooser.options:
        return
    if not (found := protected_attributes(chooser.free)):
        chooser.pick("group", could_be_groups, "Which column holds the groups to compare?")
        return
    chooser.take({"group": [one.name for one in found]})
    if bands := {one.name: list(edges) for one in found if (edges := guess_edges(one.column))}:
        chooser.take({"bands": bands})


def _ask_about_synonyms(chooser: Chooser) -> None:
    groups = as_list(chooser.options.get("group"))
    for column in (one for one in chooser.columns if one.name in groups and one.has_few(MOST_SPELLINGS)):
        if column.name in chooser.options.get("rename", ()) or not (sets := synonyms(list(column.values))):
            continue
        merged = {name: max(alike, key=len) for alike in sets for name in alike}
        named = "; ".join(" and ".join(map(repr, alike)) for alike in sets)
        text = f"{listed([column.name])} seems to have several names for one group: {named}. Merge them?"
        renamed = {"rename": {column.name: {old: new for old, new in merged.items() if old != new}}}
        yes = Choice("Merge them", f"as {listed(dict.fromkeys(merged.values()))}", renamed)
        chooser.questions.append(Question("rename", text, (yes,), "No, keep them apart", column.name))


def _decision(chooser: Chooser) -> bool:
    """Guesses the decision column.

    Returns whether the file clearly has a model, even if its column is unsure.
    """
    if chooser.options.keys() & {"prediction", "score", "selected"}:
        return True
    choices = [*amounts.totals(chooser), *decisions.decisions_and_scores(chooser)]
    chooser.settle("prediction", choices, "Which column holds the decision or the score to audit?")
    likely = [choice for choice in choices if choice.fit >= SURE]
    return bool(clear_best(choices) or (likely and all("score" in choice.options for choice in likely)))


def guess_rivals(table: Table, roles: Roles) -> list[str]:
    """Returns other models' columns: unused columns that fit the role about as well as the audited one."""
    role = "score" if roles.score else "prediction"
    used = dict.fromkeys(map(table.resolve, filter(table.has, columns_named(roles))))
    chooser = Chooser(profiles(table), {"group": [name for name in used if name not in roles.models]})
    fits = {
        choice.name: choice.fit
        for choice in decisions.decisions_and_scores(chooser)
        if choice.options.keys() == {role}
    }
    own = next((fits[name] for name in used if name in fits), SURE)
    return [name for name, fit in fits.items() if name not in used and abs(fit - own) <= 1][:_MOST_RIVALS]
