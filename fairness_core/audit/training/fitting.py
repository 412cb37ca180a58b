"""The slow step, which does not depend on δ or the requirement: the split and the ordinary models."""

from dataclasses import dataclass, replace

import numpy as np

from fairness_core.audit.certificate.compute import MAX_CERTIFIED_GROUPS
from fairness_core.audit.counts import Tallies, Tally
from fairness_core.audit.halves import attributes_named, headcount
from fairness_core.audit.labels import group_name
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import Key
from fairness_core.audit.people import People
from fairness_core.audit.rates import large_enough
from fairness_core.audit.training.head import Head
from fairness_core.audit.training.options import Training
from fairness_core.audit.training.parts import Part, one_row_each, split
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.progress import Progress, portions
from fairness_core.learning.bases import Base, Examples, fit_base, ordinary_decisions
from fairness_core.learning.inputs import read_values
from fairness_core.learning.models import MODELS
from fairness_core.learning.screening import Screened, dependence, screen

MAX_INPUTS = 2_000
MAX_CELLS = 100_000_000
MAX_DROPPED = 20
FEWEST_PEOPLE = 20


@dataclass(frozen=True, eq=False)
class Fitted:
    """`dropped` has the counts, on the training rows, of the ordinary model without each feature."""

    whole: Tally
    training: Part
    held_out: Part
    held_out_values: np.ndarray
    base: Base
    head: Head
    dropped: dict[str, Tallies]
    leaks: tuple[str, ...]
    warnings: tuple[str, ...]


def check_size(people: int, features: int, model: str) -> None:
    if people > (most := MODELS[model].most_rows):
        problem = (
            f"There are {people:,} people, and {MODELS[model].title} can be trained on at most {most:,}."
        )
        raise InputError(problem, "Give a random sample of them.")
    if people * features > MAX_CELLS:
        raise InputError(
            f"There are {features:,} features of {people:,} people. The limit is {MAX_CELLS:,} values.",
            f"Name fewer with {option('feature')}, or give a random sample of the people.",
        )


def fit_models(people: People, criteria: Criteria, own: Training, progress: Progress) -> Fitted:
    check_size(headcount(people), len(people.features), own.model)
    people = one_row_each(people)
    judged = replace(people, attributes=attributes_named(people, own.by))
    whole = Part(judged, ()).nobody.tallies[-1]
    covered = tuple(
        key for key, is_in in zip(whole.keys, large_enough(whole, criteria), strict=True) if is_in
    )
    _check_groups(whole, covered, len(people))
    is_held_out, fold = split(len(people), people.person, own.seed)
    training, held_out = (Part(judged.take(rows), covered) for rows in (~is_held_out, is_held_out))
    _check_training(training)
    progress(0, "Reading the features")
    groups = [replace(group, codes=group.codes[~is_held_out]) for group in people.attributes]
    found = screen(training.people.features.values(), training.label, groups)
    _check_width(found, len(people), own.model)
    weight = training.people.weight
    weight = None if weight is None else weight / weight.mean()
    examples = Examples(
        found.inputs, found.values, training.label, training.group, fold[~is_held_out], weight
    )
    places = _worth_dropping(examples) if own.alternatives and len(found.inputs) > 1 else []
    first, *rest = portions(progress, [2, *[1] * len(places)])
    seed = int(np.random.SeedSequence([own.seed, 1]).generate_state(1)[0])
    base, columns = fit_base(own.model, examples, seed, first)
    dropped = {}
    for place, watch in zip(places, rest, strict=True):
        name = found.inputs[place].name
        decisions = ordinary_decisions(own.model, examples.without(place), seed, _without(name, watch))
        dropped[name] = training.count(decisions)
    head = Head(training, columns, base.ordinary)
    values, unread = read_values(base.inputs, held_out.people.features)
    notes = [
        *found.warnings,
        *(f"Among the held-out people: {note}" for note in unread if note not in found.warnings),
    ]
    if places and len(places) < len(found.inputs):
        notes.append(
            f"The alternatives drop only {len(places)} of the {len(found.inputs)} features, one at a time: "
            "those that reveal most about the group."
        )
    return Fitted(whole, training, held_out, values, base, head, dropped, found.leaks, tuple(notes))


def _without(name: str, progress: Progress) -> Progress:
    return lambda done, task: progress(done, f"{task} without {name}")


def _worth_dropping(examples: Examples) -> list[int]:
    """Returns the indexes of the features that reveal most about the group."""
    pairs = zip(examples.inputs, examples.values.T, strict=True)
    telling = [-dependence(one, values, examples.group) for one, values in pairs]
    return sorted(np.argsort(telling, kind="stable")[:MAX_DROPPED].tolist())


def _check_groups(whole: Tally, covered: tuple[Key, ...], people: int) -> None:
    if not 2 <= len(covered) <= MAX_CERTIFIED_GROUPS:
        raise InputError(
            f"A certificate covers 2 to {MAX_CERTIFIED_GROUPS} groups, and {listed(whole.by)} has "
            f"{len(covered):,} to compare.",
            "Choose other group columns, merge groups, or change the minimum size of a group.",
        )
    if people < FEWEST_PEOPLE:
        problem = f"There are {people} rows, which are too few to train on."
        raise InputError(problem, "Give more rows. A certificate usually needs a few thousand.")


def _check_training(training: Part) -> None:
    if absent := training.absent:
        raise InputError(
            f"There are too few people in {listed(map(group_name, absent))}: the training rows have none.",
            f"Merge small groups, or leave them out with {option('min_size')}.",
        )
    if training.label.min() == training.label.max():
        raise InputError(
            "Everyone in the training rows has the same true label, so there is nothing to learn.",
            f"Check {option('label')} and {option('positive')}.",
        )


def _check_width(found: Screened, people: int, model: str) -> None:
    width = sum(one.width for one in found.inputs)
    if not MODELS[model].takes_categories and (width > MAX_INPUTS or width * people > MAX_CELLS):
        raise InputError(
            f"With one input for each category, the features make {width:,} inputs for {people:,} people. "
            f"The limits are {MAX_INPUTS:,} inputs and {MAX_CELLS:,} values in all.",
            f"Use fewer features or fewer people, or {option('model', 'boosting')}.",
        )
