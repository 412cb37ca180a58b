"""The findings about an alarm and about changes in the mix of people."""

from collections.abc import Iterator

from fairness_core.audit.labels import group_name, quoted_group
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.monitoring.mix import Shift
from fairness_core.audit.monitoring.result import Alarm, Monitoring, Point, Watch
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Finding
from fairness_core.render.labels import against, confidence

METHOD = (
    "The evidence is a running measure of how strongly the data contradict the target (a test martingale). "
    "It starts at 1, and tends to grow only while the BPS is below the target. The limit on false alarms "
    "holds however the rates drift and however often you look. It requires that people's outcomes are "
    "independent, and that you chose the groups, metrics, targets, periods and α before you saw the "
    "results. Each confidence interval is for one period alone, so among many periods some will be wrong by "
    "chance."
)


def subject(watch: Watch | Alarm) -> str:
    return f"{JUDGED_METRICS[watch.metric].in_text} by {group_name(watch.by)}"


def amount(evidence: float, level: float) -> str:
    if evidence > max(1e6, level):
        return f"over {max(1e6, level):,.0f}"
    return f"{evidence:,.0f}" if evidence > max(level + 1, 100) else against(evidence, level)


def finding(result: Monitoring, shown: Watch | None = None) -> Finding:
    """Returns the finding on all the watches, with the latest BPS of the watch that the charts show."""
    latest = _latest(result, shown or result.worst_watch)
    if result.alarm:
        return _alarm(result, result.alarm, latest)
    watch, unit = result.worst_watch, result.unit
    if not watch.counted:
        low = list(_latest_below(result))
        return Finding(
            f"Nothing could be tested yet, so there is no alarm{f', but {low[0]}' if low else ''}.",
            f"The alarm needs a complete {unit} with two groups to compare, a target above 0, and true "
            "labels for any metric that uses them.",
            "unsure",
        )
    tested = [period.name for period in result.periods if period.evidence is not None]
    doubts = list(_doubts(result))
    headline = f"Monitoring raised no alarm in {counted(len(tested), unit)}, up to {tested[-1]}"
    detail = (
        f"The evidence that the BPS has been below its target is strongest for {subject(watch)}. It is now "
        f"{amount(watch.evidence, result.alarm_level)}, and an alarm is raised at "
        f"{result.alarm_level:,.4g}. {latest}Having no alarm does not prove that the target "
        "is met."
    )
    return Finding(
        f"{headline}{f', but {doubts[0]}' if doubts else ''}.", detail, "unsure" if doubts else "neutral"
    )


def _doubts(result: Monitoring) -> Iterator[str]:
    if untested := [subject(watch) for watch in result.watches if not watch.counted]:
        yield f"{joined(untested, 2)} could not be tested"
    yield from _latest_below(result)
    if (watch := result.worst_watch).evidence ** 2 >= result.alarm_level:
        yield f"the evidence for an alarm is building up for {subject(watch)}"


def _latest_below(result: Monitoring) -> Iterator[str]:
    for watch in result.watches:
        if (point := _last(watch)) and point.verdict == "below":
            yield f"the BPS in {point.period} alone is below the target for {subject(watch)}"


def _alarm(result: Monitoring, alarm: Alarm, latest: str) -> Finding:
    metric, unit = JUDGED_METRICS[alarm.metric], result.unit
    low, high = (quoted_group(alarm.by, key) for key in (alarm.lowest, alarm.highest))
    when = f"In that {unit}" if alarm.since == alarm.period else f"From about {alarm.since} until then,"
    others = [
        f"{subject(watch)} in {watch.alarm.period}"
        for watch in result.watches
        if watch.alarm and watch.alarm is not alarm
    ]
    detail = (
        f"{when} the {metric.name} was {alarm.lowest_rate:.1%} for the group {low} and "
        f"{alarm.highest_rate:.1%} for {high}. {latest}If the target had been "
        f"met in every {unit}, the chance of ever getting an alarm would be at most "
        f"{100 * result.alpha:.10g}%." + f" There is also an alarm for {joined(others, 3)}." * bool(others)
    )
    headline = (
        f"An alarm was raised in {alarm.period}: by {group_name(alarm.by)}, the BPS of the {metric.name} "
        f"has been below the target of {alarm.target:g}."
    )
    return Finding(headline, detail, "bad")


def _last(watch: Watch) -> Point | None:
    return next((point for point in reversed(watch.points) if point.bps is not None), None)


def _latest(result: Monitoring, watch: Watch) -> str:
    if (point := _last(watch)) is None:
        return ""
    bps, low, high = (against(value or 0, watch.target) for value in (point.bps, point.low, point.high))
    which = f" of the {subject(watch)}" * (len(result.watches) > 1)
    is_partial = point.period == result.periods[-1].name and not result.periods[-1].complete
    return (
        f"The latest Bias Parity Score (BPS){which}, for {point.period}{' so far' * is_partial}, is {bps} "
        f"({low} to {high} with {confidence(result.alpha)} confidence). "
    )


def mix(result: Monitoring) -> list[Finding]:
    if changed := [shift for shift in result.mix if shift.changed]:
        columns = joined(group_name(shift.by) for shift in changed)
        caveat = "A change in group sizes alone cannot raise an alarm."
        return [
            Finding(f"The mix of people by {columns} changed.", " ".join([*map(_shift, changed), caveat]))
        ]
    columns = joined((group_name(shift.by) for shift in result.mix), word="or")
    detail = "Only the groups' shares are tested. The people within a group may still have changed."
    return [Finding(f"The data do not show a change in the mix of people by {columns}.", detail)] * bool(
        result.mix
    )


def _shift(shift: Shift) -> str:
    return (
        f"The group {quoted_group(shift.by, shift.group)} was {shift.before:.1%} of people before "
        f"{shift.period}, and {shift.after:.1%} from then on."
    )
