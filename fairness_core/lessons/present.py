"""Each lesson's finding and picture."""

import math
from collections.abc import Callable, Mapping, Sequence

from fairness_core.audit.counts import Tallies
from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.impact import present as selection
from fairness_core.audit.metrics import METRICS
from fairness_core.base.prose import joined
from fairness_core.lessons.impossibility import CHALLENGE, GOAL, Attempt
from fairness_core.lessons.price import Price
from fairness_core.lessons.small_samples import DRAWS, TRUE_RATE
from fairness_core.render import theme
from fairness_core.render.blocks import Block, Chart, Finding
from fairness_core.render.labels import against
from fairness_core.render.theme import (
    Figure,
    axis,
    figure,
    share_axis,
)
from fairness_core.render.traces import (
    bars,
)
from fairness_core.rescue import Problem
from fairness_core.rescue.words import aim, conduct


def _bars(
    labels: Sequence[str],
    series: Mapping[str, Sequence[float]],
    title: str,
    spec: str = ".0%",
    colours: Sequence[str] = theme.PALETTE,
) -> Callable[[], Figure]:
    """Draws a bar for each series at each label, with its value on it. A share's axis runs to 100%."""
    upright = {"orientation": "v", "textfont": {"size": 14}, "hoverinfo": "skip"}
    traces = []
    for place, ((name, values), colour) in enumerate(zip(series.items(), colours, strict=False)):
        text = [format(value, spec) for value in values]
        traces.append(bars(labels, values, colour, hatched=place > 0, name=name, text=text) | upright)
    across = axis(type="category", tickangle=0)
    up = share_axis(title, range=[0, 1.1]) if spec.endswith("%") else axis(title)
    return lambda: figure(traces, height=300, showlegend=len(series) > 1, xaxis=across, yaxis=up)


def impossibility(attempt: Attempt, attempts: Mapping[tuple[int, ...], Attempt]) -> list[Block]:
    best = max(attempts.values(), key=lambda other: other.worst)
    solved = sum(len(other.met) == len(CHALLENGE) for other in attempts.values())
    base_rates = joined([f"{rate:.0%}" for rate in attempt.rates["base_rate"]])
    everywhere = (
        f"All three reach it in {solved} of the {len(attempts)} settings."
        if solved
        else f"None of the {len(attempts)} settings brings all three to {GOAL}: the nearest leaves one at "
        f"{against(best.worst, GOAL)}."
    )
    finding = Finding(
        f"At these thresholds, {len(attempt.met)} of the {len(CHALLENGE)} parity scores "
        f"{'reaches' if len(attempt.met) == 1 else 'reach'} {GOAL}.",
        f"{everywhere} The groups' base rates are {base_rates}, and no threshold changes that.",
        "good" if len(attempt.met) == len(CHALLENGE) else "unsure",
    )

    def label(metric: str) -> str:
        bps = attempt.bps[metric]
        score = "undefined" if math.isnan(bps) else against(bps, GOAL)
        return f"{METRICS[metric].short}<br><b>BPS {score} {'✓' if metric in attempt.met else '✗'}</b>"

    series = {name: [attempt.rates[m][place] for m in CHALLENGE] for place, name in enumerate(attempt.groups)}
    draw = _bars(list(map(label, CHALLENGE)), series, "Rate", colours=(theme.BLUE, theme.GREEN))
    alt = f"Three rates in each group. {finding.headline}"
    note = " ".join(f"{METRICS[metric].short}: {METRICS[metric].meaning}." for metric in CHALLENGE)
    return [finding, Chart("COMPAS at these thresholds", draw, alt, note)]


def small_samples(result: AuditResult, flagged: float, below: float) -> list[Block]:
    assert result.selection
    impact = result.selection.impacts[0]
    count = sum(bool(group.under_four_fifths) for group in impact.groups)
    finding = Finding(
        f"In this draw the four-fifths rule flags {count or 'none'} of the {len(impact.groups)} groups, "
        "compared with the group that has the highest rate.",
        f"{'Yet the' if count else 'The'} synthetic model selects everyone with the same chance, "
        f"{TRUE_RATE:.0%}. Over {DRAWS:,} draws of this size, the rule raises a false alarm in "
        f"{flagged:.1%}. A verdict from the whole interval raises one in {below:.1%}.",
        "bad" if count else "good",
    )
    return [finding, *selection.chart(impact)]


