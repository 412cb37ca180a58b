"""What every result does: it gives strict JSON, a table and a chart, and prints as its finding."""

import dataclasses
import math
from collections.abc import Mapping, Sequence
from functools import singledispatch
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import pandas as pd

from fairness_core.render.blocks import Block, Bullets, Chart, Finding, Sheet
from fairness_core.render.terminal import to_text
from fairness_core.render.theme import in_plotly, notice, titled

if TYPE_CHECKING:
    import plotly.graph_objects as go

RESULT_FORMAT = 1
_MOST_ROWS = 12
_MOST_WARNINGS = 3


class Glance(NamedTuple):
    """A result in brief: its findings, a narrow table and its main chart, if it has one.

    `frame` is the main table for programs, with the column names of the JSON and numbers as numbers.
    `more` is any paragraph or code that follows the findings.
    """

    findings: Sequence[Finding]
    sheet: Sheet
    chart: Chart | None
    frame: pd.DataFrame
    more: Sequence[Block] = ()


@singledispatch
def glance(result: Any) -> Glance:
    """Each result's `present` module registers one of these."""
    raise NotImplementedError(f"No glance is registered for {type(result).__name__}.")


class Result:
    """The base of the frozen dataclasses that the public functions return."""

    def __init_subclass__(cls) -> None:
        cls.__repr__ = Result.__repr__  # type: ignore[method-assign]  # or `dataclass` writes one

    def to_dict(self) -> dict[str, Any]:
        """Every field, as the command prints it under `--json`."""
        return {"format": RESULT_FORMAT, **plain_fields(self)}

    def to_frame(self) -> pd.DataFrame:
        """The main table, such as a row for each group."""
        return glance(self).frame

    def plot(self) -> "go.Figure":
        """The main chart, as a plotly figure. Where there is nothing to draw, it states the finding."""
        findings, _, chart, *_ = glance(self)
        return in_plotly(notice(findings[0].headline)) if chart is None else titled(chart.figure, chart.title)

    def __repr__(self) -> str:
        return to_text(self._in_brief())

    def _repr_html_(self) -> str:
        from fairness_core.render.html import to_fragment

        return to_fragment(self._in_brief())

    def _in_brief(self) -> list[Block]:
        findings, sheet, *_, more = glance(self)
        if (rows := len(sheet.frame)) > _MOST_ROWS:
            note = f"The first {_MOST_ROWS} of {rows:,} rows; to_frame() has all. {sheet.note}"
            sheet = dataclasses.replace(sheet, frame=sheet.frame.head(_MOST_ROWS), note=note)
        warnings = [f"Warning: {warning}" for warning in getattr(self, "warnings", ())]
        if len(warnings) > _MOST_WARNINGS + 1:
            warnings[_MOST_WARNINGS:] = [f"{len(warnings) - _MOST_WARNINGS:,} more are in .warnings."]
        return [*findings, *more, *[sheet] * bool(rows), *[Bullets(tuple(warnings))] * bool(warnings)]


def plain(value: Any) -> Any:
    """Converts a value to dicts, lists, strings and numbers only. NaN and infinities become None.

    A nested object with a `to_dict` is converted by that method. A dataclass field with `repr=False` is left
    out.
    """
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, str):
        return str(value)  # a `Message` becomes its text
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return plain_fields(value) if dataclasses.is_dataclass(value) else value


def plain_fields(instance: Any) -> dict[str, Any]:
    return {f.name: plain(getattr(instance, f.name)) for f in dataclasses.fields(instance) if f.repr}
