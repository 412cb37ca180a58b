"""A trained model, or No Solution Found, in words, charts and tables."""

import pandas as pd

from fairness_core.audit.certificate.present import requirement_rows
from fairness_core.audit.labels import group_name
from fairness_core.audit.metrics import JUDGED_METRICS
from fairness_core.audit.training import words
from fairness_core.audit.training.charts import gains, trade_off
from fairness_core.audit.training.result import Tested, TrainedModel
from fairness_core.render.blocks import Block, Chart, Sheet
from fairness_core.render.labels import confidence
from fairness_core.result import Glance, glance

_MOST_COEFFICIENTS = 40


def present(result: TrainedModel) -> list[Block]:
    return [words.finding(result), *charts(result), *sheets(result), words.method(result)]


@glance.register
def _(result: TrainedModel) -> Glance:
    rows = [
        {"name": one.name, "kind": one.kind, "accuracy": one.accuracy, "bps": one.bps}
        for one in result.alternatives
    ]
    return Glance([words.finding(result)], sheets(result)[0], trade_off(result), pd.DataFrame(rows))


def charts(result: TrainedModel) -> list[Chart]:
    candidate = result.candidate
    if candidate and result.certified and words.winners(result, candidate):
        return [trade_off(result), gains(result, candidate)]
    return [trade_off(result)]


def sheets(result: TrainedModel) -> list[Sheet]:
    found = []
    if candidate := result.candidate:
        found += [_test_sheet(result, candidate), *[_groups_sheet(candidate)] * result.certified]
    found += [_alternatives_sheet(result), *[_attempts_sheet(result)] * (len(result.attempts) > 1)]
    if result.model and (coefficients := result.model.coefficients) is not None:
        headers = {"feature": "Feature", "value": "Value", "coefficient": ("Coefficient", ".5g")}
        note = (
            "Add up the coefficients that apply to a person, multiplying by the value where it says “for "
            "each unit”. A total above 0 is a positive decision."
        )
        found.append(Sheet.picked("Coefficients", coefficients, headers, note).head(_MOST_COEFFICIENTS))
    return found


def _test_sheet(result: TrainedModel, candidate: Tested) -> Sheet:
    rows = requirement_rows(candidate.requirements, "Ordinary model's BPS")
    note = (
        "The Bias Parity Score (BPS) is the lowest group's value as a percentage of the highest group's. "
        f"“At least” is a lower bound on the BPS with {confidence(result.delta)} confidence, for one "
        "attempt. “Weakest pair” names the two groups that set this bound. The ordinary model is trained "
        "for accuracy alone."
    )
    return Sheet.of("The trained model's test on held-out people", rows, note)


def _groups_sheet(candidate: Tested) -> Sheet:
    rows = []
    for group in candidate.groups:
        row: dict[str, object] = {
            "Group": group_name(group.key) + " (not covered)" * (not group.covered),
            "People": group.n,
        }
        for name, value in group.rates.candidate.items():
            metric = JUDGED_METRICS[name]
            row[f"{metric.short} before"] = (group.rates.before[name], metric.spec)
            row[metric.short] = (value, metric.spec)
        rows.append(row)
    note = f"All figures are for held-out people. The “before” columns are for {words.baseline(candidate)}."
    return Sheet.of("Each group under the trained model", rows, note)


def _alternatives_sheet(result: TrainedModel) -> Sheet:
    rows = [
        {"Model": one.name, "Accuracy": (one.accuracy, ".1%")}
        | {f"{JUDGED_METRICS[name].short} BPS": (bps, ".1f") for name, bps in one.by_metric.items()}
        for one in result.alternatives
    ]
    note = "These figures are from the training rows, so they differ from the test's and certify nothing."
    return Sheet.of("Every alternative that was tried", rows, note)


def _attempts_sheet(result: TrainedModel) -> Sheet:
    rows = [{"Settings": one.settings, "Passed": one.certified} for one in result.attempts]
    return Sheet.of("Attempts on these data", rows, "The last attempt is the one shown here.")
