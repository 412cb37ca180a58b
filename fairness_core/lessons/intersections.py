"""The four-fifths rule by sex, by race, and by both together."""

from fairness_core.audit.impact.compute import AdverseImpact, Impact
from fairness_core.audit.labels import group_name, impact_ratio
from fairness_core.base.prose import counted, joined, quoted
from fairness_core.lessons.scene import HEIGHT, Scene
from fairness_core.render import theme
from fairness_core.render.blocks import Chart, Finding
from fairness_core.render.labels import tick
from fairness_core.render.traces import bars, guide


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
            f"The flag is based on {sum(group.n for group in flagged):,} people, and the gap is "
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
    note = (
        "An impact ratio is a group's selection rate divided by the highest rate. n is the number of "
        "applicants."
    )
    chart = Chart(f"Impact ratios by {joined(shown.by)}", lambda: _figure(shown), finding.headline, note)
    return Scene(finding, " ".join(sentences), chart)


def _figure(impact: AdverseImpact) -> theme.Figure:
    """Draws a row for each value of the last group column, so that all the intersections fit one screen."""
    rows = list(dict.fromkeys(group.key[-1] for group in impact.groups))
    traces = []
    for first in dict.fromkeys(group.key[:-1] for group in impact.groups):
        groups = [group for group in impact.groups if group.key[:-1] == first]
        ratios = [group.impact_ratio or 0 for group in groups]
        colours = [theme.RED if group.under_four_fifths else theme.BLUE for group in groups]
        places = ["inside" if group.compared else "outside" for group in groups]
        look: dict = {"text": list(map(_label, groups)), "textposition": places, "insidetextanchor": "start"}
        look |= {"insidetextfont": {"color": "#FFFFFF"}, "constraintext": "none", "hoverinfo": "text"}
        traces.append(bars(ratios, [rows.index(group.key[-1]) for group in groups], colours) | look)
    traces.append(guide([0.8, 0.8], [-0.5, len(rows) - 0.5], "0.8", width=2))
    across = theme.axis(range=[0, 1.02], tickvals=[0, 0.4, 0.8, 1])
    down = theme.rows_axis([tick(name, 20) for name in rows])
    layout = {"showlegend": False, "bargap": 0.12, "margin": {"l": 8, "r": 8, "t": 8, "b": 8}}
    return theme.figure(traces, height=HEIGHT + 30, xaxis=across, yaxis=down, **layout)


def _label(group: Impact) -> str:
    ratio = "left out" if group.impact_ratio is None else impact_ratio(group.impact_ratio)
    return " ".join([*group.key[:-1], f"{ratio}{' flagged' * bool(group.under_four_fifths)}, n={group.n:,}"])


def _named(groups: list[Impact]) -> str:
    return quoted(group_name(group.key) for group in groups)
