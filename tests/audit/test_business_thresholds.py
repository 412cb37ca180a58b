import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import confusion_matrix

from benchmarks.simulated import Scored
from fairness_core.audit import audit, certify
from fairness_core.audit.certificate.compute import certify_model
from fairness_core.audit.certificate.options import Certifying
from fairness_core.audit.certificate.present import finding
from fairness_core.audit.counts import Grid
from fairness_core.audit.halves import halves
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria
from sample_data import path

FILE = path("lending_synthetic.csv")
ROLES = {"group": "ethnicity", "score": "established_score", "label": "repaid"}
PEOPLE = Scored((0, 0.2)).people(20_000, 0)


@pytest.fixture(scope="module")
def lend():
    loans = pd.read_csv(FILE)
    return lambda **options: certify(loans, **ROLES, **{"require": "selection_rate=80"} | options)


def certified(adverse=False, **options):
    certifying = Certifying(require={"accuracy": 50}, **options)
    return certify_model(Model(Grid(PEOPLE), "score"), Criteria(adverse=adverse), certifying)


def cost_at(people, cut, fp, fn):
    matrix = confusion_matrix(people.label, people.scores["score"] >= cut, normalize="all")
    return fp * matrix[0, 1] + fn * matrix[1, 0]


@pytest.mark.parametrize(("fp", "fn"), [(5, 1), (100, 400)])
def test_costs_are_scikit_learns_and_the_cut_is_the_cheapest(fp, fn):
    first, second = halves(PEOPLE, 0)
    candidate = certified(cost={"fp": fp, "fn": fn}, threshold=1).candidate
    assert candidate.cost.before == pytest.approx(cost_at(second, 1, fp, fn))
    assert candidate.cost.after == pytest.approx(cost_at(second, candidate.others, fp, fn))
    cheapest = min(cost_at(first, cut, fp, fn) for cut in np.linspace(0, 2.5, 26))
    assert cost_at(first, candidate.others, fp, fn) <= 1.005 * cheapest


def test_equal_costs_choose_as_accuracy_does():
    assert certified(cost={"fp": 3, "fn": 3}).thresholds == certified().thresholds


@pytest.mark.parametrize("per_group", [False, True])
@pytest.mark.parametrize("adverse", [False, True])
def test_the_share_is_of_the_good_outcome(adverse, per_group):
    result = certified(adverse, approve=0.3, per_group=per_group)
    cuts = np.array(list(result.thresholds.values()))[PEOPLE.attributes[0].codes]
    assert np.mean((PEOPLE.scores["score"] >= cuts) != adverse) == pytest.approx(0.3, abs=0.015)


def test_the_threshold_in_use_is_the_before_and_has_no_say_in_the_choice(lend):
    plain, theirs = lend(), lend(threshold=0.8)
    assert theirs.thresholds == plain.thresholds and (plain.in_use, theirs.in_use) == (None, 0.8)
    found = finding(theirs)
    assert (
        "But it approves 84.4% of people, compared with 31.5% at the threshold in use (0.8)" in found.headline
    )
    assert found.tone == "unsure" and "approve" in theirs.warnings[-1]
    assert "scale of these scores" in lend(threshold=80).warnings[1]


def test_a_share_that_cannot_be_had_is_no_solution_and_names_the_nearest(lend):
    result = lend(approve=0.35)
    assert result.thresholds is None and "while approving 35%" in finding(result).headline
    assert lend(approve=round(result.nearest_share, 2) + 0.05).thresholds
    assert lend(approve=0.35, per_group=True).candidate.approved.after == pytest.approx(0.35, abs=0.01)


def test_dearer_errors_are_in_the_headline(lend):
    costs = {"cost": {"fp": 5, "fn": 1}, "threshold": 0.8}
    assert "useless" in finding(lend(**costs)).headline
    found = finding(lend(**costs, per_group=True))
    assert "errors cost 13% more" in found.headline and "No group loses" not in found.detail


def test_earlier_settings_keep_their_comparison_and_an_idle_option_is_named(lend):
    saved = {"criteria": {"threshold": 0.8}}
    assert lend(settings=saved).to_dict() == lend().to_dict()
    assert lend(settings=saved, approve=0.8).in_use == 0.8
    assert "no effect" in lend(approve_within=0.1).warnings[0]


def test_the_command_and_the_report_agree_with_python(lend, evenhand_json, tmp_path):
    flags = [f"--{name}={column}" for name, column in ROLES.items()]
    flags += ["--require=selection_rate=80", "--threshold=0.8", "--cost=fp=2", "--cost=fn=1", "--approve=0.8"]
    printed = evenhand_json("certify", FILE, *flags)
    assert printed == lend(threshold=0.8, cost={"fp": 2, "fn": 1}, approve=0.8).to_dict()
    saved = {"scores": False, "certify": {"require": {"selection_rate": 80}, "follows_audit": True}}
    audit(FILE, **ROLES, threshold=0.8, settings=saved, report=tmp_path / "report.html")
    opening = (tmp_path / "report.html").read_text().partition("<body>")[2].partition("The evidence")[0]
    assert (
        "compared with 31.5% at the threshold in use" in opening and "how far it moves the share" in opening
    )
