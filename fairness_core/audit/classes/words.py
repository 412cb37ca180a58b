"""The findings about several classes, in plain words."""

from collections import Counter

from fairness_core.audit.averages import parity_in_words
from fairness_core.audit.classes.compute import GRAVITY, ClassAudit, gravity
from fairness_core.audit.findings import words
from fairness_core.audit.labels import group_name, quoted_group, the_group
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.parity import Key
from fairness_core.audit.rates import Audit
from fairness_core.base.prose import counted, joined
from fairness_core.render import blocks
from fairness_core.render.blocks import Finding

SEVERITIES = {
    "predicted": "Severity predicted",
    "wrongly_predicted": "Severity wrongly predicted",
    "wrongly_missed": "Severity wrongly missed",
}
OUR_MEASURES = (
    "These severity measures are Evenhand's own. The BPS paper suggests using severity, but defines no "
    "measure."
)
_MEANINGS = {
    "selection_rate": "the share of people who are given {}",
    "tpr": "the share of people in true class {0} who are given {0}",
    "fnr": "the share of people in true class {0} who are not given {0}",
    "fpr": "the share of people outside true class {0} who are given {0}",
    "tnr": "the share of people outside true class {0} who are not given {0}",
    "ppv": "the share of people given {0} whose true class is {0}",
}


def meaning(metric: str, name: str) -> str:
    return _MEANINGS.get(metric, f"the {METRICS[metric].name} of {{}} against the rest").format(name)


def worst_first(result: ClassAudit, place: int) -> list[tuple[str, Audit]]:
    """Each class with its audit in one grouping."""
    return sorted(
        ((one.name, one.audits[place]) for one in result.classes), key=lambda pair: gravity(pair[1])
    )


def worst_groupings_first(result: ClassAudit) -> list[int]:
    """Returns the indexes of the groupings, with the worst finding first."""
    return sorted(range(len(result.audits)), key=lambda place: blocks.gravity(findings(result, place)[0]))


def findings(result: ClassAudit, place: int) -> list[Finding]:
    """Returns one grouping's findings, worst first."""
    return sorted([about_classes(result, place), *about_severity(result, place)], key=blocks.gravity)


def about_classes(result: ClassAudit, place: int) -> Finding:
    ranked, by = worst_first(result, place), f"By {group_name(result.audits[place].by)}"
    (name, audit), tally = ranked[0], Counter(words.verdict(audit) for _, audit in ranked)
    verdict, metric = words.verdict(audit), words.clearest(audit)
    count, target, every = tally[verdict], f"the BPS target of {result.target:g}", f"{len(ranked)} classes"
    worst = f"class {name}, on its {METRICS[metric].name}"
    if verdict == "undefined":
        reason = audit.parity[metric].reason
        return Finding(
            f"{by}, no class can be compared.", f"The BPS is undefined, because {reason}.", "unsure"
        )
    verb, which = ("is", "It is") if count == 1 else ("are", "The worst is")
    unsure = f"{count} of {every} {'meets' if count == 1 else 'meet'}"
    if count == len(ranked):
        unsure = f"any of the {every} meets"
    headline = {
        "below": f"{by}, {count} of {every} {verb} below {target}. {which} {worst}.",
        "inconclusive": f"{by}, the data cannot say whether {unsure} {target}. None is clearly below it.",
        "meets": f"{by}, {'all' if count == len(ranked) else f'{count} of'} {every} meet {target}"
        + " on the main metrics" * bool(result.label)
        + ".",
    }[verdict]
    if left_out := sum(not group.compared for group in audit.groups):
        headline += f" This leaves out {counted(left_out, 'group')} under the minimum size."
    others = [other for other, its in ranked[1:] if words.verdict(its) == "below"]
    also = f" The target is also missed by {joined(others, 6)}." * bool(others)
    return Finding(headline, _figures(result, name, audit, metric) + also, words.TONES[verdict])


def _figures(result: ClassAudit, name: str, audit: Audit, metric: str) -> str:
    parity, said = audit.parity[metric], meaning(metric, name)

    def side(key: Key | None) -> str:
        group = audit.group(key)
        size = words.people(words.denominator(group, metric), audit.unit)
        rate = format(group.metrics[metric].value, METRICS[metric].spec)
        return f"{rate} for {the_group(audit.by, group.key)} ({size})"

    if parity.bps is None:
        return parity_in_words(parity, result.alpha)
    rates = f"{said[0].upper()}{said[1:]} is {side(parity.highest)} and {side(parity.lowest)}."
    return f"{rates} {parity_in_words(parity, result.alpha)}"


def about_severity(result: ClassAudit, place: int) -> list[Finding]:
    """Returns the finding about severity. With true classes, it is about the severity of mistakes."""
    audit = result.audits[place]
    kinds = {kind: one for kind, one in audit.severity.items() if kind != "predicted"} or audit.severity
    if not kinds:
        return []
    kind = min(kinds, key=lambda kind: (GRAVITY.index(kinds[kind].verdict), kinds[kind].high or 0))
    parity, subject = kinds[kind], f"the mean {SEVERITIES[kind].lower()}"
    by, target = f"By {group_name(audit.by)}", f"the BPS target of {parity.target:g}"
    headline = {
        "below": f"{by}, parity of {subject} is below {target}.",
        "inconclusive": f"{by}, the data cannot say whether {subject} meets {target}.",
        "meets": f"{by}, {subject} meets {target}.",
        "undefined": f"{by}, {subject} cannot be compared.",
    }[parity.verdict]
    means = {group.key: group.severity[kind].value for group in audit.groups}
    ends = [
        f"{means[key]:,.3g} for {quoted_group(audit.by, key)}"
        for key in (parity.highest, parity.lowest)
        if key
    ]
    detail = f"The mean per person is {joined(ends)}. " * bool(ends) + parity_in_words(parity, result.alpha)
    return [Finding(headline, f"{detail} {OUR_MEASURES}", words.TONES[parity.verdict])]


def measure(result: ClassAudit) -> str:
    """How the gaps are judged, for the report's opening."""
    leading = joined(METRICS[name].name for name in result.classes[0].audits[0].leading)
    return (
        f"Each of the {len(result.names)} classes is compared with all the others, on its {leading}. A gap "
        "is measured by the Bias Parity Score (BPS): the lowest group's rate as a percentage of the highest "
        f"group's, so 100 means no gap. The target of {result.target:g} is the auditor's own choice, and is "
        "not a legal test."
    )


def actions(result: ClassAudit) -> list[str]:
    below = [one.name for one in result.classes if one.verdict == "below"]
    tones = {found.tone for place in range(len(result.audits)) for found in findings(result, place)}
    steps = []
    if "bad" in tones:
        where = f" in class {joined(below, 3)}" * bool(below)
        steps.append(f"Ask the tool's owner to explain the gap{where}, and review some of those cases.")
        steps += ["Add the true classes if they are known, to see who is misclassified."] * (not result.label)
    elif "unsure" in tones:
        steps.append(
            "Do not treat an inconclusive class as a pass. Collect more data, or merge rare classes."
        )
    return steps
