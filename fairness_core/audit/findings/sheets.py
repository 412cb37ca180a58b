"""An audit's tables."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from fairness_core.audit.findings import worst
from fairness_core.audit.labels import VERDICTS, group_name, the_group, the_groups
from fairness_core.audit.metrics import GOOD_OUTCOME, JUDGED_METRICS, METRICS, short_names
from fairness_core.audit.parity import Parity
from fairness_core.audit.rates import Audit, Group, Rate
from fairness_core.base.prose import joined
from fairness_core.render.blocks import UNDEFINED, Sheet, shown
from fairness_core.render.labels import confidence
from fairness_core.tables import RowAccount
from fairness_core.tables.join import JoinAccount

_CELLS = {cell: cell.upper() for cell in ("tp", "fp", "fn", "tn")}
_CELLS |= {"selected": "Selected", "not_selected": "Not selected"}
_METRICS_IN_A_TABLE = 4
CELLS_IN_WORDS = "TP and FP count true and false positives. TN and FN count true and false negatives."


def parity_sheet(audit: Audit, alpha: float, metrics: Iterable[str] = ()) -> Sheet:
    """Returns the parity table for `metrics`, which are keys of `audit.judged`.

    By default it has all metrics.
    """
    judged = audit.judged
    parities = {name: judged[name] for name in metrics} or judged
    rows = [
        {
            "Metric": JUDGED_METRICS[name].short,
            **bps_cells(parity),
            "Target": (parity.target, "g"),
            "Verdict": VERDICTS[parity.verdict],
            "More needed": (parity.more_rows or "", ","),
            "Lowest": group_name(parity.lowest) if parity.lowest else UNDEFINED,
            "Highest": group_name(parity.highest) if parity.highest else UNDEFINED,
            "Gap": (parity.difference, ".3f"),
            "Differ": parity.differs,
        }
        for name, parity in parities.items()
    ]
    notes = [
        f"“Low” and “High” give the {confidence(alpha)} confidence interval of the BPS, allowing for all "
        "pairs of groups. “Gap” is the highest value minus the lowest. “Differ” says whether the data show "
        "any difference between the groups."
    ]
    if is_unsettled := any(parity.more_rows for parity in parities.values()):
        notes += [
            f"“More needed” is roughly how many more {audit.unit}, at the same rates, would give a verdict."
        ]
    if "fpr" in parities:
        odds, dfpr, dfnr = (shown(gap) for gap in (audit.equalised_odds_gap, audit.dfpr, audit.dfnr))
        notes.append(
            f"The FPR gap (DFPR) is {dfpr}, the FNR gap (DFNR) is {dfnr}, and the larger (the "
            f"equalised-odds gap) is {odds}."
        )
    if not metrics and (key := short_names(parities)):
        notes.append(f"The short names are {key}.")
    if GOOD_OUTCOME in parities:
        notes.append("The selection rate and the favourable-outcome rate count as one metric.")
    notes += ["No target counts as met, because everyone gets the same decision."] * audit.constant
    for name, parity in parities.items():
        metric = JUDGED_METRICS[name]
        if parity.verdict == "undefined":
            notes.append(f"{metric.short} BPS is undefined: {parity.reason}.")
        elif parity.missing:
            notes.append(f"{metric.short} is undefined for {the_groups(audit.by, parity.missing, 3)}.")
        elif parity.reason and not audit.constant:
            notes.append(f"For {metric.in_text}, {parity.reason}.")
    rest = {JUDGED_METRICS[name].short: p.without_small for name, p in parities.items()}
    if scores := ", ".join(f"{metric} {score.bps:.1f}" for metric, score in rest.items() if score):
        notes.append(
            f"Some BPS values depend on a very small group. Without very small groups, they are: {scores}."
        )
    sheet = Sheet.of(f"Parity by {group_name(audit.by)}", rows, " ".join(notes))
    return sheet if is_unsettled else sheet.without("More needed")


def bps_cells(parity: Parity) -> dict[str, tuple[float | None, str]]:
    return {"BPS": (parity.bps, ".1f"), "Low": (parity.low, ".1f"), "High": (parity.high, ".1f")}


def counts_sheet(audit: Audit) -> Sheet:
    return with_cells_explained(worst.table(partial(_counts, audit), audit.groups, worst.of_audit(audit)))


def with_cells_explained(sheet: Sheet) -> Sheet:
    return replace(sheet, note=f"{CELLS_IN_WORDS} {sheet.note}") if "TP" in sheet.frame else sheet


def _counts(audit: Audit, groups: Sequence[Group], metrics: Sequence[str] = ()) -> Sheet:
    """Returns each group's size and counts, followed by its rates on any `metrics`."""
    cells = [cell for cell in _CELLS if groups and cell in groups[0].counts]
    rows = [(_label(group), group.n, *(group.counts[cell] for cell in cells)) for group in groups]
    headers = ["Group", audit.unit.capitalize(), *(_CELLS[cell] for cell in cells)]
    columns = {header: [row[place] for row in rows] for place, header in enumerate(headers)}
    columns |= {JUDGED_METRICS[name].short: [value_of(group, name) for group in groups] for name in metrics}
    frame = pd.DataFrame(columns)
    is_weighted = any(isinstance(value, float) for row in rows for value in row)
    notes = [f"{audit.unit.capitalize()} of unknown group: {audit.unknown:,}."]
    notes += ["Counts are weighted."] * is_weighted
    largest = max((max(group.counts.values()) for group in groups), default=1)
    formats = {_CELLS[cell]: ",.1f" if 1 <= largest < 1e15 else ".4g" for cell in cells if is_weighted}
    return Sheet(f"Counts by {group_name(audit.by)}", frame, formats, " ".join([*notes, *_small(groups)]))


