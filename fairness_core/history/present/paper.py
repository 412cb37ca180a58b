"""The BPS paper's tables and figures, from its published figures."""

from functools import partial

import pandas as pd

from fairness_core.audit.comparison.choice import Choice
from fairness_core.audit.metrics import METRICS
from fairness_core.base.prose import joined
from fairness_core.history.present import figures
from fairness_core.history.present.choice import finding
from fairness_core.history.published import FIGURES, TABLES, Published
from fairness_core.render.blocks import Chart, Sheet

CREDIT = (
    "These figures were published by Jain, Huber, Elmasri and Fegaras, Technologies 8(4):68, 2020. They "
    "cover about 442,000 arrest cycles of US prisoners released in 1994. They compare Caucasian and African "
    "American people. The paper gives no confidence intervals, so small differences between windows may be "
    "chance."
)
_UNIT = "Past arrest cycles seen"
_COLUMNS = {
    "history_cycles": "Past cycles",
    "overall": ("All races", ".3f"),
    "caucasian": ("Caucasian", ".3f"),
    "african_american": ("African American", ".3f"),
    "bps": ("BPS", ".3f"),
}
_NOTES = {
    "selection_rate": "The paper's “positive predictive rate” is the share predicted positive, not PPV.",
    "tnr": "The paper misprints the 0.583 for all races at 0 cycles. It is corrected here.",
    "fnr": "The paper misprints 0.056 as 0.56, which is corrected here. The 0.059 for all races at 0 "
    "cycles is shown as printed, although it is lower than both groups' rates. Table 6 implies 0.065.",
}


def overview(choice: Choice) -> Chart:
    title, headline = "BPS against the length of history, as published", finding(choice, "cycle").headline
    alt = f"Each metric's published BPS against the number of past cycles. {headline}"
    return Chart(title, lambda: figures.bps_by_window(choice, _UNIT), alt)


def figure(published: Published, number: int) -> list[Chart]:
    """Returns a chart for each set of metrics in the paper's figure."""
    charts = []
    for group, metrics in FIGURES[number].items():
        names = joined([METRICS[metric].in_text for metric in metrics])
        worked_out = joined([METRICS[metric].in_text for metric in metrics if metric not in TABLES])
        curves = {metric: published.scores(metric) for metric in metrics}
        note = (
            f"The paper plots {worked_out} but prints no table of the values. The dashed lines are derived "
            "from Tables 2, 3 and 6, and are not the paper's own points. The bands allow for the tables' "
            "rounding."
        )
        alt = f"The BPS of {names} against the number of past cycles."
        draw = partial(figures.published_curves, published.windows, curves, _UNIT)
        charts.append(Chart(f"Figure {number}, {group.lower()}: {names}", draw, alt, note))
    return charts


def table(published: Published, number: int) -> Sheet:
    if number > len(TABLES):
        return _earlier_work(published)
    metric = TABLES[number - 1]
    title, frame = f"Table {number}: {METRICS[metric].title}", published.tables[metric].reset_index()
    note = f"Each rate is a mean over ten random splits. {_NOTES.get(metric, '')}".strip()
    return Sheet.picked(title, frame, _COLUMNS, note)


def _earlier_work(published: Published) -> Sheet:
    rows: dict[str, dict[str, str]] = {}
    for work, metric, value, model, bps in published.rivals.itertuples(index=False):
        aside = f" ({model})" if pd.notna(model) else f" (BPS {bps:.1f})" if pd.notna(bps) else ""
        rows.setdefault(work, {"Work": work})[METRICS[metric].short] = f"{value:.1%}{aside}"
    note = (
        "Each of Ozkan's figures is the best of several models. The earlier works test only on the 1994 "
        "releases, and Zeng and others predict rearrest, so the rows are not directly comparable. Always "
        "predicting reconviction would be right for about 84% of this paper's records."
    )
    frame = pd.DataFrame(rows.values()).fillna("not reported")
    return Sheet("Table 7: Comparison with earlier work", frame, note=note)
