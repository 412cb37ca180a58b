"""Blocks as one HTML file that needs no network and prints well."""

from collections.abc import Sequence

import jinja2
from plotly.offline import get_plotlyjs

from fairness_core import __version__
from fairness_core.report.document import Block, Chart

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("fairness_core.report"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def to_html(title: str, blocks: Sequence[Block], *, subtitle: str = "") -> str:
    has_charts = any(isinstance(block, Chart) for block in blocks)
    return _templates.get_template("report.html").render(
        title=title,
        subtitle=subtitle,
        blocks=[(type(block).__name__, block) for block in blocks],
        plotly=get_plotlyjs() if has_charts else "",
        version=__version__,
    )
