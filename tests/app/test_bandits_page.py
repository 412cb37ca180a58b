import html
import random
from pathlib import Path

import pytest

from dashboard.bandits import work
from dashboard.shared import memory
from fairness_core.bandit import compare_learners
from fairness_core.bandit.ordinary.words import comparison_finding
from sample_data import path, tutoring

VIEWS = ("Harm and help", "Safe steps", "Over time", "Tables")


def finding(app):
    assert not app.exception
    return html.unescape(next(each.proto.body for each in app.get("html") if "finding " in each.proto.body))


def upload(app, content):
    app.selectbox(key="log.source").set_value("Your own log").run()
    app.file_uploader[0].set_value(("log.csv", content, "text/csv")).run()
    assert not app.exception


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


def test_it_opens_on_the_synthetic_study_with_the_commands_numbers(open_page):
    expected = comparison_finding(
        compare_learners(path(tutoring.FILE), **tutoring.ROLES, share={"women": 0.25})
    )
    shown = finding(open_page("bandits"))
    assert expected.headline in shown
    assert f"Synthetic study. {expected.detail}" in shown


def test_a_slider_replays_only_its_own_learner(open_page, monkeypatch):
    monkeypatch.setattr(memory, "_shared", {})
    app, replayed, replay = open_page("bandits"), [], work.replay
    monkeypatch.setattr(
        work, "replay", lambda deck, key, *a, **k: replayed.append(key) or replay(deck, key, *a, **k)
    )
    app.select_slider(key="bandits.delta").set_value(0.2).run()
    assert replayed == []
    app.slider(key="bandits.epsilon").set_value(0.5).run()
    app.select_slider(key="bandits.tau").set_value(2).run()
    assert replayed == ["epsilon_greedy", "boltzmann"]
    open_page("bandits")
    assert len(replayed) == 2


def test_little_data_reads_as_no_solution_found(open_page):
    app = open_page("bandits")
    app.number_input(key="bandits.rows").set_value(60).run()
    assert "No Solution Found" in finding(app)
    assert not app.error


def test_the_thesis_is_shown_beside_ours(open_page):
    app = open_page("bandits")
    app.session_state["bandits.view"] = "The thesis"
    table = app.run().dataframe[0].value.set_index(["Learner", "Group"])
    assert table.loc[("Boltzmann", "women"), "Return, printed"] == "0.0860 ± 0.0037"
    assert float(table.loc[("Boltzmann", "women"), "Return, ours"]) == pytest.approx(0.183, abs=0.005)


def test_the_real_rows_upload_as_they_are(open_page, outside_data, monkeypatch):
    app = open_page("bandits")
    monkeypatch.setattr(memory, "_shared", {})
    upload(app, outside_data("tutoring_study.csv").read_bytes())
    assert "certifies a policy for both groups" in finding(app)
    assert labelled(app.multiselect, "Means").value == ["-9"]
    labelled(app.multiselect, "Means").set_value([]).run()
    assert "Harm to gender -9 could not be ruled out" in finding(app)
    assert not memory._shared


def test_a_bad_range_is_a_sentence_beside_the_control_that_mends_it(open_page):
    app = open_page("bandits")
    upload(app, path(tutoring.FILE).read_bytes())
    labelled(app.number_input, "Highest").set_value(5).run()
    assert "outside the reward range" in app.error[0].value
    labelled(app.number_input, "Highest").set_value(10).run()
    assert "safe learner" in finding(app)


def test_a_log_too_thin_to_replay_still_gets_the_safe_learners_answer(open_page):
    app = open_page("bandits")
    upload(app, b"group,arm,reward\nx,a,1\nx,b,0\ny,a,1\ny,b,0\n")
    (key,) = [key for key in app.session_state["defaults"] if key.endswith(".view") and key != "bandits.view"]
    for view in VIEWS:
        app.session_state[key] = view
        assert "No Solution Found" in finding(app.run())


def test_a_loss_against_the_control_is_in_the_finding_once(open_page):
    app = open_page("bandits")
    upload(app, (Path(__file__).parents[1] / "cases" / "control_arm.csv").read_bytes())
    for label, column in (("Group", "sex"), ("Arm", "arm"), ("Reward", "y")):
        labelled(app.selectbox, label).set_value(column).run()
    for text in ("finding bad", "an equal mix of broken, control and new", "0.0855 for women"):
        assert text in finding(app)
    assert not app.warning


def test_settings_that_the_thesiss_algorithm_ignores_are_named(open_page):
    app = open_page("bandits")
    app.session_state["bandits.margin"], app.session_state["bandits.preset"] = 0.1, "thesis"
    assert "always uses Student's t" in finding(app.run())
    assert "has no margin" in app.warning[0].value


def test_no_mix_of_controls_ends_in_a_traceback(open_page):
    choices = {
        "delta": (0.001, 0.5),
        "epsilon": (0.0, 1.0),
        "tau": (0, 10),
        "share": (1, 99),
        "preset": ("default", "default", "thesis", "thesis, all"),
        "bound": ("bet", "t", "hoeffding"),
        "margin": (0.0, 1.0),
        "per_group": (False, True),
        "rows": (1, 14, 40, 2500),
        "horizon": (None, 50),
        "estimator": ("plain", "self-normalised", "doubly-robust"),
        "interval": ("paired", "pooled"),
        "view": VIEWS,
    }
    app, rng = open_page("bandits"), random.Random(0)
    for _ in range(12):
        for name, values in choices.items():
            app.session_state[f"bandits.{name}"] = rng.choice(values)
        assert not app.run().exception
