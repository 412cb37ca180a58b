"""Trains in stages. Each stage is cached, so changing δ or the requirement refits no base model."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

import numpy as np

from fairness_core.audit.case import AuditCase
from fairness_core.audit.certificate.cautions import uncovered
from fairness_core.audit.counts import Tallies
from fairness_core.audit.features import with_features
from fairness_core.audit.findings.words import required
from fairness_core.audit.halves import approximations
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import with_good_outcome
from fairness_core.audit.options import about_fractions
from fairness_core.audit.training import alternatives, cautions
from fairness_core.audit.training.candidate import choose
from fairness_core.audit.training.columns import about_repeats, chosen_features
from fairness_core.audit.training.fitting import Fitted, fit_models
from fairness_core.audit.training.options import Attempt, Training
from fairness_core.audit.training.parts import Part
from fairness_core.audit.training.result import Alternative, TrainedModel
from fairness_core.audit.training.safety import judge, refusal
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.progress import Progress, portions
from fairness_core.learning.bases import one_thread
from fairness_core.learning.models import MODELS
from fairness_core.learning.rule import Rule

T = TypeVar("T")


class _Choice(NamedTuple):
    """The candidate (the last model `tried`), and the held-out counts of the ordinary model and of it."""

    weights: np.ndarray
    tried: list[Alternative]
    held_out: tuple[Tallies, Tallies] | None


def base_key(case: AuditCase, own: Training) -> Hashable:
    """Returns everything that the base models depend on, apart from the files."""
    sizes = case.criteria.min_size, case.criteria.min_share
    roles = case.roles.model_dump_json(exclude={"stratum"})
    return roles, sizes, own.model_dump_json(exclude={"require", "delta", "attempts"})


def train_model(case: AuditCase, own: Training) -> TrainedModel:
    require = _required(case, own)
    features, notes = chosen_features(case, own.feature)
    read = case.changed(roles=with_features(case.roles, features))
    people, cut = read.grid().people, read.model().cut(case.criteria.threshold) if case.roles.models else None
    costs = MODELS[own.model].cost * (2 + len(features) * own.alternatives), 8, 4, 16 * own.alternatives
    fitting, choosing, aiming, curving = portions(case.progress, costs)

    def stage(name: str, key: Hashable, compute: Callable[[], T]) -> T:
        def on_one_thread() -> T:
            with one_thread():
                return compute()

        return case.remember(f"training: {name}", (base_key(case, own), key), on_one_thread)

    fitted = stage("bases", None, lambda: fit_models(people, case.criteria, own, fitting))
    head, wanted = fitted.head, tuple(require.items())
    choice = stage("choice", (wanted, own.delta), lambda: _choose(fitted, require, own.delta, choosing))
    bare = stage("no margin", wanted, lambda: alternatives.without_margin(head, require, aiming))
    curve = []
    if own.alternatives:
        curve = stage("curve", tuple(require), lambda: alternatives.curve(head, require, curving))

    candidate, held_out = None, fitted.held_out
    if choice.held_out:
        counts = (_in_use(held_out, cut), *choice.held_out)
        is_ordinary = choice.weights is head.ordinary
        candidate = judge(
            held_out, counts, require, own.delta, adverse=case.criteria.adverse, is_ordinary=is_ordinary
        )
        reason = refusal(candidate)
    else:
        reason = (
            f"There are too few people in {listed(map(group_name, held_out.absent))}: none of them was held "
            "out."
        )
    is_priced = (
        not reason
        and (bare.bps is not None)
        and all((bare.by_metric[name] or 0) >= bps - 1 for name, bps in wanted)
    )
    settings = _in_words(case, own, require, features, fitted.whole.by)
    if people.rows and people.rows.left_out:  # Blanks in the current model's column change who is held out.
        settings += f"; {people.rows.used:,} rows used"
    result = TrainedModel(
        certified=not reason,
        reason=reason,
        kind=own.model,
        features=tuple(one.name for one in fitted.base.inputs),
        by=fitted.whole.by,
        required=require,
        delta=own.delta,
        seed=own.seed,
        adverse=case.criteria.adverse,
        approximate=people.is_approximate,
        unit=people.unit,
        training_people=len(fitted.training.people),
        held_out_people=len(held_out.people),
        accuracy=candidate.overall.candidate["accuracy"] if candidate and not reason else None,
        price_of_certainty=bare.accuracy - choice.tried[-1].accuracy if is_priced else None,
        candidate=candidate,
        alternatives=(*_untrained(fitted, require, cut), *curve, bare, *choice.tried),
        attempts=(Attempt(data=case.table.digest, settings=settings, delta=own.delta, certified=not reason),),
        leaks=fitted.leaks,
        rows=people.rows,
        warnings=(),
        tested_rule=Rule(fitted.base, choice.weights),
    )
    warnings = [*people.warnings, *cautions.about_model(result), *fitted.warnings, *notes]
    warnings += about_repeats(case, people.rows.read if people.rows else len(people))
    warnings += [*approximations(people, "the guarantee"), *about_fractions(require.values())]
    warnings += uncovered(fitted.whole, held_out.covered)
    return replace(result, warnings=tuple(warnings)).after(own.attempts)


def _required(case: AuditCase, own: Training) -> dict[str, float]:
    if not (require := own.require or case.criteria.require):
        raise InputError(
            "No BPS is required.", f"Give {option('require')}, such as an FPR BPS of 80 (fpr=80)."
        )
    if "base_rate" in require:
        raise InputError("No model can change the base rate.", "Require another metric.")
    return with_good_outcome(dict(sorted(require.items())), case.criteria.adverse)


def _choose(fitted: Fitted, require: Mapping[str, float], delta: float, progress: Progress) -> _Choice:
    head = fitted.head
    *others, chosen = choose(head, require, delta, progress)
    tried = [
        alternatives.of_rule(
            "Aimed with a different margin, not chosen", "passed over", head, one.weights, require
        )
        for one in others
    ]
    tried.append(
        alternatives.of_rule("The candidate that was tested", "chosen", head, chosen.weights, require)
    )
    if fitted.held_out.absent:
        return _Choice(chosen.weights, tried, None)
    scores = fitted.base.scores(fitted.held_out_values, np.array([head.ordinary, chosen.weights]))
    ordinary, candidate = map(fitted.held_out.count, scores > 0)
    return _Choice(chosen.weights, tried, (ordinary, candidate))


def _in_use(part: Part, cut: float | None) -> Tallies | None:
    """The counts of the audited model, if there is one."""
    decisions = [*part.people.decisions.values(), *(score >= cut for score in part.people.scores.values())]
    return part.count(decisions[0]) if decisions else None


def _untrained(fitted: Fitted, require: Mapping[str, float], cut: float | None) -> list[Alternative]:
    """The models that have no BPS in their loss."""
    part, head = fitted.training, fitted.head
    in_use = _in_use(part, cut)
    return [
        *([alternatives.measured("The current model", "in use", part, in_use, require)] if in_use else []),
        alternatives.of_rule("The ordinary model", "ordinary", head, head.ordinary, require),
        *(
            alternatives.measured(f"Without {name}", "dropped", part, counts, require)
            for name, counts in fitted.dropped.items()
        ),
    ]


def _in_words(
    case: AuditCase,
    own: Training,
    require: Mapping[str, float],
    features: tuple[str, ...],
    by: tuple[str, ...],
) -> str:
    """Describes every setting that can change the test's outcome. Equal text means the same attempt."""
    others = case.roles.model_dump(exclude_defaults=True, exclude={"group", "prediction", "score", "stratum"})
    others |= {name: value for name in ("min_size", "min_share") if (value := getattr(case.criteria, name))}
    return "; ".join(
        [
            f"{required(require)} by {group_name(by)}",
            f"{MODELS[own.model].title} on {', '.join(features)}",
            f"δ {own.delta:g}",
            f"seed {own.seed}",
            *(
                f"{name} {', '.join(value) if isinstance(value, tuple) else value}"
                for name, value in others.items()
            ),
        ]
    )
