"""An audit's charts with their captions, and the whole of it for a terminal."""

from fairness_core.audit.assessing import Audit
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import AuditResult
from fairness_core.figures import audit as figures
from fairness_core.figures.labels import by_name, confidence
from fairness_core.report.audit import selection, sheets, words
from fairness_core.report.audit.local_law_144 import law_sheet
from fairness_core.report.document import Block, Chart, Heading, Paragraph


def parity_chart(audit: Audit, alpha: float) -> Chart:
    return Chart(
        f"BPS by {by_name(audit.by)}: the lowest group's rate as a share of the highest, with "
        f"{confidence(alpha)} intervals",
        figures.parity_chart(audit),
        "Each metric's Bias Parity Score and interval against the target. "
        f"{words.finding(audit, alpha).headline}",
        "The base rate describes the data, not the model, and is not counted in the finding."
        * (len(audit.parity) > 1)
        + " The selection rate and the good-outcome rate count as one metric, by the worse verdict."
        * (audit.good_outcome is not None),
    )


def rates_chart(audit: Audit, metric: str, alpha: float) -> Chart:
    note = (
        f"{METRICS[metric].meaning.capitalize()}. Each bar is that group's own {confidence(alpha)} interval."
    )
    if not all(group.compared for group in audit.groups):
        note += " An open circle is under the minimum size."
    title = f"{METRICS[metric].title} in each group"
    note += _cut_short(audit, figures.MOST_GROUPS)
    return Chart(title, figures.rates_chart(audit, metric), words.explanation(audit, metric, alpha), note)


def matrices_chart(audit: Audit) -> Chart:
    return Chart(
        f"Confusion matrices by {by_name(audit.by)}",
        figures.matrices_chart(audit),
        "Each group's true and false positives and negatives. The table of counts has the same numbers.",
        "T is true, F false, P positive and N negative. Darker is a larger share of its row."
        + _cut_short(audit, figures.MOST_MATRICES),
    )


def in_full(result: AuditResult) -> list[Block]:
    blocks: list[Block] = [Paragraph(words.reading(result))]
    blocks += [words.gate(result)] if result.required else []
    if result.rows.left_out or result.join:
        blocks += sheets.account_sheets(result)
    for audit in result.audits:
        blocks += [Heading(f"By {by_name(audit.by)}"), words.finding(audit, result.alpha)]
        blocks += [sheets.parity_sheet(audit, result.alpha), sheets.counts_sheet(audit)]
        blocks += sheets.printed_rates_sheets(audit, result.alpha)
    if result.selection:
        blocks += [Heading("Selection"), *selection.section(result.selection, result.alpha, charts=False)]
        blocks += map(law_sheet, result.selection.local_law_144)
    return blocks


def _cut_short(audit: Audit, most: int) -> str:
    return f" The {most} largest of {len(audit.groups):,} groups; the tables have all." * (
        len(audit.groups) > most
    )
