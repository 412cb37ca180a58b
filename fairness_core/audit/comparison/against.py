"""Presents the other models against the current model, in words, a chart and tables."""

from collections.abc import Iterator

from fairness_core.audit.comparison.choice import Standing
from fairness_core.audit.comparison.compute import Comparison
from fairness_core.audit.comparison.incumbent import Difference, Outcome, Rival
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.base.prose import joined
from fairness_core.render import theme
from fairness_core.render.blocks import Chart, Finding, Sheet
from fairness_core.render.labels import confidence, tick
from fairness_core.render.theme import Figure, axis, figure, literal, rows_axis
from fairness_core.render.traces import hints, points, rule, whiskers

_VERDICTS: dict[Outcome, str] = {
    "alternative": "Less discriminatory alternative",
    "less accurate": "Less biased, but too inaccurate",
    "inconclusive": "No significant difference in bias",
    "more biased": "More biased",
    "constant": "Same decision for everyone",
    "undefined": "A rate or a BPS is undefined",
}
_MOST_TOLD = 3


def finding(result: Comparison) -> Finding:
    names, in_use = result.alternatives, f"the current model, {result.incumbent}"
    rivals = sorted(result.rivals, key=_promise)
    detail = " ".join(_figures(result, rival) for rival in rivals[:_MOST_TOLD])
    detail += f" The table has {len(rivals) - _MOST_TOLD} more." * (len(rivals) > _MOST_TOLD)
    if names:
        are = "are less discriminatory alternatives" if names[1:] else "is a less discriminatory alternative"
        drawbacks = [said for rival in rivals[: len(names)] for said in _drawbacks(result, rival)]
        but = f" But {joined(drawbacks, _MOST_TOLD)}." * bool(drawbacks)
        return Finding(f"{joined(names, 4)} {are} to {in_use}.{but}", detail, "unsure")
    headline = f"The data do not show a less discriminatory alternative to {in_use}."
    if costly := [rival.name for rival in rivals if rival.verdict == "less accurate"]:
        headline += (
            f" {joined(costly, 4)} {'are' if costly[1:] else 'is'} less biased, but more than "
            f"{100 * result.choice.tolerance:.3g} points less accurate."
        )
    if any(rival.verdict == "inconclusive" for rival in rivals):
        detail += " More data could still show a difference."
    return Finding(headline, detail)


def _promise(rival: Rival) -> tuple[int, float]:
    """Returns a sort key: the verdict first, and then the largest gain."""
    return list(_VERDICTS).index(rival.verdict), -(rival.bps.value if rival.bps else 0)


def _standing(result: Comparison, name: str | None) -> Standing:
    return next(standing for standing in result.choice.standings if standing.name == name)


def _drawbacks(result: Comparison, rival: Rival) -> Iterator[str]:
    if worse := [
        JUDGED_METRICS[m].in_text for m, change in rival.metrics.items() if change and change.high < 0
    ]:
        yield f"{rival.name} is more biased on {joined(worse)}"
    own, target = _standing(result, rival.name), result.choice.target
    if own.worst and own.worst.high < target and not result.choice.required:
        yield f"{rival.name} is still below the BPS target of {target:g}"
    if any(
        not (score := own.scores.get(m)) or score.verdict(bps) != "meets"
        for m, bps in result.choice.required.items()
    ):
        yield f"the data do not show that {rival.name} meets the required BPS"
    if own.useless:
        yield f"{rival.name} is no more accurate than always predicting the most common label"
    if rival.accuracy is None:
        yield f"the accuracy of {rival.name} is unknown without true labels"
    elif -rival.accuracy.low > result.choice.tolerance:
        yield f"{rival.name} may lose more accuracy than the tolerance allows"


def _points(change: Difference, scale: float = 1) -> str:
    value, low, high = (f"{scale * part:+z.1f}" for part in (change.value, change.low, change.high))
    return f"{value} points ({low} to {high})"


def _figures(result: Comparison, rival: Rival) -> str:
    new, old = _standing(result, rival.name), _standing(result, result.incumbent)
    if rival.verdict == "constant":
        return f"{rival.name} gives everyone the same decision."
    if rival.verdict == "undefined" or not (rival.bps and new.worst and old.worst):
        return f"{rival.name} cannot be compared, because a rate or a BPS is undefined."
    said = f"With {rival.name}, the worst BPS goes from {old.worst.bps:.1f} to {new.worst.bps:.1f}"
    said += f", a change of {_points(rival.bps)}."
    return said + (f" Accuracy changes by {_points(rival.accuracy, 100)}." if rival.accuracy else "")


