import numpy as np
import pandas as pd
import pytest

import evenhand as face
from fairness_core.audit.findings import words
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.purposes import PURPOSES
from sample_data import path

LOANS = {"group": "ethnicity", "score": "established_score", "threshold": 0.5, "label": "repaid"}
LENDING = path("lending_synthetic.csv")


def counts(*groups):
    """Each group as (TN, FP, FN, TP)."""
    cells = [(g, cell // 2, cell % 2, n) for g, own in enumerate(groups) for cell, n in enumerate(own)]
    frame = pd.DataFrame(cells, columns=["g", "y", "p", "n"])
    return {"source": frame, "group": "g", "label": "y", "prediction": "p", "count": "n"}


def finding(result):
    return words.finding(result.audits[0], result.alpha)


@pytest.mark.parametrize("purpose", PURPOSES)
def test_a_purpose_changes_no_number_and_only_hiring_gets_the_hiring_tables(purpose):
    plain, result = (face.audit(LENDING, **LOANS, selection=True, purpose=one) for one in (None, purpose))
    assert result.audits[0].parity == plain.audits[0].parity
    assert 3 <= len(result.audits[0].leading) <= 4 and not plain.audits[0].leading
    assert result.selection.adverse == (purpose == "risk")
    assert bool(result.selection.local_law_144) == (purpose == "hiring") and plain.selection.local_law_144


def test_whatever_a_purpose_sets_can_be_overridden(evenhand_json):
    flags = [f"--{name}={value}" for name, value in LOANS.items()]
    more = ["--purpose=risk", "--no-adverse", "--law-tables", "--selection", "--lead=npv", "--require=tpr=50"]
    result = evenhand_json("audit", LENDING, *flags, *more)
    assert result["audits"][0]["leading"] == ["npv", "tpr"]
    assert not result["selection"]["adverse"] and result["selection"]["local_law_144"]


def test_saved_settings_and_the_query_keep_an_override(tmp_path):
    face.audit(LENDING, **LOANS, purpose="risk", adverse=False, save_settings=tmp_path / "saved.json")
    for again in ({}, {"purpose": "risk"}):
        assert face.audit(LENDING, settings=tmp_path / "saved.json", **again).audits[0].good_outcome is None
    assert "--no-adverse" in face.counts_query("loans", settings=tmp_path / "saved.json").command


def test_a_model_of_default_is_described_as_the_same_model_of_repayment_is():
    rows = pd.read_csv(LENDING)
    approved = rows.established_score >= 0.5
    forward, backward = (
        face.audit(group=rows.ethnicity, prediction=p, label=y, purpose="lending", adverse=adverse).audits[0]
        for p, y, adverse in ((approved, rows.repaid, False), (~approved, 1 - rows.repaid, True))
    )
    for one, other in zip(forward.leading[1:], backward.leading[1:], strict=True):
        assert words.meaning(forward, one) == words.meaning(backward, other)
        assert forward.parity[one].bps == pytest.approx(backward.parity[other].bps)
    assert words.meaning(forward, "tpr") == "the share who are approved, among applicants who repay"


def test_a_metric_that_does_not_lead_cannot_hide_behind_those_that_do():
    alike_but_for_misses = counts((40_000, 10_000, 1_000, 49_000), (40_000, 10_000, 4_000, 46_000))
    found = finding(face.audit(**alike_but_for_misses, purpose="hiring"))
    assert "meets the target of 80 on 3 of 3 main metrics" in found.headline and "FNR" in found.headline
    assert found.tone == "unsure"


def test_the_four_fifths_rule_is_not_applied_to_a_screening_test():
    rarer_in_one = counts((8_100, 900, 100, 900), (4_500, 500, 500, 4_500))
    said = {one: finding(face.audit(**rarer_in_one, purpose=one)) for one in ("medical", "hiring")}
    assert "four-fifths" not in str(said["medical"]) and "four-fifths" in str(said["hiring"])


def test_without_labels_selection_rates_lead_and_another_metric_is_refused():
    hires = {
        "source": path("berkeley_1973.csv"),
        "group": "sex",
        "selected": "admitted",
        "total": "applicants",
    }
    assert face.audit(**hires, purpose="medical").audits[0].leading == ("selection_rate",)
    with pytest.raises(face.InputError, match="without true labels"):
        face.audit(**hires, lead="fpr")


def test_the_further_steps_start_from_the_leading_metrics():
    both = LOANS | {"score": ["established_score", "revised_score"]}
    assert face.compare(LENDING, **both, purpose="medical").choice.metrics == ("fnr", "fpr", "ppv")
    assert face.audit_scores(LENDING, **LOANS, purpose="risk").metric == "fpr"
    assert face.find_subgroups(LENDING, **LOANS, purpose="medical").metric == "fnr"


@pytest.mark.parametrize("seed", range(20))
def test_the_headline_counts_the_leading_metrics_and_is_green_only_if_none_is_below(seed):
    random = np.random.default_rng(seed)
    cells = (random.integers(100, 4000, 4) * random.uniform(0.85, 1.15, (2, 4))).round()
    result = face.audit(**counts(*cells), purpose=random.choice(["hiring", "lending", "medical", "other"]))
    audit, found = result.audits[0], finding(result)
    below = {name for name in METRICS if audit.parity[name].verdict == "below"} - {"base_rate"}
    if leading := below.intersection(audit.leading):
        assert f"{len(leading)} of {len(audit.leading)} main metrics" in found.headline
    assert (found.tone == "bad") == bool(leading)
    assert not (below and found.tone == "good")


def test_a_plot_without_labels_shows_the_groups_and_not_one_score():
    result = face.audit(path("berkeley_1973.csv"), group="sex", selected="admitted", total="applicants")
    assert list(result.plot().layout.yaxis.ticktext) == ["Female", "Male"]