def groups_sheet(audit: Audit, alpha: float) -> Sheet:
    """Returns a table with a row for each group: its size, its counts and its main metrics."""
    names = worst.main_metrics(audit)

    def build(groups: Sequence[Group]) -> Sheet:
        counts = _counts(audit, groups, names)
        formats = {JUDGED_METRICS[name].short: JUDGED_METRICS[name].spec for name in names}
        notes = [counts.note, *_why_undefined(groups, [name for name in names if name in METRICS])]
        title = f"Each group by {group_name(audit.by)}"
        return Sheet(title, counts.frame, {**counts.formats, **formats}, " ".join(notes))

    return worst.table(build, audit.groups, worst.of_audit(audit))


def other_rates_sheet(audit: Audit) -> Sheet:
    """Returns a table with a row for each group, and the metrics that `groups_sheet` leaves out."""
    names = [name for name in audit.parity if name not in worst.main_metrics(audit)]

    def build(groups: Sequence[Group]) -> Sheet:
        rows = (
            {"Group": _label(group)}
            | {METRICS[name].short: (group.metrics[name].value, METRICS[name].spec) for name in names}
            for group in groups
        )
        note = " ".join([*_small(groups), *_why_undefined(groups, names)])
        return Sheet.of(f"The other rates by {group_name(audit.by)}", rows, note)

    return worst.table(build, audit.groups, worst.of_audit(audit))


def rates_sheet(audit: Audit, alpha: float, metrics: Sequence[str] = ()) -> Sheet:
    """Returns a table with a row for each group and metric."""
    names = metrics or list(audit.parity)
    columns = ["Metric", "Group", audit.unit.capitalize(), "Value", "Low", "High", "Ratio", "Difference"]
    reference = (
        the_group(audit.by, audit.reference) if audit.reference else "the highest group on each metric"
    )
    notes = [
        f"“Low” and “High” give each value's own {confidence(alpha)} confidence interval. “Ratio” and "
        f"“Difference” compare the value with {reference}."
    ]
    title = f"{METRICS[names[0]].title if len(names) == 1 else 'Every metric'} by {group_name(audit.by)}"

    def build(groups: Sequence[Group]) -> Sheet:
        labels = list(map(_label, groups))
        rows = [
            (METRICS[name].short, label, group.n, r.value, r.low, r.high, *_to_reference(group, r))
            for name in names
            for group, label in zip(groups, labels, strict=True)
            for r in [group.metrics[name]]
        ]
        note = " ".join([*notes, *_small(groups), *_why_undefined(groups, names)])
        return Sheet(title, pd.DataFrame(rows, columns=columns), dict.fromkeys(columns[3:], ".3f"), note)

    return worst.table(build, audit.groups, worst.of_audit(audit, metrics))


