"""Presents a run on the user's records in words, tables and charts."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from fairness_core.audit import four_fifths
from fairness_core.audit.comparison.choice import DEFAULT_METRICS
from fairness_core.audit.comparison.present import folds_sheet, in_brief, standings_frame
from fairness_core.audit.findings.sheets import bps_cells
from fairness_core.audit.labels import group_name, impact_ratio, quoted_group, the_group
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.rates import Audit
from fairness_core.base.options import as_flags
from fairness_core.base.prose import counted, joined
from fairness_core.base.shell import command_line
from fairness_core.history.comparison import WindowComparison
from fairness_core.history.options import KEYWORDS, MAX_WINDOWS
from fairness_core.history.present import choice, figures
from fairness_core.learning.models import MODELS
from fairness_core.render.blocks import Block, Bullets, Chart, Finding, Heading, Paragraph, Sheet, Tone
from fairness_core.render.labels import confidence
from fairness_core.result import Glance, glance

_UNIT = "Past events seen"


def finding(result: WindowComparison) -> Finding:
    """Returns the choice of window, together with anything that could make the choice misleading."""
    found = choice.finding(result.choice, "event")
    chosen = next((model for model in result.models if model.name == result.selected), None)
    if chosen and (flagged := _four_fifths(chosen.audits)):
        found = replace(found, detail=f"{found.detail} {flagged}", tone="unsure")
    if chosen and chosen.accuracy is not None and chosen.accuracy <= result.baseline + 0.005:
        doubt = f"{_baseline(result)}, so the model has learnt little."
        found = replace(found, detail=f"{found.detail} {doubt}", tone="unsure")
    if result.small_groups:
        doubt = f"There are few people in {joined(result.small_groups)}, so the BPS may be due to chance."
        found = replace(found, detail=f"{found.detail} {doubt}")
    if result.settings["split"] == "record":
        doubt = "The split by record makes these figures look better than they are."
        found = replace(found, detail=f"{found.detail} {doubt}")
    if result.missing:
        so_far = f"Partial result, {len(result.models)} of {len(result.models) + len(result.missing)} windows"
        headline = f"{so_far}: {found.headline[0].lower()}{found.headline[1:]}"
        tone: Tone = "bad" if found.tone == "bad" else "unsure"
        found = Finding(headline, f"{found.detail} {unfinished(result)}", tone)
    return found


def _four_fifths(audits: Sequence[Audit]) -> str:
    """The rule is about the favourable outcome. A run is not told which that is, so this gives both cases."""
    favourable, adverse = (_lowest_flag(audits, adverse=side) for side in (False, True))
    if not (favourable or adverse):
        return ""
    return (
        "If a positive prediction is a favourable outcome, the four-fifths rule flags "
        f"{favourable or 'no group'}. If it is an adverse outcome, the rule flags {adverse or 'no group'}."
    )


def _lowest_flag(audits: Sequence[Audit], *, adverse: bool) -> str:
    flags = []
    for audit in audits:
        groups, by = audit.groups, audit.by
        outcomes = four_fifths.good_and_bad(np.array([group.people for group in groups]), adverse)
        found = four_fifths.ratios(outcomes, np.array([group.compared for group in groups]))
        for row in np.flatnonzero(found.flagged):
            ratio, highest = float(found.ratio[row]), quoted_group(by, groups[found.highest[row]].key)
            how_often = f"a favourable outcome {impact_ratio(ratio)} times as often as {highest}"
            flags.append((ratio, f"{the_group(by, groups[row].key)} ({how_often})"))
    return min(flags)[1] if flags else ""


def _baseline(result: WindowComparison) -> str:
    return f"Always predicting the most common outcome has an accuracy of {result.baseline:.1%}"


def unfinished(result: WindowComparison) -> str:
    windows = joined([str(window) for window in result.missing], MAX_WINDOWS)
    which = f"Windows {windows} are" if result.missing[1:] else f"Window {windows} is"
    return f"{which} missing, because the run has not finished. The choice may still change."


@glance.register
def _(result: WindowComparison) -> Glance:
    narrow = in_brief(choice.windows_ranked(result.choice))
    frame = standings_frame(result.choice).drop(columns="threshold").rename(columns={"model": "window"})
    return Glance([finding(result)], narrow, charts(result)[0], frame.astype({"window": int}))


def charts(result: WindowComparison, *, height: int = 340) -> list[Chart]:
    accuracies = joined([f"{model.accuracy:.1%} at {model.name}" for model in result.models], 30)
    banded = joined([METRICS[metric].in_text for metric in figures.deciding(result.choice)], 13)
    band = [
        f"The band is the {confidence(result.alpha)} confidence interval for the BPS of {banded} alone. The "
        "finding's interval can be wider, because it covers all the ranked metrics."
    ] * bool(banded)
    star = ["★ marks the chosen window."] if result.selected else []
    return [
        Chart(
            "BPS against window length",
            lambda: figures.bps_by_window(result.choice, _UNIT, height=height),
            f"Each metric's BPS against the length of the window. {finding(result).headline}",
            " ".join([*band, *star, figures.TERMS]),
        ),
        Chart(
            "Accuracy against window length",
            lambda: figures.accuracy_by_window(result, _UNIT, height=height),
            f"Accuracy is {accuracies}.",
            f"{_baseline(result)}.",
        ),
    ]


def method(result: WindowComparison) -> Paragraph:
    settings, rows = result.settings, result.rows
    flag = f"'{settings['label']}' is positive" if settings["label"] else "there is an event"
    when = {"column": "", "next": " at the next event", "later": " at any later event"}[settings["outcome"]]
    last = {
        "drop": " Each person's last event is left out, because the outcome is unknown.",
        "negative": " Each person's last event counts as negative.",
    }[settings["last"]]
    return Paragraph(
        f"{rows.read:,} rows make {rows.used:,} records of {result.people:,} people. The outcome is whether "
        f"{flag}{when if settings['label'] else ' after this one'}.{last if when else ''} The model is "
        f"{MODELS[settings['model']].title} on {joined(settings['feature'], 30)}. It is tested on "
        f"{counted(settings['repeats'], 'random 80:20 split')} by {settings['split']}, with seed "
        f"{settings['seed']}."
    )


def rows_sheet(result: WindowComparison) -> Sheet:
    rows = result.rows
    lines = [("Read", rows.read), *((f"Left out: {why}", n) for why, n in rows.left_out.items())]
    frame = pd.DataFrame([*lines, ("Used as records", rows.used)], columns=["Rows", "Count"])
    return Sheet("Row summary", frame)


def spread_sheet(result: WindowComparison) -> Sheet:
    sheet = folds_sheet(result)
    note = (
        "One repeat has fewer records than all the repeats together, so its BPS tends to be lower. The "
        "choice uses all the repeats. “SD” is the standard deviation."
    )
    frame = sheet.frame.rename(columns={"Model": "Window", "Folds": "Repeats"})
    return replace(sheet, title="Spread over repeats", frame=frame, note=note)


def metric_sheet(result: WindowComparison, metric: str, place: int = 0) -> Sheet:
    """Returns a table like those in the paper, for the group column at `place` in each model's audits."""
    rows, name, spec = [], METRICS[metric].short, METRICS[metric].spec
    for model in result.models:
        audit = model.audits[place]
        rates = {f"{name}: {group_name(g.key)}": (g.metrics[metric].value, spec) for g in audit.groups}
        rows.append({"Window": model.name, **rates, **bps_cells(audit.parity[metric])})
    title = f"{METRICS[metric].title} by {group_name(result.models[0].audits[place].by)}"
    interval = f"the {confidence(result.alpha)} confidence interval of the BPS"
    return Sheet.of(title, rows, f"“Low” and “High” give {interval}. Each person counts once in it.")


