"""The Local Law 144 tables."""

import pandas as pd

from fairness_core.audit.impact.local_law_144 import SMALL_PER_CENT, LawTable
from fairness_core.audit.labels import group_name
from fairness_core.base.prose import joined
from fairness_core.render.blocks import Sheet
from fairness_core.render.labels import exactly


def law_subject(table: LawTable) -> str:
    return f"Tier {table.tier}" if table.basis == "tier" else f"{table.basis.capitalize()} rates"


def law_sheet(table: LawTable) -> Sheet:
    count, rate = {
        "selection": ("Good outcome" if table.adverse else "Selected", "Selection rate"),
        "scoring": ("Below median" if table.adverse else "Above median", "Scoring rate"),
        "tier": ("In tier", "Rate"),
    }[table.basis]
    frame = pd.DataFrame(
        [
            (group_name(c.key), c.n, c.selected, c.rate, "left out" if c.excluded else c.ratio)
            for c in table.categories
        ],
        columns=["Category", table.unit.capitalize(), count, rate, "Impact ratio"],
    )
    title = f"Local Law 144: {law_subject(table)} by {group_name(table.by)}"
    return Sheet(title, frame, {rate: ".1%", "Impact ratio": ".3f"}, " ".join(_notes(table)))


def _notes(table: LawTable) -> list[str]:
    notes = [f"{table.unit.capitalize()} of unknown category, who are in no row: {table.unknown:,}."]
    if table.median is not None:
        notes.append(f"The whole sample's median score is {exactly(table.median)}.")
    if table.adverse:
        who = "scored below the median" if table.basis == "scoring" else "avoided it"
        notes.append(f"A positive decision is the bad outcome, so the table counts those who {who}.")
    if table.weighted:
        notes.append("The rule counts individuals, so survey weights are not used here.")
    if table.unit != "people":
        notes.append("The rule counts individuals, but here each of a person's records is counted.")
    excluded = [category for category in table.categories if category.excluded]
    if excluded:
        notes.append("Ratios are to the highest rate among the categories that the auditor has not left out.")
    elif any(category.small for category in table.categories):
        notes.append(
            f"Ratios are to the highest rate of all. The rule allows categories under {SMALL_PER_CENT}% "
            "to be left out, and none is."
        )
    if too_large := [group_name(category.key) for category in excluded if not category.small]:
        notes.append(
            f"The rule does not allow leaving out {joined(too_large)}: only those under {SMALL_PER_CENT}%."
        )
    return notes
