"""Charts of an amount by group."""

from collections.abc import Mapping, Sequence

from fairness_core.audit.amounts import words
from fairness_core.audit.amounts.result import AmountAudit, Gap, GroupAmounts, Grouping
from fairness_core.audit.findings.charts import MOST_GROUPS
from fairness_core.audit.labels import group_name, in_prose
from fairness_core.render import theme
from fairness_core.render.blocks import Chart
from fairness_core.render.labels import confidence, short, tick
from fairness_core.render.theme import Figure, axis, figure, literal, rows_axis
from fairness_core.render.traces import Trace, hints, line, points, rule, shade, whiskers

_LOOKS = ((theme.GREY, "circle"), (theme.BLUE, "diamond"))


def gaps_chart(result: AmountAudit, audit: Grouping) -> Chart:
    groups, cut = _some([one for one in audit.groups if one.key != audit.reference] or audit.groups, audit)
    kinds = {"Raw gap": [group.gap for group in groups]}
    if result.controls:
        kinds["Adjusted gap"] = [group.adjusted for group in groups if group.adjusted]
    reference = in_prose(audit.by, audit.reference)
    return Chart(
        f"Gap in the mean {words.subject(result)} from “{reference}”, with {confidence(result.alpha)} "
        "intervals",
        lambda: _gaps(result, groups, kinds, f"Lower or higher than {short(reference, 40)}"),
        "A dot and an interval for each group's gap. The table of gaps has the same numbers.",
        f"{_notes(result, [gap for gaps in kinds.values() for gap in gaps])}{cut}".strip(),
    )


def errors_chart(result: AmountAudit, audit: Grouping) -> Chart:
    groups, cut = _some([one for one in audit.groups if one.key != audit.reference] or audit.groups, audit)
    gaps, reference = [one.errors.gap for one in groups if one.errors], in_prose(audit.by, audit.reference)
    return Chart(
        f"Gap in the mean error from “{reference}”, with {confidence(result.alpha)} intervals",
        lambda: _gaps(result, groups, {"Gap": gaps}, f"Lower or higher than {short(reference, 40)}"),
        "A dot and an interval for each group's gap. The table of errors has the same numbers.",
        f"An error is {result.amount} minus {result.actual}. {_notes(result, gaps)}{cut}".strip(),
    )


def spread_chart(result: AmountAudit, audit: Grouping) -> Chart:
    groups, cut = _some(audit.groups, audit)

    def draw() -> Figure:
        traces = []
        for row, group in enumerate(groups):
            colour, (lowest, lower, median, upper, highest) = (
                theme.colour(group.place),
                group.quantiles.values(),
            )
            said = [f"{name}: {words.figure(result, value)}" for name, value in group.quantiles.items()]
            hint = hints("<br>".join([literal(group_name(group.key)), *said]))
            traces += [
                line([lowest, highest], [row, row], colour, width=2) | hint,
                line([lower, upper], [row, row], colour, width=12) | hint,
                points([median], [row], "#FFFFFF", 9, rim={"color": colour, "width": 2}) | hint,
            ]
        return _rows(traces, groups, short(words.subject(result), 60), 26, showlegend=False)

    return Chart(
        f"The spread of {words.subject(result)} by {group_name(audit.by)}",
        draw,
        "A bar for each group's range of amounts. The table of quantiles has the same numbers.",
        "The dot is the median. The thick bar covers the middle half of the people, and the thin line "
        f"covers the middle 80%.{cut}",
    )


def _gaps(
    result: AmountAudit, groups: Sequence[GroupAmounts], kinds: Mapping[str, Sequence[Gap]], title: str
) -> Figure:
    traces = []
    for place, (name, gaps) in enumerate(kinds.items()):
        colour, symbol = _LOOKS[place - len(kinds)]
        rows = {row + 0.36 * (place - (len(kinds) - 1) / 2): gap for row, gap in enumerate(gaps)}
        own = [gap for gap in gaps if gap.value is not None]
        symbols = [symbol + "-open" * (gap.verdict == "undefined") for gap in own]
        heights = [row for row, gap in rows.items() if gap.value is not None]
        dots = points([gap.value for gap in own], heights, colour, 11, symbols, name=name)
        ends = [(g.value,) * 3 if g.low is None else (g.value, g.low, g.high) for g in own]
        said = [words.with_span(result, gap, "+") for gap in own]
        traces.append(dots | {"error_x": whiskers(ends, colour)} | hints(said))
    shapes = [shade("x", -result.max_gap, result.max_gap, theme.GREEN, 0.12)] if result.max_gap else []
    shapes.append(rule("x", 0, theme.GREY))
    return _rows(traces, groups, title, 14 + 14 * len(kinds), showlegend=len(kinds) > 1, shapes=shapes)


def _rows(
    traces: list[Trace], groups: Sequence[GroupAmounts], title: str, pitch: int, **layout: object
) -> Figure:
    labels = [tick(group_name(group.key), 26) for group in groups]
    pitch = max(pitch, 16 * max(1 + label.count("<br>") for label in labels))
    height = 100 + max(len(groups), 2) * pitch
    return figure(
        traces, height=height, xaxis=axis(title), yaxis=rows_axis(labels, ticklabelstandoff=8), **layout
    )


def _notes(result: AmountAudit, gaps: Sequence[Gap]) -> str:
    open_ = "An open dot has no verdict. " * any(gap.verdict == "undefined" for gap in gaps)
    return (open_ + "The shaded band is the acceptable gap." * bool(result.max_gap)).strip()


def _some(groups: Sequence[GroupAmounts], audit: Grouping) -> tuple[Sequence[GroupAmounts], str]:
    """Returns as many groups as fit in a chart, with a note if some are left out."""
    if len(groups) <= MOST_GROUPS:
        return groups, ""
    named = {audit.reference, *([words.widest(audit.others).key] if audit.others else [])}
    ranked = sorted(groups, key=lambda g: (g.key not in named, not (g.adjusted or g.gap).differs, -g.n))
    keys = {group.key for group in ranked[:MOST_GROUPS]}
    note = (
        f" {MOST_GROUPS} of {len(groups):,} groups are drawn: those with a significant gap first, then the "
        "largest."
    )
    return [group for group in groups if group.key in keys], note
