"""Checks what is asked against the experiment, and turns names into indexes."""

from dataclasses import dataclass

import numpy as np

from fairness_core.bandit.experiment import Experiment
from fairness_core.bandit.log import About
from fairness_core.bandit.safe.options import Safety
from fairness_core.bandit.ship.options import Shipping
from fairness_core.base.errors import InputError, listed, option, option_name
from fairness_core.tables.values.spelling import bare


@dataclass(frozen=True, eq=False)
class Asked:
    """The baseline's arm, any named policy, and each outcome's margin as a share of its range."""

    baseline: int | None
    policy: np.ndarray | None
    margins: np.ndarray


def beyond_the_log(experiment: Experiment, shipping: Shipping) -> list[str]:
    """Returns the options in use that go beyond one reward, one group column and the logged mix."""
    used = {
        "baseline": shipping.baseline is not None,
        "policy": shipping.policy,
        "max_loss": shipping.max_loss,
        "guardrail": experiment.guardrails,
        "group": experiment.more_groups,
        "person": experiment.person is not None,
        "feature": experiment.features,
    }
    return [name for name, is_used in used.items() if is_used]


def resolve(experiment: Experiment, shipping: Shipping, safety: Safety) -> Asked:
    about = experiment.about
    baseline = (
        None if shipping.baseline is None else about.find_arm(option_name("baseline"), shipping.baseline)
    )
    policy = about.chances(option_name("policy"), shipping.policy) if shipping.policy else None
    _refuse_what_cannot_be_tested(experiment, shipping, safety, baseline)
    return Asked(baseline, policy, _margins(about, shipping, safety))


def _margins(about: About, shipping: Shipping, safety: Safety) -> np.ndarray:
    columns, margins = (
        [outcome.column for outcome in about.results],
        np.full(len(about.results), safety.margin),
    )
    for name, loss in shipping.max_loss.items():
        places = [n for same in (str, bare) for n, column in enumerate(columns) if same(column) == same(name)]
        if not places:
            problem = (
                f"{option_name('max_loss')} names {listed([name])}, which is not the reward or a guardrail."
            )
            raise InputError(problem, f"Choose from {listed(columns)}.")
        if loss > (span := about.results[places[0]].span):
            problem = f"A loss of {loss:g} is more than the whole range of {listed([name])}."
            raise InputError(problem, f"Allow at most {span:g}.")
        margins[places[0]] = loss / span
    return margins


def _refuse_what_cannot_be_tested(
    experiment: Experiment, shipping: Shipping, safety: Safety, baseline: int | None
) -> None:
    about, learns_a_rule = experiment.about, bool(experiment.features) and not shipping.policy
    if safety.is_thesis:
        used = ", ".join(map(option_name, beyond_the_log(experiment, shipping)))
        raise InputError(
            "The thesis's algorithm needs one reward, one group column and the logged mix as its baseline.",
            f"Use the default algorithm, or change these options: {used}.",
        )
    if safety.per_group and experiment.more_groups:
        raise InputError(
            "A policy for each group needs exactly one group column, so that each person is in one group.",
            f"Remove {option('per_group')}, or make one column that names the intersections.",
        )
    if safety.per_group and learns_a_rule:
        raise InputError(
            "A rule that uses features is one policy for all groups.",
            f"Remove {option('per_group')}. To let the rule use the group, name that column as a feature.",
        )
    if baseline is not None and about.propensities == "varying" and about.min_propensity is None:
        raise InputError(
            "Propensities vary by row, so a comparison with one arm needs the lowest possible propensity.",
            f"Give {option('min_propensity')}.",
        )
    if learns_a_rule and experiment.log.common_baseline(baseline) is None:
        raise InputError(
            "A rule needs one baseline for everyone, but the logged mix of arms differs between people.",
            f"Choose an arm with {option('baseline')}.",
        )
