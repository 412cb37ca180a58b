"""The metrics. Each is an entry in `METRICS`, defined on the four cells of a confusion matrix."""

from collections import ChainMap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

import numpy as np

from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.prose import joined
from fairness_core.stats.intervals import Limits, clopper_pearson, divide, mean_of_two, odds

CELLS = ("tn", "fp", "fn", "tp")
"""The order of the last axis of every array of counts: 2 * label + decision.

Without labels, the label is 0.
"""
TN, FP, FN, TP = np.eye(4)
EVERYONE = TN + FP + FN + TP
T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class Share:
    """The people in the cells `of`, among those in the cells `among`."""

    of: np.ndarray
    among: np.ndarray

    def value(self, counts: np.ndarray) -> np.ndarray:
        return np.minimum(divide(counts @ self.of, counts @ self.among), 1)


def _as_it_is(share: Limits) -> Limits:
    return share


@dataclass(frozen=True, eq=False)
class Metric:
    """One metric. `worse` is the direction that harms a group.

    By default, that is the direction in which more errors move the metric. If errors do not move the metric,
    it is the direction in which fewer favourable outcomes move it.
    """

    name: str
    short: str
    shares: tuple[Share, ...]
    meaning: str
    matters_when: str
    undefined_when: str = "the group has no weight"
    combine: Callable[..., Limits] = _as_it_is
    spec: str = ".1%"
    worse: Literal["higher", "lower"] | None = None

    def higher_is_worse(self, adverse: bool) -> bool:
        """`adverse` says that a positive decision is the adverse outcome."""
        if self.worse:
            return self.worse == "higher"
        more_errors, more_selected, more_positives = FP + FN - TP - TN, FP + TP - FN - TN, FN + TP - FP - TN
        start = self.value(2 * EVERYONE)
        for change, is_harm in ((more_errors, True), (more_selected, adverse), (more_positives, adverse)):
            if not np.isclose(moved := self.value(2 * EVERYONE + change), start):
                return bool(moved > start) == is_harm
        return False

    @property
    def is_plain_share(self) -> bool:
        """Says whether the metric is a single share, and so a mean over the people in its denominator."""
        return len(self.shares) == 1 and self.combine is _as_it_is

    @property
    def title(self) -> str:
        name = self.name.capitalize()
        return name if self.short.lower() == self.name else f"{name} ({self.short})"

    @property
    def in_text(self) -> str:
        """The short name, for the middle of a sentence."""
        return self.short if self.short.isupper() else self.name

    def value(self, counts: np.ndarray) -> np.ndarray:
        """Returns the metric for an array of counts whose last axis is the four cells."""
        values = (share.value(counts) for share in self.shares)
        return self.combine(*(Limits(value, value, value) for value in values)).value

    def limits(self, counts: np.ndarray, tail: float, sizes: np.ndarray | None = None) -> Limits:
        """Returns the interval.

        If the counts are not of independent people, give each share's effective `sizes`.
        """
        if sizes is None:
            sizes = np.array([counts @ share.among for share in self.shares])
        parts = zip(self.shares, sizes, strict=True)
        return self.combine(*(clopper_pearson(share.value(counts), size, tail) for share, size in parts))


_FPR, _FNR = Share(FP, FP + TN), Share(FN, FN + TP)
_NO_POSITIVES = "nobody in the group is truly positive"
_NO_NEGATIVES = "nobody in the group is truly negative"
_NONE_SELECTED = "nobody in the group was predicted positive"
_ALL_SELECTED = "nobody in the group was predicted negative"

