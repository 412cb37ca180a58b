"""The finding, charts and tables of the Over time step."""

import pandas as pd

from fairness_core.audit.labels import VERDICTS, group_name
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.monitoring import words
from fairness_core.audit.monitoring.charts import evidence_chart, parity_chart
from fairness_core.audit.monitoring.result import Monitoring, Watch
from fairness_core.audit.outcomes import rows_used
from fairness_core.render.blocks import Block, Chart, Paragraph, Sheet
from fairness_core.render.labels import confidence
from fairness_core.result import Glance, glance

_NUMBERS = ("bps", "low", "high", "evidence")


def present(result: Monitoring) -> list[Block]:
    watch = result.worst_watch
    return [words.finding(result), *charts(result, watch), *details(result, watch)]


def charts(result: Monitoring, watch: Watch) -> list[Chart]:
    has_scores = any(point.bps is not None for point in watch.points)
    return [
        *[parity_chart(result, watch)] * has_scores,
        *[evidence_chart(result, watch)] * bool(watch.counted),
    ]


def details(result: Monitoring, watch: Watch) -> list[Block]:
    return [*words.mix(result), _watches(result), _periods(result, watch), Paragraph(words.METHOD)]


def _watches(result: Monitoring) -> Sheet:
    rows = (
        {
            "By": group_name(watch.by),
            "Metric": JUDGED_METRICS[watch.metric].short,
            "Target": (watch.target, "g"),
            f"{result.unit.capitalize()}s tested": len(watch.counted),
            "Evidence now": words.amount(watch.evidence, result.alarm_level),
            "Alarm": watch.alarm.period if watch.alarm else "None",
        }
        for watch in result.watches
    )
    note = (
        f"An alarm is raised when the evidence reaches {result.alarm_level:,.4g}. That level is the number "
        f"of rows in this table ({len(result.watches)}) divided by the significance level α "
        f"({result.alpha:g})."
    )
    return Sheet.of("What is watched", rows, note)


def _periods(result: Monitoring, watch: Watch) -> Sheet:
    rows = (
        {
            result.unit.capitalize(): period.name,
            "People": period.n,
            "BPS": (point.bps, ".1f"),
            "Low": (point.low, ".1f"),
            "High": (point.high, ".1f"),
            "Verdict": VERDICTS[point.verdict],
            "Lowest": group_name(point.lowest) if point.lowest else "",
            "Highest": group_name(point.highest) if point.highest else "",
            "Evidence": "Not counted"
            if point.evidence is None
            else words.amount(point.evidence, result.alarm_level),
        }
        for period, point in zip(result.periods, watch.points, strict=True)
    )
    note = (
        f"“Low” and “High” give a {confidence(result.alpha)} confidence interval. “Verdict” is for that "
        f"{result.unit} alone, and does not raise an alarm. {rows_used(result.rows)}"
    )
    return Sheet.of(f"Each {result.unit}: {words.subject(watch)}", rows, note)


@glance.register
def _(result: Monitoring) -> Glance:
    frame = pd.DataFrame(
        {"period": period.name, "by": group_name(watch.by), "metric": watch.metric, "n": period.n}
        | {name: getattr(point, name) for name in ("verdict", *_NUMBERS)}
        | {name: (key := getattr(point, name)) and group_name(key) for name in ("lowest", "highest")}
        for watch in result.watches
        for period, point in zip(result.periods, watch.points, strict=True)
    ).astype(dict.fromkeys(_NUMBERS, float))
    chart = next(iter(charts(result, result.worst_watch)), None)
    return Glance([words.finding(result), *words.mix(result)], _watches(result), chart, frame)
