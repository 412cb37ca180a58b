"""What an audit and its further steps state, under each way of sampling."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import ndtr

from benchmarks.confidence.claim import Claim
from benchmarks.confidence.samples import SAMPLERS, Sampler, draw
from benchmarks.simulated import Scored, attribute
from fairness_core.audit.certificate.compute import certify_model
from fairness_core.audit.certificate.options import Certifying
from fairness_core.audit.counts import Grid
from fairness_core.audit.impact.compute import Impact, adverse_impact
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.parity import parity
from fairness_core.audit.people import People
from fairness_core.audit.rates import everyone
from fairness_core.audit.scores.curves import Curves
from fairness_core.audit.subgroups.compute import search_model
from fairness_core.audit.subgroups.options import Searching

Random = np.random.Generator
CUT = 1.5
UNLIKE, ALIKE, THREE_ALIKE = (0, 0.4), (0, 0), (0, 0, 0)
TRUE_AUC = float(ndtr(np.sqrt(2)))
BOTH = np.array([True, True])


def _model(people: People) -> Model:
    return Model(Grid(people), "score")


def _outside(truth: float, low: float | None, high: float | None) -> bool | None:
    return None if low is None or high is None or np.isnan(low) else not low <= truth <= high


def rate(sampler: Sampler, random: Random) -> bool | None:
    found = everyone(_model(draw(sampler, (0,), random)).counts(CUT), 0.05).metrics["selection_rate"]
    return _outside(0.6 * ndtr(-CUT) + 0.4 * ndtr(2 - CUT), found.low, found.high)


def score_of(metric: str, sampler: Sampler, random: Random) -> bool | None:
    (tally,) = _model(draw(sampler, UNLIKE, random)).counts(CUT).tallies
    found = parity(tally.estimates(METRICS[metric]), BOTH, alpha=0.05, target=0)
    return _outside(Scored(UNLIKE).true_bps(metric, CUT), found.low, found.high)


def curve(sampler: Sampler, random: Random) -> bool | None:
    """At a threshold that makes about a sixth of people positive."""
    sweep = Curves(_model(draw(sampler, UNLIKE, random)), 0).sweep_of(12)
    place = int(np.abs(sweep.thresholds - 2.3).argmin())
    low, high = (limit[place] for limit in sweep.band(METRICS["selection_rate"], BOTH, 0.05))
    return _outside(Scored(UNLIKE).true_bps("selection_rate", sweep.thresholds[place]), low, high)


def _impacts(people: People) -> tuple[Impact, ...]:
    return adverse_impact(_model(people).counts(CUT).tallies[0], people, Criteria()).groups


def significance(sampler: Sampler, random: Random) -> bool:
    return any(group.significant for group in _impacts(draw(sampler, THREE_ALIKE, random)))


def _three_ways(people: People, random: Random) -> np.ndarray:
    """A code that has no bearing on anything, and is the same in all of a person's rows."""
    person = np.arange(len(people)) if people.person is None else people.person
    return random.integers(3, size=person.max() + 1)[person]


def within_strata(what: str, sampler: Sampler, random: Random) -> bool | None:
    """Equal groups, in three strata whose rates differ."""
    people = draw(sampler, ALIKE, random)
    job = _three_ways(people, random)
    people = replace(
        people, stratum=attribute("job", job, 3), scores={"score": people.scores["score"] - job / 2}
    )
    (found,) = (group.stratified for group in _impacts(people) if group.stratified)
    if what == "differ":
        return None if found.homogeneity_p is None else found.homogeneity_p < 0.05
    return found.significant or _outside(1, found.low, found.high)


def area(sampler: Sampler, random: Random) -> bool | None:
    _, low, high = Curves(_model(draw(sampler, (0,), random)), 0).area_limits(0.05)
    return _outside(TRUE_AUC, low[0], high[0])


def areas_differ(sampler: Sampler, random: Random) -> bool:
    return Curves(_model(draw(sampler, THREE_ALIKE, random)), 0).ranked_better(Criteria()) is not None


def band(sampler: Sampler, random: Random) -> bool | None:
    """The share who are truly positive in the sixth tenth of the scores."""
    calibration = Curves(_model(draw(sampler, (0,), random)), 0).calibration
    negative, positive = (np.diff(ndtr(calibration.starts[5:7] - mean))[0] for mean in (0, 2))
    _, low, high = calibration.rates(0.05)
    return _outside(0.4 * positive / (0.4 * positive + 0.6 * negative), low[5, 0], high[5, 0])


def calibration(sampler: Sampler, random: Random) -> bool:
    return Curves(_model(draw(sampler, THREE_ALIKE, random)), 0).miscalibrated(Criteria()) is not None


def certificate(sampler: Sampler, random: Random) -> bool:
    """The only threshold there is falls 0.01 short of what is required."""
    people = draw(sampler, UNLIKE, random)
    model = _model(replace(people, scores={"score": 1.0 * (people.scores["score"] >= CUT)}))
    require = {"selection_rate": Scored(UNLIKE).true_bps("selection_rate", CUT) + 0.01}
    certifying = Certifying(require=require, seed=int(random.integers(2**31)))
    return certify_model(model, Criteria(), certifying).thresholds is not None


def subgroup(sampler: Sampler, random: Random) -> bool:
    people = draw(sampler, ALIKE, random)
    people = replace(
        people, attributes=(*people.attributes, attribute("site", _three_ways(people, random), 3))
    )
    searching = Searching(metric="selection_rate", seed=int(random.integers(2**31)))
    return bool(search_model(_model(people), Criteria(threshold=CUT), searching).subgroups)


STATEMENTS: dict[str, Callable[[Sampler, Random], bool | None]] = {
    "A rate's interval": rate,
    "The interval of the selection rate BPS": partial(score_of, "selection_rate"),
    "The interval of the FPR BPS": partial(score_of, "fpr"),
    "The interval of the PPV BPS": partial(score_of, "ppv"),
    "The band of a BPS by threshold": curve,
    "A significant gap": significance,
    "The average ratio within strata": partial(within_strata, "ratio"),
    "The ratio differs between strata": partial(within_strata, "differ"),
    "An AUC's interval": area,
    "AUCs differ": areas_differ,
    "A calibration band's interval": band,
    "A group is miscalibrated": calibration,
    "A certificate": certificate,
    "A confirmed subgroup": subgroup,
}
CLAIMS = tuple(
    Claim(statement, world, partial(trial, sampler), quick_runs=80)
    for statement, trial in STATEMENTS.items()
    for world, sampler in SAMPLERS.items()
)
