from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_rel

from benchmarks.confidence import pairing
from benchmarks.confidence.running import misses
from fairness_core.audit import compare
from fairness_core.audit.comparison import against
from fairness_core.audit.comparison.present import finding
from fairness_core.audit.counts import Grid
from fairness_core.base.errors import InputError
from sample_data import path
from tests.audit.reporting import first_page, report_of, said

LOANS = {"group": "ethnicity", "label": "repaid", "threshold": 0.5}
BOTH = ["established_score", "revised_score"]


@pytest.fixture(scope="module")
def rows():
    """The models share most of their noise. The old one marks group 1 up by 0.4."""
    random = np.random.default_rng(0)
    g, y = random.integers(0, 2, (2, 8_000))
    shared = random.normal(2 * y)
    marks = {
        "old": (0.4, 0.1),
        "fairer": (0.25, 0.1),
        "twin": (0.4, 0.1),
        "worse": (0.7, 0.1),
        "noisy": (0, 1.5),
    }
    models = {name: random.normal(shared + up * g, noise) > 1 for name, (up, noise) in marks.items()}
    return pd.DataFrame({"g": g, "y": y, "never": 0, "id": np.arange(len(g))} | models).astype(int)


def run(rows, *rivals, **options):
    options = {"group": "g", "label": "y", "metric": "fpr", "incumbent": "old"} | options
    return compare(rows, prediction=["old", *rivals], **options)


def ends(change):
    return change.low, change.high


def test_each_rival_gets_its_verdict_and_more_rivals_widen_the_intervals(rows):
    result = run(rows, "fairer", "twin", "worse", "noisy", "never")
    verdicts = ["alternative", "inconclusive", "more biased", "less accurate", "constant"]
    assert [rival.verdict for rival in result.rivals] == verdicts and result.alternatives == ("fairer",)
    assert result.rivals[0].bps.low < run(rows, "fairer").rivals[0].bps.low
    assert result.to_frame().query("alternative").bps_change.item() == result.rivals[0].bps.value
    assert "noisy is less biased, but more than 2 points" in against.finding(run(rows, "noisy")).headline
    assert run(rows, "noisy", tolerance=0.5).alternatives == ("noisy",)


@pytest.mark.parametrize("metric", ["fpr", "ppv", "balanced_error_rate"])
def test_the_intervals_are_those_of_a_bootstrap_and_a_paired_t_test(rows, metric):
    (rival,) = run(rows, "fairer", metric=metric).rivals
    kinds = rows.groupby(["g", "y", "old", "fairer"]).size()
    kinds = kinds.reindex(pd.MultiIndex.from_product([[0, 1]] * 4), fill_value=0).to_numpy()
    drawn = np.random.default_rng(0).multinomial(len(rows), kinds / len(rows), 20_000).reshape(-1, 2, 2, 2, 2)

    def bps(counts):
        (tn, fp), (fn, tp) = np.moveaxis(counts, (2, 3), (0, 1))
        errors = fp / (fp + tn) + fn / (fn + tp)
        rates = {"fpr": fp / (fp + tn), "ppv": tp / (tp + fp), "balanced_error_rate": errors}[metric]
        return 100 * rates.min(axis=1) / rates.max(axis=1)

    low, high = np.percentile(bps(drawn.sum(axis=3)) - bps(drawn.sum(axis=4)), [2.5, 97.5])
    assert ends(rival.bps) == pytest.approx((low, high), abs=0.2 * (high - low))
    t_test = ttest_rel(1 * (rows.fairer == rows.y), 1 * (rows.old == rows.y)).confidence_interval()
    assert ends(rival.accuracy) == pytest.approx(t_test, abs=2e-4)


def test_pairing_tells_apart_models_whose_intervals_overlap(rows):
    choice = run(rows, "fairer", incumbent=None).choice
    old, new = (standing.worst for standing in choice.standings)
    assert old.high > new.low and (choice.tied, choice.paired) == ((), ("old",))
    assert finding(choice).headline.startswith("fairer is the least biased")


