"""A certificate's finding."""

from collections.abc import Callable, Sequence
from itertools import compress

from fairness_core.audit.certificate.cautions import asked_share, is_large_shift, why_useless
from fairness_core.audit.certificate.result import Candidate, Certificate, GroupCost, OtherGap
from fairness_core.audit.findings.words import flags, required
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.scores.present import USUAL_RATES
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Finding
from fairness_core.render.labels import confidence, exactly

_NOTICEABLE = 0.0005
_DEARER = 0.05


def finding(result: Certificate) -> Finding:
    asked, candidate = (
        f"the required {required(result.required)} by {group_name(result.by)}",
        result.candidate,
    )
    if result.thresholds is None or candidate is None:
        if result.approve and result.approve_within:
            asked += f" while approving {asked_share(result.approve, result.approve_within)}"
        return Finding(
            f"No Solution Found: no threshold could be certified to meet {asked}.",
            result.reason or "",
            "unsure",
        )
    one_cut = f"A threshold of {exactly(candidate.others)} meets"
    subject = "Separate thresholds for each group meet" if result.per_group else one_cut
    claim = f"{subject} {asked}, with {'about ' * result.approximate}{confidence(result.delta)} confidence"
    if left_out := sum(not group.covered for group in candidate.groups):
        claim += f", leaving out {counted(left_out, 'group')} under the minimum size"
    detail, (share, is_drawback) = _detail(result, candidate), _share(result, candidate)
    if candidate.useless:
        why = (
            f"Always predicting the most common label is right for {candidate.constant_accuracy:.1%} of "
            "people."
        )
        why = why_useless(result.approve) if result.cost or result.approve else why
        return Finding(f"{claim}, but the decisions are useless. {share}".strip(), f"{why} {detail}", "bad")
    said = [f"{claim}.", share]
    if dearer := _dearer(result, candidate):
        said.append(f"{'Also,' if is_drawback else 'But'} {dearer}.")
        is_drawback = True
    if candidate.flags:
        flagged = flags(result.by, candidate.flags, None)
        said.append(f"{'Also,' if is_drawback else 'But'} the four-fifths rule flags {flagged}.")
    said.append(not_covered(candidate.other_gaps))
    is_doubtful = is_drawback or candidate.flags or candidate.other_gaps
    return Finding(" ".join(filter(None, said)), detail, "unsure" if is_doubtful else "good")


def not_covered(gaps: Sequence[OtherGap]) -> str:
    each = [f"the {JUDGED_METRICS[gap.metric].name} (estimated BPS {gap.bps:.1f})" for gap in gaps]
    return f"The test does not cover the gap in {joined(each, word='or')}." if gaps else ""


def in_brief(result: Certificate, candidate: Candidate) -> str:
    """Returns a short list of a certified threshold's drawbacks, or empty text if it has none."""
    faults = {
        "it is useless": candidate.useless,
        f"{candidate.approved.after:.0%} get the favourable outcome": _share(result, candidate)[1],
        "errors cost more": _dearer(result, candidate),
        "the four-fifths rule flags it": candidate.flags,
        "an error rate still differs between groups": candidate.other_gaps,
    }
    return joined([fault for fault, found in faults.items() if found])


def compared_with(result: Certificate, candidate: Candidate) -> str:
    if result.in_use is None:
        return f"the most accurate threshold ({candidate.most_accurate:.6g})"
    return f"the threshold in use ({exactly(result.in_use)})"


def money(cost: float | None) -> str:
    return f"{cost or 0:,.0f}" if (cost or 0) >= 100 else f"{cost or 0:.3g}"


