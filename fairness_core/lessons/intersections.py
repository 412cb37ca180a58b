"""The four-fifths rule by sex, by race, and by both together."""

from dataclasses import replace

from fairness_core.audit.impact import present as selection
from fairness_core.audit.impact.compute import AdverseImpact, Impact
from fairness_core.audit.labels import group_name, impact_ratio
from fairness_core.base.prose import counted, joined
from fairness_core.lessons.scene import Scene
from fairness_core.render.blocks import Finding


def scene(shown: AdverseImpact, with_every_group: AdverseImpact) -> Scene:
    """`shown` may leave out small groups. `with_every_group` is the same comparison with none left out."""
    compared = [group for group in shown.groups if group.compared]
    flagged = [group for group in compared if group.under_four_fifths]
    lowest = min(compared, key=lambda group: group.rate)
    finding = Finding(
        f"By {joined(shown.by)}, the four-fifths rule flags {len(flagged) or 'none'} of the {len(compared)} "
        "groups that it compares.",
        f"The lowest impact ratio is {impact_ratio(lowest.impact_ratio or 0)}, for the group "
        f"{_named([lowest])}.",
        "unsure" if flagged else "neutral",
    )
    left_out = {group.key for group in shown.groups if not group.compared}
    hidden = [group for group in with_every_group.groups if group.key in left_out and group.under_four_fifths]
    sentences = []
    if flagged:
        is_clear = any(group.significant for group in flagged)
        sentences.append(
            f"The flag rests on {sum(group.n for group in flagged):,} people, and the gap is "
            + (
                "statistically significant."
                if is_clear
                else "not statistically significant, so it may be chance."
            )
        )
    if left_out:
        sentences.append(f"This view leaves out {counted(len(left_out), 'small group')}, as the law allows.")
    if hidden:
        sentences.append(f"That hides the flag on the group {_named(hidden)}.")
    if len(shown.by) > 1:
        sentences.append("Small groups are the easiest to overlook and the hardest to measure.")
    else:
        sentences.append(
            f"Each bar here is an average over many kinds of people. A pass by {shown.by[0]} alone can hide "
            "a gap in an intersection (one sex and one race together)."
        )
    note = "An impact ratio is a group's selection rate divided by the highest rate. Under 0.8 is flagged."
    return Scene(finding, " ".join(sentences), replace(selection.chart(shown)[0], note=note))


def _named(groups: list[Impact]) -> str:
    return joined(f"“{group_name(group.key)}”" for group in groups)
