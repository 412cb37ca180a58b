"""The audit of several classes as findings, charts and tables."""

from dataclasses import replace

import pandas as pd

from fairness_core.audit.averages import Estimate, parity_row
from fairness_core.audit.classes import charts, words
from fairness_core.audit.classes.compute import ClassAudit
from fairness_core.audit.findings.words import clearest
from fairness_core.audit.findings.worst import MOST_IN_A_TABLE
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.outcomes import rows_used
from fairness_core.base.prose import joined
from fairness_core.render.blocks import Block, Heading, Paragraph, Sheet
from fairness_core.render.labels import confidence
from fairness_core.result import Glance, glance


def present(result: ClassAudit) -> list[Block]:
    """Returns the blocks of every grouping. The worst comes first, without a heading."""
    blocks: list[Block] = []
    for place in words.worst_groupings_first(result):
        blocks += [Heading(f"Classes by {group_name(result.audits[place].by)}", 3)] * bool(blocks)
        blocks += one_grouping(result, place)
    return [*blocks, Paragraph(rows_used(result.rows))]


def one_grouping(result: ClassAudit, place: int) -> list[Block]:
    """Returns one grouping's blocks. The worse finding comes first, with its charts and tables."""
    blocks: list[Block] = [
        words.about_classes(result, place),
        charts.classes_chart(result, place),
        _classes_sheet(result, place),
    ]
    if result.label and not result.sets:
        blocks += [charts.matrices_chart(result, place), _matrices_sheet(result, place)]
    else:
        blocks.append(charts.shares_chart(result, place))
    blocks.append(_rates_sheet(result, place))
    if not result.severity:
        return blocks
    severity: list[Block] = [*words.about_severity(result, place), *_severity_sheets(result, place)]
    return blocks + severity if words.findings(result, place)[0] == blocks[0] else severity + blocks


def _classes_sheet(result: ClassAudit, place: int) -> Sheet:
    rows = [
        {"Class": name} | parity_row(METRICS[metric].short, audit.parity[metric], audit.by, result.alpha)
        for name, audit in words.worst_first(result, place)
        for metric in [clearest(audit)]
    ]
    leading = result.classes[0].audits[place].leading
    note = " ".join(f"“{METRICS[name].short}” is {words.meaning(name, 'X')}." for name in leading)
    note = (
        "Each class is compared with all the other classes together. Its row shows the metric with its "
        f"clearest gap. For a class X: {note}"
    )
    return Sheet.of(f"Bias Parity Scores of the classes by {group_name(result.audits[place].by)}", rows, note)


def _rates_sheet(result: ClassAudit, place: int) -> Sheet:
    rows = [
        {"Class": name, "Group": group_name(group.key), audit.unit.capitalize(): group.n}
        | {METRICS[one].short: (group.metrics[one].value, METRICS[one].spec) for one in audit.leading}
        for name, audit in words.worst_first(result, place)
        for group in audit.groups
    ]
    return Sheet.of(f"Each class's rates by {group_name(result.audits[place].by)}", rows).head(
        MOST_IN_A_TABLE
    )


def _matrices_sheet(result: ClassAudit, place: int) -> Sheet:
    audit = result.audits[place]
    rows = [
        {"Group": group_name(group.key), "True class": true}
        | {f"Given {name}": count for name, count in zip(result.names, counts, strict=True)}
        for group in audit.groups
        for true, counts in zip(result.names, group.matrix or (), strict=True)
    ]
    return Sheet.of(f"Counts of true and given classes by {group_name(audit.by)}", rows).head(MOST_IN_A_TABLE)


def _severity_sheets(result: ClassAudit, place: int) -> list[Sheet]:
    def with_span(found: Estimate) -> str:
        span = "interval not given" if found.low is None else f"{found.low:,.3g} to {found.high:,.3g}"
        return f"{found.value:,.3g} ({span})"

    audit, by = result.audits[place], group_name(result.audits[place].by)
    means = [
        {"Group": group_name(group.key)}
        | {words.SEVERITIES[kind]: with_span(found) for kind, found in group.severity.items()}
        for group in audit.groups
    ]
    scores = [
        parity_row(words.SEVERITIES[kind], one, audit.by, result.alpha)
        for kind, one in audit.severity.items()
    ]
    weights = joined((f"{name} {weight:g}" for name, weight in result.severity.items()), len(result.names))
    note = (
        "A person's severity is the sum over the classes that they are given, wrongly given or wrongly not "
        f"given. The severities are: {weights}."
    )
    title = f"Mean severity per person by {by}, with {confidence(result.alpha)} intervals"
    return [
        Sheet.of(title, means, note).head(MOST_IN_A_TABLE),
        Sheet.of(f"Bias Parity Scores of severity by {by}", scores),
    ]


@glance.register
def _(result: ClassAudit) -> Glance:
    places = words.worst_groupings_first(result)
    first, *rest = (one for place in places for one in words.findings(result, place))
    rows = [
        {"class": one.name, "by": group_name(audit.by), "group": group_name(group.key), "n": group.n}
        | {name: rate.value for name, rate in group.metrics.items()}
        for one in result.classes
        for audit in one.audits
        for group in audit.groups
    ]
    briefly = [first, *(replace(one, detail="") for one in rest[:5])]
    sheet = replace(_classes_sheet(result, places[0]), note="")
    return Glance(briefly, sheet, charts.classes_chart(result, places[0]), pd.DataFrame(rows))