def _share(result: Certificate, candidate: Candidate) -> tuple[str, bool]:
    """Returns the headline's sentence about the share approved, and whether it is a warning."""
    approved, has_in_use = candidate.approved, result.in_use is not None
    is_extreme = not USUAL_RATES[0] <= (approved.after or 0) <= USUAL_RATES[1]
    is_drawback = not result.approve and (is_extreme or (has_in_use and is_large_shift(candidate)))
    if not (is_drawback or has_in_use or result.approve or result.cost):
        return "", False
    verb = "give{} the favourable outcome to" if result.adverse else "approve{}"
    subject = f"they {verb.format('')}" if result.per_group else f"it {verb.format('s')}"
    subject = f"But {subject}" if is_drawback and not candidate.useless else subject.capitalize()
    said = f"{subject} {approved.after:.1%} of people"
    if result.approve:
        said += f" (you asked for {100 * result.approve:.4g}%)"
    if has_in_use:
        said += f", compared with {approved.before:.1%} at {compared_with(result, candidate)}"
    return f"{said}.", is_drawback


def _dearer(result: Certificate, candidate: Candidate) -> str:
    """Returns a clause for the headline if errors cost clearly more than at the threshold in use."""
    cost = candidate.cost
    if result.in_use is None or not (cost and cost.before and cost.by) or cost.by < _DEARER * cost.before:
        return ""
    return f"errors cost {cost.by / cost.before:.0%} more than at the threshold in use"


def _detail(result: Certificate, candidate: Candidate) -> str:
    said = []
    if result.per_group:
        cuts = [f"{exactly(g.threshold)} for “{group_name(g.key)}”" for g in candidate.groups if g.covered]
        said.append(f"The thresholds are {joined(cuts)}.")
    if not USUAL_RATES[0] <= (rate := candidate.selection_rate.after or 0) <= USUAL_RATES[1]:
        said.append(f"Nearly everyone gets the same decision: {rate:.1%} are positive.")
    before = candidate.most_accurate if result.in_use is None else result.in_use
    if all(group.threshold == before for group in candidate.groups):
        same = "the most accurate threshold" if result.in_use is None else "the threshold in use"
        said.append(f"This is also {same} ({candidate.accuracy.after:.1%} accurate), so no accuracy is lost.")
        return " ".join([*said, who_gains_and_loses(candidate.groups)])
    accuracy, change = candidate.accuracy, 100 * (candidate.accuracy.by or 0)
    said.append(
        "These figures are for the half of the people held out for the test. Accuracy is "
        f"{accuracy.after:.1%}, compared with {accuracy.before:.1%} at {compared_with(result, candidate)}: "
        f"{'a loss' if change <= 0 else 'a gain'} of {abs(change):.1f} points."
    )
    if cost := candidate.cost:
        said.append(f"Errors cost {money(cost.after)} per person, compared with {money(cost.before)} before.")
    if result.in_use is not None:
        said += [
            f"The {JUDGED_METRICS[test.metric].in_text} BPS goes from {test.before:.1f} to {test.bps:.1f}."
            for test in candidate.requirements[:2]
            if test.before is not None
        ]
    return " ".join([*said, who_gains_and_loses(candidate.groups)])


def moved(group: GroupCost, direction: int) -> list[str]:
    """Returns what a group gets more of (direction 1) or less of (direction -1)."""
    changes = (direction * (change.by or 0) >= _NOTICEABLE for change in (group.accuracy, group.approved))
    return list(compress(("accuracy", "favourable outcomes"), changes))


def who_gains_and_loses(groups: tuple[GroupCost, ...]) -> str:
    def say(start: str, affected: Callable[[GroupCost], bool]) -> list[str]:
        names = [f"“{group_name(group.key)}”" for group in groups if affected(group)]
        some = f"the group{'s' * (len(names) > 1)} {joined(names)}"
        return [f"{start} for {'every group' if len(names) == len(groups) else some}."] * bool(names)

    losses = [
        *say("Accuracy falls", lambda group: "accuracy" in moved(group, -1)),
        *say("Favourable outcomes fall", lambda group: "favourable outcomes" in moved(group, -1)),
        *say("Errors cost more", lambda group: bool(group.cost and (group.cost.by or 0) > 0)),
    ]
    gains = say("Favourable outcomes rise", lambda group: "favourable outcomes" in moved(group, 1))
    return " ".join([*(losses or ["No group loses."]), *gains])