def summary(result: WindowComparison) -> list[Block]:
    """Returns what the command prints. It includes each group's rate for the metric with the worst BPS."""
    standings = result.choice.standings
    deciding = next((s for s in standings if s.name == result.selected), standings[0]).worst_metric or "fpr"
    rates = [metric_sheet(result, deciding, place) for place in range(len(result.settings["group"]))]
    ranked = choice.windows_ranked(result.choice)
    return [finding(result), method(result), ranked, *rates, spread_sheet(result), rows_sheet(result)]


def report(result: WindowComparison) -> list[Block]:
    headline, how, *sheets = summary(result)
    return [headline, how, *charts(result), *sheets, Heading("Notes"), Bullets(result.warnings)]


def command(result: WindowComparison, file: str, layout: Mapping[str, object]) -> str:
    """Returns the command that gives these numbers."""
    ranked = result.choice
    options = {**result.settings, **layout} | {
        "window": ",".join(map(str, result.settings["window"])),
        "require": {metric: f"{bps:g}" for metric, bps in ranked.required.items()},
        "metric": () if ranked.metrics == (tuple(ranked.required) or DEFAULT_METRICS) else ranked.metrics,
        "tolerance": ranked.tolerance,
        "alpha": result.alpha,
    }
    given = {name: value for name, value in options.items() if value != KEYWORDS[name].default}
    return command_line(["evenhand", "history", file, *as_flags(given, KEYWORDS)])