def _cells(
    change: Difference | None, names: tuple[str, ...], scale: float = 1
) -> dict[str, tuple[float | None, str]]:
    parts = (change.value, change.low, change.high) if change else (None,) * 3
    return {name: (part and scale * part, "+z.1f") for name, part in zip(names, parts, strict=True)}


def changes_sheet(result: Comparison) -> Sheet:
    accuracy = ("Accuracy change", "Accuracy low", "Accuracy high")
    rows = [
        {"Model": rival.name}
        | _cells(rival.bps, ("Worst BPS change", "Low", "High"))
        | (_cells(rival.accuracy, accuracy, 100) if rival.accuracy else {})
        | {"Verdict": _VERDICTS[rival.verdict]}
        for rival in result.rivals
    ]
    note = (
        f"Changes from {result.incumbent} are in points. BPS is the Bias Parity Score, and higher is "
        f"fairer. “Low” and “High” give {confidence(result.alpha)} confidence intervals"
    )
    note += f", corrected for comparing {len(rows)} models." if len(rows) > 1 else "."
    note += " The models are compared row by row." * all(rival.paired for rival in result.rivals)
    note += " A model is an alternative if its worst BPS is higher by a statistically significant amount"
    if result.rivals[0].accuracy:
        note += f", and its accuracy is at most {100 * result.choice.tolerance:.3g} points lower"
    return Sheet.of("Compared with the current model", rows, f"{note}.")


def metrics_sheet(result: Comparison) -> Sheet:
    def bps(model: str | None, metric: str) -> tuple[float | None, str]:
        score = _standing(result, model).scores[metric]
        return score.bps if score else None, ".1f"

    rows = [
        {"Model": rival.name, "Metric": JUDGED_METRICS[metric].short}
        | {"Current BPS": bps(result.incumbent, metric), "BPS": bps(rival.name, metric)}
        | _cells(change, ("Change", "Low", "High"))
        for rival in result.rivals
        for metric, change in rival.metrics.items()
    ]
    note = "Each BPS is the lowest over the group columns. Each interval holds for one metric at a time."
    return Sheet.of("Changes in each metric's BPS", rows, note)


def sheets(result: Comparison) -> list[Sheet]:
    return [changes_sheet(result), *[metrics_sheet(result)] * (len(result.choice.metrics) > 1)]


def chart(result: Comparison) -> Chart:
    rivals = result.rivals

    def draw() -> Figure:
        traces = []
        for name, changes, scale, colour, symbol, offset in (
            ("Worst BPS", [rival.bps for rival in rivals], 1, theme.BLUE, "circle", -0.15),
            ("Accuracy", [rival.accuracy for rival in rivals], 100, theme.GREEN, "diamond", 0.15),
        ):
            if drawn := {row: change for row, change in enumerate(changes) if change}:
                ends = [(scale * one.value, scale * one.low, scale * one.high) for one in drawn.values()]
                said = [
                    f"{literal(rivals[row].name)}<br>{name} {_points(c, scale)}" for row, c in drawn.items()
                ]
                across, rows = [end[0] for end in ends], [row + offset for row in drawn]
                more = {"name": name, "error_x": whiskers(ends, colour), **hints(said)}
                traces.append(points(across, rows, colour, 11, symbol) | more)
        return figure(
            traces,
            height=130 + 50 * len(rivals),
            showlegend=True,
            shapes=[rule("x", 0, theme.GREY)],
            xaxis=axis("Change, in points", rangemode="tozero"),
            yaxis=rows_axis([tick(rival.name, 22) for rival in rivals]),
        )

    alt = f"Each other model's change in worst BPS and in accuracy. {finding(result).headline}"
    note = (
        f"A point to the right of zero is better than {result.incumbent}. The lines are "
        f"{confidence(result.alpha)} confidence intervals, as are the brackets in the finding. A model's "
        "worst BPS is its lowest over the ranked metrics, the group columns and their intersection."
    )
    return Chart("Changes from the current model", draw, alt, note)
