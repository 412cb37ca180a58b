"""An audit's findings in plain words."""

from collections import Counter
from collections.abc import Sequence

from fairness_core.audit.assessing import Audit
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import AuditResult
from fairness_core.audit.parity import Key, Parity, Verdict
from fairness_core.figures.labels import VERDICTS, against, by_name, confidence, in_prose
from fairness_core.prose import joined
from fairness_core.report.document import Finding, Tone

_GRAVITY: tuple[Verdict, ...] = ("below", "inconclusive", "meets", "undefined")
TONES: dict[str, Tone] = {"below": "bad", "meets": "good", "inconclusive": "unsure", "undefined": "neutral"}


def group_names(by: Sequence[str], keys: Sequence[Key]) -> str:
    return joined([in_prose(by, key) for key in keys])


def judged(audit: Audit) -> dict[str, Parity]:
    """The metrics that describe the model. The base rate describes the data."""
    return {metric: parity for metric, parity in audit.parity.items() if metric != "base_rate"}


def clearest(audit: Audit) -> str:
    """Of the metrics with the gravest verdict, the one whose interval is lowest; a plain rate if possible."""
    parities = judged(audit)

    def gravity(name: str) -> tuple[int, bool, float, float]:
        parity, is_derived = parities[name], name in ("treatment_equality", "balanced_error_rate")
        return _GRAVITY.index(parity.verdict), is_derived, (parity.high or 0) - parity.target, parity.bps or 0

    return min(parities, key=gravity)


def finding(audit: Audit, alpha: float, metric: str | None = None) -> Finding:
    """The verdicts in sum, then one metric in full: by default the clearest gap."""
    parities, by = judged(audit), by_name(audit.by)
    tally = Counter(parity.verdict for parity in parities.values())
    targets = {parity.target for parity in parities.values()}
    target = f"the target of {targets.pop():g}" if len(targets) == 1 else "the target"
    verdict = next(verdict for verdict in _GRAVITY if tally[verdict])
    if verdict == "undefined":
        headline = f"By {by}, parity is undefined."
    elif len(parities) == 1:
        headline = (
            f"By {by}, parity of selection rates "
            + {
                "below": f"is below {target}.",
                "meets": f"meets {target}.",
                "inconclusive": f"may be above or below {target}.",
            }[verdict]
        )
    else:
        count = tally[verdict]
        some, one = f"{count} of {len(parities)} metrics", count == 1
        headline = {
            "below": f"By {by}, {some} {'is' if one else 'are'} below {target}.",
            "meets": f"By {by}, {some} {'meets' if one else 'meet'} {target}.",
            "inconclusive": f"By {by}, no metric is shown to be below {target}, but {count} "
            f"{'is' if one else 'are'} inconclusive.",
        }[verdict]
    return Finding(headline, explanation(audit, metric or clearest(audit), alpha), TONES[verdict])


def explanation(audit: Audit, name: str, alpha: float) -> str:
    metric, parity = METRICS[name], audit.parity[name]
    if parity.bps is None or parity.low is None or parity.high is None:
        return f"The BPS of the {metric.name} is undefined, because {parity.reason}."

    def side(key: Key | None) -> str:
        group = audit.group(key)
        value, size = group.metrics[name].value, people(group.n, audit.unit)
        return f"{value:{metric.spec}} for {in_prose(audit.by, group.key)} ({size})"

    bps, low, high = (against(value, parity.target) for value in (parity.bps, parity.low, parity.high))
    return (
        f"The {metric.name} is {side(parity.highest)} and {side(parity.lowest)}: a Bias Parity Score "
        "(BPS) of "
        f"{bps}, between {low} and {high} with {confidence(alpha)} confidence. {_verdict(parity, audit)}"
    )


def people(count: int, unit: str = "people") -> str:
    return f"1 {unit.replace('people', 'person').removesuffix('s')}" if count == 1 else f"{count:,} {unit}"


def _verdict(parity: Parity, audit: Audit) -> str:
    if parity.verdict != "inconclusive":
        met_but_differs = parity.verdict == "meets" and parity.differs
        standing = "is below" if parity.verdict == "below" else "meets"
        return f"That {standing} the target{', though the groups do differ' if met_but_differs else ''}."
    if parity.more_rows:
        more = f"{parity.more_rows:,} more {audit.unit}"
        return f"That is inconclusive: about {more} at the same rates would settle it."
    missing = f" ({group_names(audit.by, parity.missing)})" if parity.missing else ""
    return f"That is inconclusive: {parity.reason}{missing}."


def gate(result: AuditResult) -> Finding:
    """Whether every required BPS is shown to be met, for every attribute and the intersection."""
    failures = [
        f"{METRICS[metric].in_text} by {by_name(audit.by)} ({VERDICTS[audit.parity[metric].verdict].lower()})"
        for audit in result.audits
        for metric in result.required
        if audit.parity[metric].verdict != "meets"
    ]
    required = joined([f"{METRICS[m].in_text} BPS of {bps:g}" for m, bps in result.required.items()], 13)
    if failures:
        return Finding(
            f"The required {required} is not shown to be met.", f"It fails on {joined(failures)}.", "bad"
        )
    return Finding(f"The required {required} is met.", tone="good")


def reading(result: AuditResult) -> str:
    """What counts as positive, and how many rows and people there are."""
    meanings = [f"{column} is {' or '.join(values)}" for column, values in result.positive.items() if values]
    if result.threshold is not None:
        meanings.insert(0, f"{result.model} is {result.threshold:.10g} or more")
    rows = result.rows
    positive = f"Positive: {'; '.join(meanings)}. " if meanings else ""
    return (
        f"{positive}Of {rows.read:,} rows read, {rows.used:,} are used "
        f"({people(result.overall.n, result.audits[0].unit)}) and "
        f"{rows.read - rows.used:,} left out."
    )