def printed_rates_sheets(audit: Audit, alpha: float) -> list[Sheet]:
    """Returns every group's rates, split into tables that are narrow enough to print."""

    def build(some: Sequence[str], groups: Sequence[Group]) -> Sheet:
        headers = [METRICS[name].short for name in some]
        rows = [(_label(group), *(_with_interval(group, name) for name in some)) for group in groups]
        frame = pd.DataFrame(rows, columns=["Group", *headers])
        title = f"{joined(headers)} by {group_name(audit.by)}, with {confidence(alpha)} intervals"
        return Sheet(title, frame, note=" ".join(_why_undefined(groups, some)))

    names, groups = list(audit.parity), worst.of_audit(audit)
    count = -(-len(names) // _METRICS_IN_A_TABLE)
    parts = [names[part * len(names) // count : (part + 1) * len(names) // count] for part in range(count)]
    return [worst.table(partial(build, some), audit.groups, groups) for some in parts]


def account_sheets(result: Any) -> list[Sheet]:
    """Returns the row summary, and the join summary if any, for a result that has `rows` and `join`."""
    return [rows_sheet(result.rows), *([_join_sheet(result.join)] if result.join else [])]


def rows_sheet(rows: RowAccount) -> Sheet:
    lines = [("Read", rows.read), ("Used", rows.used)]
    lines += [(f"Left out: {reason}", count) for reason, count in rows.left_out.items()]
    return Sheet("Row summary", pd.DataFrame(lines, columns=["Rows", "Number"]))


def _join_sheet(join: JoinAccount) -> Sheet:
    lines = [
        ("Rows matched in the second file", join.matched),
        ("Rows with no match, counted as unknown", join.unmatched),
        ("Rows whose ID has conflicting values (those values are counted as unknown)", join.conflicting),
        ("IDs repeated in the main file", join.repeated_in_main),
        ("IDs repeated in the second file", join.repeated_in_second),
        ("IDs that are only in the second file", join.unused_in_second),
    ]
    return Sheet("Join summary", pd.DataFrame(lines, columns=["What", "Number"]))


def value_of(group: Group, name: str) -> float | None:
    """Returns a group's value of any metric in `JUDGED_METRICS`."""
    if name == GOOD_OUTCOME:
        return 1 - (group.metrics["selection_rate"].value or 0)
    return group.metrics[name].value


def _label(group: Group) -> str:
    return group_name(group.key) + ("" if group.compared else " †")


def _small(groups: Sequence[Group]) -> list[str]:
    is_any = not all(group.compared for group in groups)
    return (
        ["† This group is under the minimum size, so the ratios and the BPS leave it out."] if is_any else []
    )


def _why_undefined(groups: Sequence[Group], names: Sequence[str]) -> list[str]:
    return [
        f"{METRICS[name].short} is undefined where {METRICS[name].undefined_when}."
        for name in names
        if any(group.metrics[name].value is None for group in groups)
    ]


def _to_reference(group: Group, rate: Rate) -> tuple[float | str | None, float | str | None]:
    return (rate.ratio, rate.difference) if group.compared else ("left out", "left out")


def _with_interval(group: Group, name: str) -> str:
    rate, spec = group.metrics[name], METRICS[name].spec
    if rate.value is None:
        return UNDEFINED
    return f"{rate.value:{spec}} ({shown(rate.low, spec).rstrip('%')}–{shown(rate.high, spec).rstrip('%')})"
