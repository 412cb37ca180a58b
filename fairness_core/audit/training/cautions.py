"""Warnings about a trained model. They are in the result, so programs that read the JSON see them too."""

from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.training.result import LevellingDown, Tested, TrainedModel
from fairness_core.base.errors import listed
from fairness_core.base.prose import quoted

BASELINES = {"in use": "the current model", "ordinary": "the ordinary model"}


def about_model(result: TrainedModel) -> list[str]:
    if (candidate := result.candidate) is None:
        return []
    found = [useless(candidate)] * candidate.useless
    if result.certified:
        found += map(levelled_down, candidate.levelling_down)
        rates = {
            group_name(g.key): g.rates.candidate["selection_rate"] for g in candidate.groups if g.covered
        }
        if alike := [name for name, rate in rates.items() if rate in (0, 1)]:
            found.append(f"Every held-out person in {listed(alike)} gets the same decision.")
    return found


def useless(candidate: Tested) -> str:
    ordinary = candidate.overall.ordinary["accuracy"] or 0
    cause = (
        f"The ordinary model is right for {ordinary:.1%}, so the requirement is the cause."
        if ordinary > candidate.constant_accuracy + 0.02
        else "The ordinary model is not much better, so these features say little about the true label."
    )
    return (
        f"The model is useless. It is right for {candidate.overall.candidate['accuracy']:.1%} of people, "
        "which is not significantly better than always predicting the most common label "
        f"({candidate.constant_accuracy:.1%}). {cause}"
    )


def levelled_down(found: LevellingDown) -> str:
    return (
        "The model levels down: it narrows a gap by making a group worse off. Compared with "
        f"{BASELINES[found.against]}, the {JUDGED_METRICS[found.metric].in_text} gets worse for "
        f"{quoted(map(group_name, found.losers))}, while the worst-off group gains little or nothing."
    )