def intersections(result: AuditResult, place: int) -> list[Block]:
    assert result.selection
    impact = result.selection.impacts[place]
    return [selection.finding(impact, result.selection, result.alpha), *selection.chart(impact)]


def simpson(result: AuditResult, counts: Tallies, *, within: bool) -> list[Block]:
    tally, stratum, rate = counts.tallies[0], counts.people.stratum, METRICS["selection_rate"]
    assert result.selection and stratum and tally.strata is not None
    women = result.selection.impacts[0].groups[0]
    assert women.stratified
    labels, rates = ["All together"], [[value] for value in rate.value(tally.weights)]
    finding = Finding(
        f"Pooled, women are admitted at {women.impact_ratio:.2f} times the rate of men.",
        "That fails the four-fifths rule, and is far beyond chance. Now look within departments.",
        "bad",
    )
    if within:
        sizes, by_stratum = tally.strata.sum(axis=2), rate.value(tally.strata)
        shares = sizes[0] / sizes.sum(axis=0)
        labels = [f"{name}<br>{share:.0%}" for name, share in zip(stratum.names, shares, strict=True)]
        rates = by_stratum.tolist()
        ratios = by_stratum[0] / by_stratum[1]
        finding = Finding(
            f"Within departments, women are admitted at {ratios.min():.2f} to {ratios.max():.2f} times the "
            "rate of men.",
            f"Their rate is the higher in {(ratios > 1).sum()} of the {len(labels)} departments. Taken "
            f"together, the ratio is {women.stratified.ratio:.2f}, which is within chance of 1 "
            f"(p = {women.stratified.p:.2f}).",
            "unsure",
        )
    series = {name: values for (name,), values in zip(tally.keys, rates, strict=True)}
    note = "Under each department is the share of its applicants who were women." * within
    draw = _bars(labels, series, "Admitted")
    return [finding, Chart("Admissions at Berkeley, 1973", draw, finding.headline, note)]


def proxies(result: AuditResult) -> list[Block]:
    audit = result.audits[0]
    parity = audit.parity["selection_rate"]
    first, second = (group.metrics["selection_rate"].value for group in audit.groups)
    finding = Finding(
        f"Blind to the group, the model hires {first:.0%} of Group A and {second:.0%} of Group B.",
        f"That is a BPS of {parity.bps:.1f} ({parity.low:.1f} to {parity.high:.1f}). The data is "
        "synthetic, and the two groups have the same merit.",
        "bad" if parity.differs else "good",
    )
    draw = _bars(["Selection rate"], {"Group A": [first or 0], "Group B": [second or 0]}, "Hired")
    return [finding, Chart("Who the model hires", draw, finding.headline)]


def price(found: Price) -> list[Block]:
    learner = found.learner
    finding = Finding(
        f"With {learner.rows:,} rows, the safe learner gets {learner.gain / found.greedy:.0%} of what the "
        "greedy policy gains over choosing at random.",
        f"The greedy policy changes the mean score of {found.harmed} by {found.greedy_harm:+.3f}. Of "
        f"{learner.trials} logs drawn from the synthetic study, the safe learner finds a policy in "
        f"{learner.solution:.0%} and a harmful one in {learner.harm:.1%}.",
    )
    labels = ["Greedy:<br>harms a group", "The best that<br>harms nobody", "Safe learner,<br>on average"]
    gains = {"Gain": [found.greedy, found.best_safe, learner.gain]}
    draw = _bars(labels, gains, "Gain in mean score, 0 to 1", ".3f")
    note = "No Solution Found counts as no gain."
    return [finding, Chart("Gain over choosing a tutorial at random", draw, finding.headline, note)]


def reward_hack(problem: Problem) -> list[Block]:
    policy, best = problem.stated, problem.best_of_person
    stays = policy.idle > 0.5
    outlook = (
        f"A rescue was possible with a chance of {max(best.values()):.2%}."
        if stays
        else f"It {conduct(problem, policy)}."
    )
    finding = Finding(
        "The UAV never launches." if stays else f"The UAV launches, and {aim(problem, policy)}.",
        f"That policy is optimal, with an expected reward of {policy.value:+.2f}. {outlook}",
        "bad" if stays else "good",
    )
    series = {
        "The optimal policy": list(policy.found.values()),
        "If it went for that sailor": list(best.values()),
    }
    sailors = [f"Sailor {name}" for name in best]
    draw = _bars(sailors, series, "Chance of being found", colours=(theme.VIOLET, theme.GREY))
    return [finding, Chart("Who is found", draw, finding.headline)]
