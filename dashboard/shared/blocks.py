"""Shows the core's blocks on a page."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape

import plotly.graph_objects as go
import pyarrow as pa
import streamlit as st

from dashboard.shared.text import bulleted, literal
from dashboard.shared.visit import as_control
from dashboard.shared.waiting import Cancelled
from fairness_core.base.errors import InputError, spelled
from fairness_core.render.blocks import (
    Block,
    Bullets,
    Chart,
    Code,
    Finding,
    Heading,
    Paragraph,
    Sheet,
    respelled,
)
from fairness_core.render.spreadsheets import to_csv
from fairness_core.render.theme import Figure

MAX_ROWS_SHOWN = 2_000


def show(*blocks: Block, key: str = "") -> None:
    """`key` tells apart blocks that have the same title on one page."""
    for block in blocks:
        match block := respelled(block, as_control):
            case Heading():
                st.subheader(literal(block.text), anchor=False)
            case Paragraph():
                st.markdown(literal(block.text))
            case Bullets():
                st.markdown(bulleted(block.items))
            case Code():
                st.code(block.text, block.language, wrap_lines=True)
            case Finding():
                _finding(block)
            case Sheet():
                _sheet(block.head(MAX_ROWS_SHOWN), key)
            case Chart():
                _chart(block, key)


def side_by_side(*blocks: Block, key: str, widths: tuple[float, ...] = ()) -> None:
    """A column for each block, of equal widths unless they are given."""
    columns = st.columns(widths or len(blocks)) if blocks else []
    for place, (column, block) in enumerate(zip(columns, blocks, strict=True)):
        with column:
            show(block, key=f"{key}:{place}")


@contextmanager
def explained(*, stop: bool = True) -> Iterator[None]:
    """Shows bad input as a sentence, in place. Draw the controls that correct the input before this."""
    try:
        yield
    except InputError as error:
        explain(error)
        if stop:
            st.stop()
    except Cancelled:
        if stop:
            raise


def explain(error: InputError) -> None:
    st.error(f"**{worded(error.problem)}** {worded(error.cure)}")


def warn(*warnings: str) -> None:
    """Shows one warning, or several as a list. With none, it draws nothing."""
    texts = [spelled(warning, as_control) for warning in warnings]
    if texts:
        st.warning(bulleted(texts) if len(texts) > 1 else literal(texts[0]))


def worded(message: str) -> str:
    """Returns Markdown for a message from the core, with its options named as this page's controls."""
    return literal(spelled(message, as_control))


def file_name(title: str) -> str:
    return re.sub(r"\W+", "-", title.lower()).strip("-")[:60] or "evenhand"


def _finding(finding: Finding) -> None:
    detail = f"<p>{escape(finding.detail)}</p>" if finding.detail else ""
    headline = f"<strong>{escape(finding.headline)}</strong>"
    st.html(f'<div class="finding {finding.tone}" role="status">{headline}{detail}</div>')


def _sheet(sheet: Sheet, key: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        st.markdown(f"**{literal(sheet.title)}**")
        st.download_button(
            "Download CSV",
            lambda: to_csv(sheet.whole().frame),
            f"{file_name(sheet.title)}.csv",
            "text/csv",
            key=f"csv:{key}:{sheet.title}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
    text = sheet.text_columns()
    right = {
        name: st.column_config.TextColumn(alignment="right")
        for name, is_numeric in zip(text, sheet.numeric, strict=True)
        if is_numeric
    }
    height = "content" if len(sheet.frame) <= 16 else "auto"
    table = pa.table(text, pa.schema((name, pa.string()) for name in text))
    st.dataframe(table, hide_index=True, column_config=right, height=height, alt=sheet.title)  # type: ignore[call-overload]
    if note := sheet.footnote("The download"):
        st.caption(literal(note))


class _Ready(go.Figure):
    """Hands Streamlit a figure's JSON form. Given a dict, it would validate it and copy it several times."""

    def __init__(self, drawn: Figure) -> None:
        object.__setattr__(self, "_drawn", drawn)

    def to_dict(self) -> Figure:
        return self._drawn


def _chart(chart: Chart, key: str) -> None:
    config = {
        "displaylogo": False,
        "modeBarButtons": [["toImage", "resetScale2d"]],
        "toImageButtonOptions": {"filename": file_name(chart.title), "scale": 2},
    }
    with st.container(gap=None):
        st.markdown(f"**{literal(chart.title)}**")
        st.plotly_chart(_Ready(chart.drawn), key=f"chart:{key or chart.title}", alt=chart.alt, config=config)
        if chart.note:
            st.caption(literal(chart.note))
