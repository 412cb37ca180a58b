"""The report's list of the terms that it uses."""

from collections.abc import Iterator

from fairness_core.audit.findings.methods import IMPACT_RATIO
from fairness_core.audit.report.facts import Facts
from fairness_core.render.blocks import Block, Bullets, Heading
from fairness_core.render.labels import confidence


def terms_used(facts: Facts) -> list[Block]:
    return [Heading("Terms used", 3), Bullets(tuple(_terms(facts)))]


def _terms(facts: Facts) -> Iterator[str]:
    roles = facts.case.roles
    yield "Parity: how close the groups are to each other on a metric. The BPS measures it from 0 to 100."
    yield (
        f"Confidence interval: a range that contains the true value in about {confidence(facts.alpha)} of "
        "samples like this one. α is the chance that it does not."
    )
    if facts.audits:
        yield (
            "Positive decision: the tool's “yes”. It can be favourable (being hired) or adverse (being "
            "rated high-risk). The selection rate is the share of people who get a positive decision."
        )
    if facts.audits and roles.label:
        yield "True label: what really happened. The base rate is the share of people who are truly positive."
    if len(roles.group) > 1:
        yield "Intersection: the groups made by combining the group columns. Their names are joined by “&”."
    if facts.selection or facts.flagged:
        yield f"Adverse impact: one group gets the favourable outcome less often than another. {IMPACT_RATIO}"
        yield (
            "Statistically significant: a gap this large would be unlikely if the groups had the same true "
            "rate. The p-value is the chance of a gap at least this large in that case."
        )
    if roles.stratum:
        yield (
            f"Stratum (plural: strata): one value of {roles.stratum}. Pooled results add all strata together."
        )
