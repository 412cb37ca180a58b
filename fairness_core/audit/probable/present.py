"""Presents the whole audit in a terminal or a notebook."""

import pandas as pd

from fairness_core.audit.findings.words import reading
from fairness_core.audit.labels import group_name
from fairness_core.audit.probable import charts, sheets, words
from fairness_core.audit.probable.result import BY, ProbableResult
from fairness_core.base.errors import Message, option
from fairness_core.render.blocks import Block, Bullets, Heading, Paragraph
from fairness_core.result import Glance, glance


def present(result: ProbableResult) -> list[Block]:
    metrics = words.shown_metrics(result.audit)
    rest = f"To see every metric, group and interval, give {option('report', 'FILE.xlsx')} or --json."
    return [
        Paragraph(reading(result)),
        *words.gate(result),
        words.finding(result),
        sheets.parity_sheet(result, metrics),
        *(sheets.rates_sheet(result, [name]) for name in rated_metrics(result)),
        *(sheets.impact_sheets(result) if "selection_rate" in metrics or result.selection else ()),
        *(sheets.row_sheets(result) if result.rows.left_out or result.join else ()),
        *how_to_read(result),
        Paragraph(Message(rest)),
    ]


def rated_metrics(result: ProbableResult) -> list[str]:
    """Returns the metrics whose rates are shown for each group: the main ones, or else a few usual ones."""
    usual = ("selection_rate", "fpr", "fnr", words.clearest(result.audit))
    return [name for name in words.shown_metrics(result.audit) if result.audit.leading or name in usual]


def how_to_read(result: ProbableResult, level: int = 2) -> list[Block]:
    return [
        Heading("Why there are two estimates", level),
        Bullets(words.TWO_ESTIMATES),
        Heading("What the span assumes", level),
        Bullets(words.assumptions(result)),
    ]


@glance.register
def _(result: ProbableResult) -> Glance:
    audit, rows = result.audit, []
    for group in audit.groups:
        row: dict[str, object] = {"by": BY, "group": group_name(group.key), "n": group.n}
        row["compared"] = group.compared
        for name in audit.parity:
            rate = audit.rate(group, name)
            figures = {"low": rate.low, "high": rate.high}
            figures |= {"weighting": rate.weighting.value, "regression": rate.regression.value}
            row |= {f"{name}_{part}": float("nan") if one is None else one for part, one in figures.items()}
        rows.append(row)
    return Glance(
        [*words.gate(result), words.finding(result)],
        sheets.rates_sheet(result, [words.clearest(audit)]),
        charts.parity_chart(result, words.shown_metrics(audit)),
        pd.DataFrame(rows),
    )
