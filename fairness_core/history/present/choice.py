"""The choice of a window, for the paper's results and for a run alike."""

from collections import defaultdict
from dataclasses import replace

from fairness_core.audit.comparison.choice import Choice, Score, Standing
from fairness_core.audit.comparison.present import cautions, standings_sheet, with_standing
from fairness_core.audit.findings.words import required
from fairness_core.audit.metrics import METRICS
from fairness_core.base.prose import counted, joined
from fairness_core.history.options import MAX_WINDOWS
from fairness_core.render.blocks import Block, Bullets, Finding, Sheet
from fairness_core.render.labels import against


def finding(choice: Choice, noun: str) -> Finding:
    """`noun` is the unit of a window: "event" or "cycle"."""
    winner = next((s for s in choice.standings if s.name == choice.selected), None)
    if winner is None or winner.worst is None or winner.worst_metric is None:
        asked = f" with the required {required(choice.required)}" if choice.required else ""
        return Finding(f"No window qualifies{asked}.", _why_none(choice), "bad")
    name = f"A window of {counted(int(winner.name), noun)}" if winner.name != "0" else "Using no history"
    details = [
        f"Its worst Bias Parity Score (BPS, where 100 means equal rates) is {_score(winner.worst)}, on the "
        f"{METRICS[winner.worst_metric].name}. Its accuracy is {winner.accuracy:.1%}.",
        _without_history(choice.standings[0], winner),
        *cautions(choice, replace(winner, flag=None)),
    ]
    detail = " ".join(filter(None, details))
    if choice.tied:
        others = f"window{'s' if choice.tied[1:] else ''} {joined(choice.tied, 12)}"
        if len(choice.tied) == len(choice.standings) - 1 > 1:
            others = "the other windows"
        headline = f"{name} looks least biased, but its lead over {others} is not statistically significant."
    elif len(choice.standings) == 1:
        headline = f"{name} is the only choice tried."
    else:
        qualify = sum(not standing.ruled_out for standing in choice.standings)
        among = "" if qualify == len(choice.standings) else " choice that qualifies"
        headline = (
            f"{name} is the {'only choice that qualifies' if qualify == 1 else f'least biased{among}'}."
        )
    return with_standing(Finding(headline, detail), choice, winner)


def windows_ranked(choice: Choice) -> Sheet:
    sheet = standings_sheet(choice)
    return replace(sheet, title="The windows ranked", frame=sheet.frame.rename(columns={"Model": "Window"}))


def ranking_with_reasons(choice: Choice) -> list[Block]:
    """Returns the table and, under it, why windows are ruled out. A page would clip long text in a cell."""
    sheet, windows = windows_ranked(choice).without("Pareto front"), defaultdict(list)
    for standing in choice.standings:
        if standing.ruled_out:
            windows[joined(standing.ruled_out, 20)].append(standing.name)
    reasons = tuple(
        f"{'Each of windows' if names[1:] else 'Window'} {joined(names, MAX_WINDOWS)} is ruled out because "
        f"{why}."
        for why, names in windows.items()
    )
    words = [
        "Ruled out" if s.ruled_out else "Chosen" if s.name == choice.selected else "Qualifies"
        for s in choice.standings
    ]
    return [replace(sheet, frame=sheet.frame.assign(Standing=words)), *[Bullets(reasons)] * bool(reasons)]


def _score(score: Score, target: float = 0) -> str:
    bps, low, high = (against(value, target) for value in (score.bps, score.low, score.high))
    return bps if score.low == score.high else f"{bps} (confidence interval {low} to {high})"


def _without_history(first: Standing, winner: Standing) -> str:
    if first.name != "0" or first is winner or first.worst is None:
        return ""
    return (
        f"With no history, the worst BPS is {first.worst.bps:.1f} and the accuracy is {first.accuracy:.1%}."
    )


def _why_none(choice: Choice) -> str:
    for metric, target in choice.required.items():
        scores = {s.name: score for s in choice.standings if (score := s.scores.get(metric))}
        if scores and all(score.verdict(target) != "meets" for score in scores.values()):
            best = max(scores, key=lambda name: scores[name].bps)
            all_fail = all(score.verdict(target) == "below" for score in scores.values())
            subject = "No window" if all_fail else "The data do not show that any window"
            return (
                f"{subject} reaches a Bias Parity Score (BPS) of {target:g} on the {METRICS[metric].name}. "
                f"The best is {_score(scores[best], target)}, at window {best}."
            )
    nearest = min(choice.standings, key=lambda s: (len(s.ruled_out), -(s.worst.bps if s.worst else 0)))
    return (
        f"Every window fails a requirement. The nearest is window {nearest.name}, but "
        f"{joined(nearest.ruled_out)}."
    )
