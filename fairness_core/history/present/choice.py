"""The choice of a window, for the paper's results and for a run alike."""

from dataclasses import replace

from fairness_core.audit.comparison.choice import Choice, Score, Standing
from fairness_core.audit.comparison.present import cautions, standings_sheet, with_standing
from fairness_core.audit.findings.words import required
from fairness_core.audit.metrics import METRICS
from fairness_core.base.prose import counted, joined
from fairness_core.render.blocks import Finding, Sheet
from fairness_core.render.labels import against


def finding(choice: Choice, noun: str) -> Finding:
    """`noun` is what a window is counted in: "event" or "cycle"."""
    winner = next((s for s in choice.standings if s.name == choice.selected), None)
    if winner is None or winner.worst is None or winner.worst_metric is None:
        asked = f" under the required {required(choice.required)}" if choice.required else ""
        return Finding(f"No window qualifies{asked}.", _why_none(choice), "bad")
    name = f"A window of {counted(int(winner.name), noun)}" if winner.name != "0" else "Using no history"
    details = [
        f"Its worst Bias Parity Score (BPS) is {_score(winner.worst)}, on "
        f"{METRICS[winner.worst_metric].in_text}, at an accuracy of {winner.accuracy:.1%}.",
        _without_history(choice.standings[0], winner),
        *cautions(choice, winner),
    ]
    detail = " ".join(filter(None, details))
    if choice.tied:
        others = f"window{'s' if choice.tied[1:] else ''} {joined(choice.tied, 12)}"
        if len(choice.tied) == len(choice.standings) - 1 > 1:
            others = "any other"
        headline = f"{name} looks least biased, but the data cannot tell it from {others}."
    elif len(choice.standings) == 1:
        headline = f"{name} is the only choice tried."
    else:
        qualify = sum(not standing.ruled_out for standing in choice.standings)
        among = "" if qualify == len(choice.standings) else " of those that qualify"
        headline = (
            f"{name} is the {'only choice that qualifies' if qualify == 1 else f'least biased{among}'}."
        )
    return with_standing(Finding(headline, detail), choice, winner)


def windows_ranked(choice: Choice) -> Sheet:
    sheet = standings_sheet(choice)
    return replace(sheet, title="The windows ranked", frame=sheet.frame.rename(columns={"Model": "Window"}))


def _score(score: Score, target: float = 0) -> str:
    bps, low, high = (against(value, target) for value in (score.bps, score.low, score.high))
    return bps if score.low == score.high else f"{bps} ({low} to {high})"


def _without_history(first: Standing, winner: Standing) -> str:
    if first.name != "0" or first is winner or first.worst is None:
        return ""
    return f"Without history they are {first.worst.bps:.1f} and {first.accuracy:.1%}."


def _why_none(choice: Choice) -> str:
    for metric, target in choice.required.items():
        scores = {s.name: score for s in choice.standings if (score := s.scores.get(metric))}
        if scores and all(score.verdict(target) != "meets" for score in scores.values()):
            best = max(scores, key=lambda name: scores[name].bps)
            is_settled = all(score.verdict(target) == "below" for score in scores.values())
            return (
                f"None {'reaches' if is_settled else 'is shown to reach'} the {METRICS[metric].in_text} Bias "
                f"Parity Score (BPS) of {target:g} that is required. The best is "
                f"{_score(scores[best], target)}, at window {best}."
            )
    nearest = min(choice.standings, key=lambda s: (len(s.ruled_out), -(s.worst.bps if s.worst else 0)))
    return f"Each fails on some count. The nearest is window {nearest.name}, but {joined(nearest.ruled_out)}."
