"""What a lesson shows for one setting of its controls, and the bar chart that most lessons use."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from fairness_core.render import theme
from fairness_core.render.blocks import Chart, Finding
from fairness_core.render.traces import bars

HEIGHT = 290


@dataclass(frozen=True)
class Scene:
    """The finding, the text under "What to notice" and the chart. All three come from one result."""

    finding: Finding
    notice: str
    chart: Chart


def upright_bars(
    labels: Sequence[str],
    series: Mapping[str, Sequence[float]],
    title: str,
    spec: str = ".0%",
    colours: Sequence[str] = theme.PALETTE,
) -> Callable[[], theme.Figure]:
    """Returns a function that draws a bar for each series at each label. An axis of shares runs to 100%."""
    upright = {"orientation": "v", "textfont": {"size": 14}, "hoverinfo": "skip"}
    traces = []
    for place, ((name, values), colour) in enumerate(zip(series.items(), colours, strict=False)):
        text = [format(value, spec) for value in values]
        traces.append(bars(labels, values, colour, hatched=place > 0, name=name, text=text) | upright)
    across = theme.axis(type="category", tickangle=0)
    up = theme.share_axis(title, range=[0, 1.1]) if spec.endswith("%") else theme.axis(title)
    return lambda: theme.figure(traces, height=HEIGHT, showlegend=len(series) > 1, xaxis=across, yaxis=up)
