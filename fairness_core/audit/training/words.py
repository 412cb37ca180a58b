"""The findings about a trained model, in words."""

from collections.abc import Iterator

from fairness_core.audit.certificate.words import not_covered
from fairness_core.audit.findings.words import flags, required
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.outcomes import rows_left_out
from fairness_core.audit.training.cautions import BASELINES
from fairness_core.audit.training.result import GroupRates, Tested, TrainedModel
from fairness_core.audit.training.safety import NOTICEABLE, gain
from fairness_core.base.errors import listed
from fairness_core.base.prose import counted, joined, quoted
from fairness_core.learning.models import MODELS
from fairness_core.render.blocks import Finding, Paragraph
from fairness_core.render.labels import confidence


def finding(result: TrainedModel) -> Finding:
    asked, candidate = (
        f"the required {required(result.required)} by {group_name(result.by)}",
        result.candidate,
    )
    tries = attempts(result)
    if not result.certified or candidate is None:
        headline = f"No Solution Found: no trained model could be certified to meet {asked}."
        return Finding(headline, f"{result.reason} {tries}".strip(), "unsure")
    sure = f"{'about ' * result.approximate}{confidence(result.delta)} confidence"
    claim = f"A trained model meets {asked}, with {sure}"
    if tries:
        claim = f"A trained model, one of {len(result.attempts):,} attempts, passes the test for {asked}"
    if left_out := sum(not group.covered for group in candidate.groups):
        claim += f", leaving out {counted(left_out, 'group')} under the minimum size"
    detail = " ".join(filter(None, [tries, _accuracy(candidate), price(result), winners(result, candidate)]))
    if candidate.useless:
        constant = (
            f"Always predicting the most common label is right for {candidate.constant_accuracy:.1%} of "
            "people."
        )
        return Finding(f"{claim}, but it is useless.", f"{constant} {detail}", "bad")
    headline = f"{claim}."
    if drawbacks := list(_drawbacks(result, candidate)):
        headline += f" But {joined(drawbacks)}."
    if candidate.other_gaps:
        headline += f" {not_covered(candidate.other_gaps)}"
    return Finding(headline, detail, "unsure" if tries or drawbacks or candidate.other_gaps else "good")


def in_brief(result: TrainedModel, candidate: Tested) -> str:
    """Returns a short list of a certified model's drawbacks, or empty text if it has none."""
    faults = {
        "it is useless": candidate.useless,
        f"it is one of {len(result.attempts):,} attempts": len(result.attempts) > 1,
        "a feature may reveal the true label": result.leaks,
        "it makes a group worse off to reach parity": candidate.levelling_down,
        "the four-fifths rule flags it": candidate.flags,
        "an error rate still differs between groups": candidate.other_gaps,
    }
    return joined([fault for fault, found in faults.items() if found])


def _drawbacks(result: TrainedModel, candidate: Tested) -> Iterator[str]:
    if result.leaks:
        yield f"{listed(result.leaks, 2)} may reveal the true label"
    if levelled := [JUDGED_METRICS[one.metric].in_text for one in candidate.levelling_down]:
        yield f"its parity in {joined(levelled)} comes from making a group worse off"
    if candidate.flags:
        yield f"the four-fifths rule flags {flags(result.by, candidate.flags, None)}"


def attempts(result: TrainedModel) -> str:
    """Returns the warning about repeated attempts, or empty text for a first attempt."""
    if len(result.attempts) == 1:
        return ""
    risk = min(sum(one.delta for one in result.attempts), 1)
    return (
        f"{len(result.attempts):,} different settings have been tested on these data, so the "
        f"{confidence(result.delta)} confidence no longer holds. The risks add up to {100 * risk:.3g}%, or "
        "more if one result guided the next attempt. Confirm the model on new data."
    )


def _accuracy(candidate: Tested) -> str:
    rates = candidate.overall
    others = [f"{rates.in_use['accuracy']:.1%} for the current model"] if rates.in_use else []
    if not candidate.is_ordinary:
        others.append(f"{rates.ordinary['accuracy']:.1%} for an ordinary model that ignores fairness")
    against = f", compared with {joined(others)}" * bool(others)
    unchanged = "An ordinary model that ignores fairness needed no change. " * candidate.is_ordinary
    return f"{unchanged}On held-out people its accuracy is {rates.candidate['accuracy']:.1%}{against}."


def price(result: TrainedModel) -> str:
    if result.price_of_certainty is None:
        return ""
    if (points := 100 * result.price_of_certainty) < 0.05:
        return "The safety margin cost no accuracy on the training rows."
    return f"The safety margin cost {points:.1f} points of accuracy on the training rows."


def baseline(candidate: Tested) -> str:
    return BASELINES["in use" if candidate.overall.in_use else "ordinary"]


def change(group: GroupRates, metric: str, adverse: bool) -> float:
    """Returns the change from the baseline model, signed so that positive is better for the group."""
    return gain(metric, group.rates.before[metric], group.rates.candidate[metric], adverse)


def winners(result: TrainedModel, candidate: Tested) -> str:
    def who(metric: str, sign: int) -> str:
        moved = [g for g in candidate.groups if sign * change(g, metric, result.adverse) >= NOTICEABLE]
        names = quoted(group_name(group.key) for group in moved)
        return "every group" if len(moved) == len(candidate.groups) else names

    if candidate.is_ordinary and not candidate.overall.in_use:
        return ""
    clauses = []
    for metric, subject, s in (("selection_rate", "favourable outcomes", ""), ("accuracy", "accuracy", "s")):
        ways = (("rise", who(metric, 1)), ("fall", who(metric, -1)))
        if moves := [f"{verb}{s} for {groups}" for verb, groups in ways if groups]:
            clauses.append(f"{subject} {', and '.join(moves)}")
    return (
        f"Compared with {baseline(candidate)}, "
        f"{'; '.join(clauses) or 'no group gains or loses half a point'}."
    )


def method(result: TrainedModel) -> Paragraph:
    return Paragraph(
        f"The model is {MODELS[result.kind].title} on {listed(result.features, 30)}. People were split at "
        f"random (seed {result.seed}). The model was trained on {result.training_people:,} {result.unit}. "
        f"The other {result.held_out_people:,} were held out to test one candidate once, with exact "
        "binomial bounds on the ratio of every pair of groups. The candidate aims above the required BPS by "
        "a safety margin, so that it is likely to pass. The chance of certifying a model that truly misses "
        f"a requirement is at most δ = {result.delta:g}, for new people from the same population. This "
        "holds for one attempt, and not if you try seeds, features or requirements until one passes. Groups "
        "are used in training, but never to make a decision. The model may still rely on proxies (features "
        "that reveal the group), and some laws treat those like the group "
        f"itself.{rows_left_out(result.rows)}"
    )