METRICS = {
    "accuracy": Metric(
        "accuracy",
        "Accuracy",
        (Share(TP + TN, EVERYONE),),
        "the share of decisions that are correct",
        "both kinds of error cost about the same, as in speech or face recognition",
    ),
    "selection_rate": Metric(
        "selection rate",
        "Selection rate",
        (Share(TP + FP, EVERYONE),),
        "the share who get a positive decision",
        "access matters most, as in hiring, or the true labels are missing or biased",
    ),
    "base_rate": Metric(
        "base rate",
        "Base rate",
        (Share(TP + FN, EVERYONE),),
        "the share who are truly positive",
        "you want context, since it describes the data and no model can change it",
    ),
    "tpr": Metric(
        "true positive rate",
        "TPR",
        (Share(TP, TP + FN),),
        "the share who get a positive decision, among people who are truly positive",
        "a positive decision is a benefit, and qualified people should have an equal chance of it (equal "
        "opportunity)",
        _NO_POSITIVES,
    ),
    "tnr": Metric(
        "true negative rate",
        "TNR",
        (Share(TN, TN + FP),),
        "the share who get a negative decision, among people who are truly negative",
        "a negative decision is a benefit. It counts the same errors as the FPR, but its BPS usually looks "
        "better",
        _NO_NEGATIVES,
    ),
    "fpr": Metric(
        "false positive rate",
        "FPR",
        (_FPR,),
        "the share who wrongly get a positive decision, among people who are truly negative",
        "a positive decision harms the person, as in bail decisions or fraud checks",
        _NO_NEGATIVES,
    ),
    "fnr": Metric(
        "false negative rate",
        "FNR",
        (_FNR,),
        "the share who wrongly get a negative decision, among people who are truly positive",
        "a wrong negative decision denies someone help, as in medical screening or lending",
        _NO_POSITIVES,
    ),
    "ppv": Metric(
        "positive predictive value",
        "PPV",
        (Share(TP, TP + FP),),
        "the share of positive decisions that are correct",
        "a positive decision should mean the same in every group (predictive parity)",
        _NONE_SELECTED,
    ),
    "npv": Metric(
        "negative predictive value",
        "NPV",
        (Share(TN, TN + FN),),
        "the share of negative decisions that are correct",
        "a negative decision should mean the same in every group",
        _ALL_SELECTED,
    ),
    "fdr": Metric(
        "false discovery rate",
        "FDR",
        (Share(FP, TP + FP),),
        "the share of positive decisions that are wrong",
        "a few people are chosen for something unwelcome, such as an inspection",
        _NONE_SELECTED,
    ),
    "for": Metric(
        "false omission rate",
        "FOR",
        (Share(FN, TN + FN),),
        "the share of negative decisions that are wrong",
        "help is scarce, and the people who do not get it should be equally in need in every group",
        _ALL_SELECTED,
    ),
    "treatment_equality": Metric(
        "treatment equality",
        "FN/FP",
        (Share(FN, FN + FP),),
        "the number of false negatives for each false positive",
        "the balance between the two kinds of error should be the same in every group",
        "the group has no false positives",
        odds,
        ".3f",
    ),
    "balanced_error_rate": Metric(
        "balanced error rate",
        "BER",
        (_FPR, _FNR),
        "the mean of the false positive and false negative rates",
        "one outcome is rare, so that accuracy looks better than it is",
        "the group has nobody who is truly positive, or nobody who is truly negative",
        mean_of_two,
    ),
}

GOOD_OUTCOME = "good_outcome_rate"
_GOOD_OUTCOME_RATE = Metric(
    "favourable-outcome rate",
    "Favourable-outcome rate",
    (Share(TN + FN, EVERYONE),),
    "the share who avoid the adverse decision",
    "a positive decision is the adverse outcome",
    worse="lower",
)
JUDGED_METRICS: Mapping[str, Metric] = ChainMap({GOOD_OUTCOME: _GOOD_OUTCOME_RATE}, METRICS)
"""Every metric that can have a verdict: the metrics that a user can name, and the favourable-outcome rate."""


def with_good_outcome(by_metric: Mapping[str, T], adverse: bool) -> dict[str, T]:
    """Gives the favourable-outcome rate the selection rate's value, if a positive decision is adverse.

    Both must be checked. Rejection rates of 70% and 82% have a ratio of 0.85, but the matching acceptance
    rates of 30% and 18% have a ratio of 0.60.
    """
    both: dict[str, T] = {}
    for name, value in by_metric.items():
        both |= dict.fromkeys([name, GOOD_OUTCOME] if adverse and name == "selection_rate" else [name], value)
    return both


def available(labelled: bool) -> list[str]:
    return list(METRICS) if labelled else ["selection_rate"]


def check_measurable(metrics: Iterable[str], labelled: bool) -> None:
    if lacking := [metric for metric in metrics if metric not in available(labelled)]:
        problem = f"{listed(lacking)} cannot be measured without true labels."
        raise InputError(problem, f"Give {option('label')}.")


def metric_key(name: str, subject: str = "The metric") -> str:
    return checks.choice(subject, str(name).strip().lower().replace("-", "_").replace(" ", "_"), METRICS)


def short_names(names: Iterable[str]) -> str:
    """Spells out the abbreviations among these metrics, such as "TPR (true positive rate)"."""
    metrics = [metric for name in names if (metric := JUDGED_METRICS[name]).short.isupper()]
    return joined((f"{metric.short} ({metric.name})" for metric in metrics), len(JUDGED_METRICS))