def test_counts_are_rows_and_neither_copies_nor_heavy_weights_buy_confidence(rows):
    plain = ends(run(rows, "fairer").rivals[0].bps)
    counts = rows.groupby(["g", "y", "old", "fairer"]).size().reset_index(name="n")
    assert ends(run(counts, "fairer", count="n").rivals[0].bps) == pytest.approx(plain)
    for result in (
        run(pd.concat([rows] * 3), "fairer", person="id"),
        run(rows.assign(w=50), "fairer", weight="w"),
    ):
        assert ends(result.rivals[0].bps) == pytest.approx(plain, abs=0.05)
        assert "approximate" in result.warnings[-1]


def test_files_are_paired_only_if_their_rows_can_be_matched(rows):
    def files(old, new):
        sources = {"old": old.assign(p=old.old), "new": new.assign(p=new.fairer)}
        return compare(sources, group="g", label="y", prediction="p", metric="fpr", incumbent="old")

    same = files(rows, rows)
    assert same.rivals[0].bps == run(rows, "fairer").rivals[0].bps and "same people" in same.warnings[0]
    in_order = [rows.sort_values(["g", "y", model]) for model in ("old", "fairer")]
    for apart in files(rows, rows[::-1]), files(*in_order):
        assert not apart.rivals[0].paired and "not compared row by row" in apart.warnings[-1]
        assert apart.rivals[0].bps.low < 0 < same.rivals[0].bps.low


def test_many_groups_are_not_paired(rows):
    result = run(rows.assign(g=rows.id % 101).head(2_000), "fairer")
    assert not result.rivals[0].paired and "over 100 groups" in result.warnings[-1]


def test_a_rival_gains_nothing_by_leaving_a_groups_rate_undefined(rows):
    third = rows.assign(g=np.where(rows.id % 3, rows.g, 2))
    third = third.assign(old=third.old | (third.g == 2), skips=third.fairer * (third.g < 2))
    (rival,) = run(third, "skips", metric="ppv", tolerance=1).rivals
    assert rival.bps.value > 20 and rival.bps.low < 0 and rival.verdict == "undefined"


def test_the_headline_names_what_an_alternative_costs(rows):
    headline = against.finding(run(rows, "fairer", label=None, metric=None)).headline
    assert "alternative to the current model, old. But the accuracy of fairer is unknown" in headline
    assert "still below the BPS target of 95" in against.finding(run(rows, "fairer", target=95)).headline
    assert "do not show that fairer meets" in against.finding(run(rows, "fairer", require="fpr=90")).headline
    loans = compare(path("lending_synthetic.csv"), score=BOTH, **LOANS, incumbent=BOTH[0], tolerance=0.012)
    assert "may lose more accuracy" in against.finding(loans).headline


def test_the_incumbent_must_be_one_of_several_models(rows):
    assert run(rows, "fairer", incumbent=" OLD").incumbent == "old"
    with pytest.raises(InputError, match=r"'new', is not among.*'old'"):
        run(rows, "fairer", incumbent="new")
    with pytest.raises(InputError, match="no model to compare"):
        run(rows)


def test_the_command_and_both_reports_list_the_alternative(evenhand_json, tmp_path):
    file, flags = path("lending_synthetic.csv"), [f"--{name}={value}" for name, value in LOANS.items()]
    flags += [f"--score={BOTH[0]}", f"--score={BOTH[1]}", "--incumbent", BOTH[0]]
    assert evenhand_json("compare", file, *flags, "--report", tmp_path / "r.html")["alternatives"] == BOTH[1:]
    stored = {"scores": False, "compare": {"score": BOTH[1:], "incumbent": BOTH[0]}}
    page = first_page(report_of(file, LOANS | {"score": BOTH[0]}, stored))
    ranked = (tmp_path / "r.html").read_text().partition("<body>")[2].partition("Models compared")[0]
    for opening in (said(page["What was found"] + page["What to do next"]), ranked):
        assert "revised_score is a less discriminatory alternative" in opening
        assert "Consider replacing established_score with revised_score" in opening


def test_the_simulation_catches_a_test_that_forgets_repeated_people(monkeypatch):
    monkeypatch.setattr(pairing, "Grid", lambda people: Grid(replace(people, person=None)))
    claim = next(
        claim
        for claim in pairing.CLAIMS
        if claim.world == "100 people, more rows for high scores" and "change in BPS" in claim.statement
    )
    assert misses(claim, 100).exceed(0.05)
