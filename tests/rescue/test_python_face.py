import subprocess
import sys

import plotly.graph_objects as go
import pytest
from pytest import approx

from fairness_core import InputError
from fairness_core.render.blocks import Chart
from fairness_core.rescue import Outcome, Stakeholder, analyse, small_problem
from fairness_core.rescue.present.summary import describe, overall


def test_an_analysis_prints_its_finding_and_has_a_row_for_each_person():
    shares = {}
    result = analyse(
        "price", norms="life-first", budget=3, progress=lambda done, task: shares.setdefault(task, done)
    )
    assert " ".join(overall(result).headline.split()[:8]) in repr(result)
    assert "5.9648" in repr(result)
    assert len(repr(result)) < 1500
    frame = result.to_frame().set_index("person")
    assert frame["threshold"].to_dict() == result.thresholds
    assert frame["found"].to_dict() == result.policy.found
    assert frame["ruled_found"].to_dict() == result.ruled.policy.found
    assert shares["Tier 1: searching over rewards"] < shares["Tier 2: finding the thresholds"] < 1

    charts = [block for block in describe(result, on_paper=True) if isinstance(block, Chart)]
    assert len(charts) == 4
    for figure in [result.plot(), *(chart.figure for chart in charts)]:
        assert go.Figure(figure.to_dict()).data  # plotly checks every option


def test_a_problem_of_one_person_under_impossible_rulings_has_a_table_and_a_plot():
    problem = small_problem(
        stakeholders=[Stakeholder("A")],
        states={"start": {"try": {"saved": 0.4, "missed": 0.6}}},
        outcomes={"saved": Outcome(saved=["A"]), "missed": Outcome()},
    )
    result = analyse(problem, rulings={"rulings": [{"verdict": "must", "event": "save", "probability": 1}]})
    assert result.to_frame()["found"].tolist() == approx([0.4])
    assert result.to_frame()["ruled_found"].isna().all()
    assert "No policy can meet" in result.plot().layout.annotations[0].text.replace("<br>", " ")


def test_a_missing_scenario_is_explained():
    with pytest.raises(InputError, match="'calm', 'trolley'"):
        analyse()


def test_an_analysis_imports_no_plotly():
    code = (
        "import sys, fairness_core.rescue as r; repr(r.analyse('price')); assert 'plotly' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)
