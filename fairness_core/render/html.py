"""Blocks as one HTML file that needs no network and prints well."""

from collections.abc import Sequence

import jinja2

from fairness_core import __version__
from fairness_core.render.blocks import Block, Chart

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader("fairness_core.render"),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)


def to_html(title: str, blocks: Sequence[Block], *, subtitle: str = "") -> str:
    from plotly.offline import get_plotlyjs

    has_charts = any(isinstance(block, Chart) for block in blocks)
    return _templates.get_template("report.html").render(
        title=title,
        subtitle=subtitle,
        blocks=_by_kind(blocks),
        plotly=get_plotlyjs() if has_charts else "",
        version=__version__,
    )


def to_summary(paper: object) -> str:
    """A document to publish, with no script. Its template names the attributes that it needs."""
    return _templates.get_template("summary.html").render(paper=paper, version=__version__)


def to_fragment(blocks: Sequence[Block]) -> str:
    """Findings, tables and bullets for a notebook, in its own colours and with no script."""
    return _templates.get_template("notebook.html").render(blocks=_by_kind(blocks))


def _by_kind(blocks: Sequence[Block]) -> list[tuple[str, Block]]:
    return [(type(block).__name__, block) for block in blocks]
