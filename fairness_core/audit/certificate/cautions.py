"""Warnings about a candidate threshold, whether or not it is certified."""

from collections.abc import Collection

from fairness_core.audit.certificate.aim import Aim
from fairness_core.audit.certificate.result import Candidate, key_name
from fairness_core.audit.counts import Tally
from fairness_core.audit.parity import Key
from fairness_core.base.errors import Message, listed, option
from fairness_core.base.prose import quoted
from fairness_core.render.labels import exactly

_LARGE_SHIFT = 0.1


def is_large_shift(candidate: Candidate) -> bool:
    """Whether the share approved moves by over ten points, or is halved or doubled."""
    less, more = sorted([candidate.approved.before or 0, candidate.approved.after or 0])
    return more - less > _LARGE_SHIFT or more > 2 * less


def asked_share(share: float, within: float) -> str:
    return f"{100 * share:.4g}% of people, give or take {100 * within:.4g} points"


def share_not_met(candidate: Candidate, aim: Aim, refusal: str | None, nearest: float | None) -> str:
    """Returns the reason for No Solution Found when a share to approve was requested."""
    approved = candidate.approved.after or 0
    said = [refusal] if refusal else []
    said.append(f"{'It' if refusal else 'The best candidate'} approves {approved:.1%} of held-out people")
    said[-1] += "." if aim.is_near(approved) else ", which is too far from the requested share."
    if nearest is not None and not aim.is_near(nearest):
        said.append(
            f"The nearest threshold that might pass approves about {nearest:.0%}. That threshold was not "
            "tested."
        )
    return " ".join(said)


def about_in_use(candidate: Candidate, in_use: float | None) -> list[str]:
    if in_use is None or candidate.selection_rate.before not in (0, 1):
        return []
    return [
        f"The threshold in use, {exactly(in_use)}, gives every held-out person the same decision. Check that "
        "it is on the scale of these scores."
    ]


def doubts(candidate: Candidate, aim: Aim, in_use: float | None) -> list[str]:
    """Returns the warnings about certified thresholds."""
    found: list[str] = []
    if in_use is not None and aim.share is None and is_large_shift(candidate):
        found.append(
            Message(
                f"The certified decisions approve {candidate.approved.after:.1%} of people, and the "
                f"threshold in use approves {candidate.approved.before:.1%}. To stay near today's share, "
                f"set {option('approve')}."
            )
        )
    if candidate.useless and (aim.cost or aim.share is not None):
        found.append(f"The certified decisions are useless. {why_useless(aim.share)}")
    elif candidate.useless:
        found.append(
            f"The certified decisions are right for {candidate.accuracy.after:.1%} of people. That is no "
            f"better than always predicting the most common label ({candidate.constant_accuracy:.1%}), so "
            "they meet the requirement but are useless."
        )
    if alike := [key_name(g.key) for g in candidate.groups if g.covered and g.selection_rate.after in (0, 1)]:
        found.append(f"Every held-out person in {listed(alike)} gets the same decision.")
    return found


def why_useless(share: float | None) -> str:
    """Returns why the decisions are useless, when the aim is a low cost or a `share` to approve."""
    if share is None:
        return "Giving everyone the same decision would cost no more."
    return "Approving the same number of people at random would do as well."


def uncovered(whole: Tally, covered: Collection[Key]) -> list[str]:
    notes = []
    if small := [key_name(key) for key in whole.keys if key not in covered]:
        notes.append(f"The certificate does not cover groups under the minimum size: {quoted(small)}.")
    if whole.unknown:
        notes.append(f"The certificate does not cover {whole.unknown:,} people whose group is unknown.")
    return notes
