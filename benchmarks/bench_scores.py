"""Threshold curves, certificates and the subgroup search: their speed, and their promises by simulation."""

import numpy as np
import pandas as pd

from benchmarks.measure import best_time, record
from benchmarks.simulated import PLANTED, Scored, decided, searches
from fairness_core.audit import audit, find_subgroups
from fairness_core.audit.counts import Grid
from fairness_core.audit.findings.compute import audit_model
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from fairness_core.audit.scores import present as scores
from fairness_core.audit.scores.compute import audit_scores
from fairness_core.audit.scores.curves import Curves
from fairness_core.audit.scores.options import Scoring
from fairness_core.audit.subgroups.compute import search_model
from fairness_core.audit.subgroups.options import Searching

MILLION = 1_000_000
FOUR_GROUPS = Scored((0, 0.1, 0.3, 0.5))


def main() -> None:
    _curves()
    _slider()
    _search()
    _certificates()
    _false_and_planted()


def _curves() -> None:
    people = FOUR_GROUPS.people(MILLION, 0)

    def every_curve() -> Curves:
        curves = Curves(Model(Grid(people), "score"), 0)
        for metric in METRICS.values():
            curves.sweep.bps(metric, curves.compared(Criteria()))
        return curves

    def with_the_rest() -> object:
        curves = every_curve()
        return curves.areas, curves.calibration, curves.histogram

    floor = best_time(lambda: np.argsort(people.scores["score"]))
    for what, work, limit in (
        ("Every metric's threshold curve and BPS", every_curve, 3),
        ("The same with AUCs, calibration and distributions", with_the_rest, None),
    ):
        taken = best_time(work)
        detail = f"{taken * 1000:.0f} ms against {floor * 1000:.0f} ms"
        record(f"{what}, 1M rows, over one `argsort`", taken / floor, "x", at_most=limit, detail=detail)


def _slider() -> None:
    def move(size: int) -> float:
        model = Model(Grid(FOUR_GROUPS.people(size, 0)), "score", sweeping=True)
        cuts = iter(np.linspace(0, 2, 50).tolist())

        def redraw() -> object:
            criteria = Criteria(threshold=next(cuts))
            result = audit_scores(model, criteria, Scoring(metric="fpr"))
            _, *charts = scores.across_thresholds(result, result.audits[0])
            return audit_model(model, criteria), [chart.figure for chart in charts]

        return best_time(redraw, 9)

    small, large = move(10_000), move(MILLION)
    detail = f"{large * 1000:.0f} ms against {small * 1000:.0f} ms, audit and charts"
    record("A threshold move at 1M rows, over one at 10,000", large / small, "x", at_most=2, detail=detail)


def _search() -> None:
    people = decided(MILLION, 0, planted_errors=0.3)
    columns = {attribute.name: attribute.codes for attribute in people.attributes}
    frame = pd.DataFrame(columns | dict(people.decisions) | {"label": people.label})
    groups = list(columns)
    pairs = {
        "from a DataFrame": (
            lambda: find_subgroups(frame, group=groups, prediction="decision", label="label"),
            lambda: audit(frame, group=groups, prediction="decision", label="label"),
        ),
        "once read": (
            lambda: search_model(Model(Grid(people), "decision"), Criteria(), Searching()),
            lambda: audit_model(Model(Grid(people), "decision"), Criteria()),
        ),
    }
    for where, works in pairs.items():
        search, plain = (best_time(work, 2) for work in works)
        what = f"Subgroup search of six attributes over their audit, 1M rows {where}"
        record(
            what,
            search / plain,
            "x",
            at_most=5,
            detail=f"{search * 1000:.0f} ms against {plain * 1000:.0f} ms",
        )


def _certificates() -> None:
    for what, world, size, runs, require, per_group in (
        ("one cut, two groups", Scored((0, 0.8)), 50_000, 150, {"selection_rate": 75}, False),
        ("one cut, four groups, two metrics", FOUR_GROUPS, 50_000, 100, {"tpr": 85, "tnr": 75}, False),
        ("a cut for each of three groups", Scored((0, 0.5, 1)), 50_000, 60, {"fpr": 70, "tpr": 90}, True),
    ):
        found, wrong = world.certified(size, runs, require=require, per_group=per_group)
        detail = f"{runs} runs of {size:,} rows; {wrong:.1%} wrong"
        record(f"Useful certificates found: {what}", 100 * found, "%", at_least=90, detail=detail)
    edge = Scored((0, 0.4), (0.8, 0.2), only_cut=1)
    for delta in (0.05, 0.25):
        _, wrong = edge.certified(4_000, 600, require={"fpr": edge.true_bps("fpr", 1) + 0.01}, delta=delta)
        what = f"Wrong certificates where the only cut falls 0.01 short, δ = {delta}"
        record(what, 100 * wrong, "%", at_most=100 * delta, detail="600 runs of 4,000 rows")


def _false_and_planted() -> None:
    share = np.mean([bool(search.subgroups) for search in searches(5_000, 300, "accuracy")])
    record(
        "Fair data in which a subgroup is reported", 100 * share, "%", at_most=5, detail="300 runs, α = 0.05"
    )
    found = [[s.where for s in search.subgroups] for search in searches(50_000, 60, "accuracy", 0.35)]
    share, alone = np.mean([PLANTED in wheres for wheres in found]), found.count([PLANTED]) / len(found)
    detail = f"60 runs of 50,000 rows, 35% errors against 20%; reported alone in {alone:.0%}"
    record("A planted subgroup of three attributes found", 100 * share, "%", at_least=90, detail=detail)


if __name__ == "__main__":
    main()
