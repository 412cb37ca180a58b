import html
import random
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import pandas as pd
import pytest
from scipy import stats

from dashboard.bandits import warming
from dashboard.shared import memory
from fairness_core.bandit import case, compare_learners
from fairness_core.bandit.ordinary.words import comparison_finding
from fairness_core.bandit.trials import compute as trials
from sample_data import path, tutoring
from tests.app.wandering import Visitor, changing, following, pressing, reset, wander

VIEWS = ("Harm and help", "Safe steps", "Over time", "Tables")


def finding(app):
    assert not app.exception
    return html.unescape(next(each.proto.body for each in app.get("html") if "finding " in each.proto.body))


def upload(content, app=None):
    app = (app or Visitor("bandits", {"log.source": "Your own log"})).give("Data", "Your own log")
    if app.case.files:
        app.press("Remove file")
    return app.upload("An experiment's log", "log.csv", content)


def small_log(seed, rows=240, columns="group,arm,reward", groups="xy", arms="abc"):
    rng = random.Random(seed)
    cells = [(rng.choice(groups), rng.choice(arms)) for _ in range(rows)]
    lines = [f"{group},{arm},{int(rng.random() < (0.9 if arm == 'a' else 0.2))}" for group, arm in cells]
    return "\n".join([columns, *lines]).encode()


def test_it_opens_on_the_synthetic_study_with_the_commands_numbers(open_page):
    expected = comparison_finding(
        compare_learners(path(tutoring.FILE), **tutoring.ROLES, share={"women": 0.25})
    )
    shown = finding(open_page("bandits"))
    assert expected.headline in shown
    assert "Synthetic study. Each arm is a tutorial" in shown
    assert expected.detail in shown


def test_the_safe_steps_are_headed_by_the_changes_in_their_own_table():
    app = Visitor("bandits", {"bandits.view": "Safe steps"})
    changes = app.dataframe[0].value["Change"]
    assert all(f"{float(change):+.2f} for the group" in finding(app) for change in changes)


@pytest.fixture
def replayed(monkeypatch):
    """The learner and the horizon of each replay. Long ones are cut short here, to save time."""
    calls, replay = [], case.replay

    def recorded(rewards, learner, how, progress=None):
        if progress is None:  # from the background thread that an earlier test started
            return replay(rewards, learner, how)
        calls.append((learner, how.horizon))
        return replay(replace(rewards, horizon=50) if how.horizon else rewards, learner, how)

    monkeypatch.setattr(memory, "_shared", {})
    monkeypatch.setattr(case, "replay", recorded)
    return calls


def test_a_slider_replays_only_its_own_learner(replayed):
    app = Visitor("bandits", {"bandits.horizon": "50"})
    replayed.clear()
    app.give("δ", 0.2)
    assert replayed == []
    app.give("ε", 0.5).give("τ", 2)
    assert replayed == [("epsilon_greedy", 50), ("boltzmann", 50)]
    Visitor("bandits", {"bandits.horizon": "50"})
    assert len(replayed) == 2


def test_replays_made_in_advance_are_used_and_give_the_same_numbers(replayed, monkeypatch):
    link = {"bandits.epsilon": "0.57", "bandits.tau": "2"}
    monkeypatch.setattr(warming, "_replayed", {})
    monkeypatch.setattr(warming, "EPSILONS", warming.EPSILONS[57:58])
    monkeypatch.setattr(warming, "TAUS", (2,))
    monkeypatch.setattr(warming, "PERCENTS", (40,))
    cold_share = finding(Visitor("bandits", {"bandits.share": "40"}))
    monkeypatch.setattr(warming, "prepare_once", lambda _, steps: list(steps))
    cold = finding(Visitor("bandits", link))
    monkeypatch.setattr(warming, "prepare_once", Mock())
    memory._shared.clear()
    replayed.clear()
    assert finding(Visitor("bandits", link)) == cold
    assert [learner for learner, _ in replayed] == ["uniform", "ucb", "thompson"]
    replayed.clear()
    assert (finding(Visitor("bandits", {"bandits.share": "40"})), replayed) == (cold_share, [])
    Visitor("bandits", link | {"bandits.share": "30"})
    assert len(replayed) == 5


def test_no_link_starts_a_long_replay(replayed):
    link = {"bandits.horizon": "100000", "bandits.long": "true"}
    app = Visitor("bandits", link)
    assert {horizon for _, horizon in replayed} == {5000}
    assert "Allow a long replay" in app.warning[0].value
    app.give("Allow a long replay", True)
    assert (replayed[-1][1], len(app.warning)) == (100_000, 0)
    assert not app.follow(link).control("Allow a long replay").value


def test_a_lessons_link_opens_at_the_lessons_share():
    app = Visitor("bandits", {"bandits.rows": "200"}).give("The minority's share", 70)
    app.follow({"choice.lesson": "The price of safety"}, "lessons").press("Open the safe learner")
    assert (app.control("The minority's share").value, app.control("Data size").value) == (25, 500)


def test_a_second_file_inherits_nothing_even_if_it_is_the_same():
    app = upload(small_log(0))
    untouched = app.screen()
    for label, value in (("δ", 0.3), ("Highest", 4.0), ("The minority's", 10), ("Seed", 4), ("Means", ["x"])):
        app.give(label, value)
    assert app.screen() != untouched
    assert upload(small_log(0), app).screen() == untouched


def test_how_it_is_read_wipes_nothing():
    app = upload(small_log(0, columns="u,v,w"))
    given = {"Group": "u", "Arm": "v", "Reward": "w", "Highest": 2.0, "δ": 0.3, "The minority's": 10}
    for label, value in given.items():
        app.give(label, value)
    before = finding(app)
    app.give("Encoding", "cp1252").give("Separator", ";").give("Separator", ",")
    assert {label: app.control(label).value for label in given} == given
    assert finding(app) == before


def test_little_data_reads_as_no_solution_found():
    app = Visitor("bandits", {"bandits.rows": "60"})
    assert "No Solution Found" in finding(app)
    assert not app.error


def test_the_thesis_is_shown_beside_ours():
    app = Visitor("bandits", {"bandits.view": "The thesis"})
    table = app.dataframe[0].value.set_index(["Learner", "Group"])
    assert table.loc[("Boltzmann", "women"), "Return, printed"] == "0.0860 ± 0.0037"
    ours = {key: tuple(map(float, text.split(" ± "))) for key, text in table["Return, ours"].items()}
    assert ours["Boltzmann", "women"][0] == pytest.approx(0.183, abs=0.005)
    scores = pd.read_csv(path(tutoring.FILE)).query("gender == 'women'")["score"] / 10
    low, high = stats.ttest_1samp(scores, 0).confidence_interval(0.975)
    assert ours["Uniform", "women"] == pytest.approx((scores.mean(), (high - low) / 2), abs=1e-4)


def test_the_real_rows_upload_as_they_are(outside_data, monkeypatch):
    monkeypatch.setattr(memory, "_shared", {})
    app = upload(outside_data("tutoring_study.csv").read_bytes())
    assert "certifies a policy for both groups" in finding(app)
    assert app.control("Means").value == ["-9"]
    assert "Harm to the group “gender -9” could not be ruled out" in finding(app.give("Means", []))
    assert not memory._shared


def test_a_bad_range_is_a_sentence_beside_the_control_that_fixes_it():
    app = upload(small_log(0)).give("Highest", 0.5)
    assert "outside the reward range" in app.error[0].value
    assert "safe learner" in finding(app.give("Highest", 1))


def test_a_log_too_thin_to_replay_still_gets_the_safe_learners_answer():
    app = upload(b"group,arm,reward\nx,a,1\nx,b,0\ny,a,1\ny,b,0\n")
    for view in VIEWS:
        assert "No Solution Found" in finding(app.choose("view", view, app.case))


def test_a_loss_against_the_control_is_in_the_finding_once():
    app = upload((Path(__file__).parents[1] / "cases" / "control_arm.csv").read_bytes())
    app.give("Group", "sex").give("Arm", "arm").give("Reward", "y")
    assert app.control("Compare with").value == "control"
    assert "cannot show a safe gain over control" in finding(app)
    app.give("Compare with", "")
    for text in (
        "finding bad",
        "an equal mix of the arms “broken”, “control” and “new”",
        "0.0855 for the group “women”",
    ):
        assert text in finding(app)
    assert not app.warning


def test_an_upload_opens_on_the_decision_and_the_sample_on_the_bandits():
    app = upload(small_log(0))
    assert [tab.label for tab in app.tabs][:2] == ["Ship or not", "Harm and help"]
    assert "Compared with arm a, the ordinary" in finding(app.choose("view", "Harm and help", app.case))
    assert app.controls("ε") and not app.choose("view", "Ship or not", app.case).controls("ε")
    assert app.give("Data", "Synthetic study").tabs[0].label == "Harm and help"


def test_typed_shares_a_margin_and_a_new_file(experiment_log):
    app = upload(experiment_log)
    assert "contradict" in finding(app) + app.warning[0].value
    assert "there are 2 arms" in app.give("Allocation", "80/10/10").error[0].value
    app.give("Allocation", "80/20").give("Policy to test", "mix").give("Shares of control", "25/75")
    assert "certifies your policy, 75% variant B and 25% control," in finding(app) and not app.warning
    assert "passes for no group" in finding(app.give("Guardrails", ["complaints"]))
    read_back = " ".join(caption.value for caption in app.caption).replace("\\", "")
    assert "(control 80, B 20)" in read_back and "complaints, from 0 to 1, must not rise" in read_back
    assert "a loss of up to 0.3 in complaints" in finding(app.give("Margin for complaints", 0.3))
    app.choose("view", "The rule", app.case).upload("A file with", "new.csv", b"sex,id\nf,1\n")
    assert app.download("Download each person's arm").split()[-1] == "f,1,0.75,0.25"


@pytest.fixture
def experiment_log():
    rng = random.Random(0)
    people = [(rng.choice("fm"), rng.random() < 0.2) for _ in range(1500)]
    rows = [
        f"{sex},{'B' if new else 'control'},{rng.random() < 0.3 + 0.4 * new},{rng.random() < 0.1 + 0.1 * new}"
        for sex, new in people
    ]
    return "\n".join(["sex,variant,converted,complaints", *rows]).encode()


def test_the_hillstrom_file_uploads_as_it_is(outside_data):
    app = Visitor("bandits", {"log.source": "Your own log"})
    app.upload("An experiment's log", "hillstrom.csv.gz", outside_data("hillstrom_email.csv.gz").read_bytes())
    app.give("**Which column holds the groups", "zip_code").give("Reward", "spend")
    assert (app.control("Compare with").value, app.control("Highest").value) == ("No E-Mail", 500)
    app.give("Policy to test", "=Mens E-Mail")
    assert app.dataframe[0].value["Change"].tolist() == ["+0.76", "+0.80", "+0.74"]


def test_the_second_sample_is_called_synthetic_and_shows_the_rule():
    app = Visitor("bandits", {"log.source": "Synthetic A/B test", "shop.view": "The rule"})
    assert "certifies a rule" in finding(app) and "Synthetic A/B test." in finding(app)
    assert any("It harms the group “60 and over”" in text.value.replace("\\", "") for text in app.markdown)
    assert "the synthetic A/B test" in app.choose("view", "Ship or not", app.case).download(
        "Download the report"
    )


def test_settings_that_the_thesiss_algorithm_ignores_are_named():
    app = Visitor("bandits", {"bandits.margin": "0.1", "bandits.preset": "Thesis"})
    assert "always uses Student's t" in finding(app)
    assert "has no margin" in app.warning[0].value


def test_no_mix_of_controls_ends_in_a_traceback():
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
    app, rng = Visitor("bandits"), random.Random(0)
    for _ in range(12):
        for name, values in choices.items():
            app.case.set(name, rng.choice(values))
        assert not app.run().exception


def test_any_actions_on_an_experiment(experiment_log):
    def upload_the_log(app, rng):
        upload(experiment_log, app).give("Allocation", "80/20")

    def start(app):
        if not app.case.files:
            upload_the_log(app, None)

    decisive = (
        "Compare",
        "Policy",
        "Guardrails",
        "Features",
        "Also",
        "Less",
        "Margin",
        "δ",
        "A policy for",
        "Cap",
    )
    actions = [changing(only=decisive, within={"Cap": (None, 0.5)})] * 8 + [upload_the_log]
    link = {"log.source": "Your own log"}
    wander(
        "bandits",
        actions,
        steps=8,
        link=link,
        prepare=start,
        report=lambda app: app.download("Download the report"),
    )


def test_any_actions(monkeypatch):
    monkeypatch.setattr(trials, "_MOST_TRIALS", 20)
    logs = [small_log(1, 120), small_log(2, 90, "sex,variant,click", "fmx", "ab")]
    links = [
        {"bandits.rows": "200", "bandits.horizon": "50", "bandits.view": "Tables"},
        {"bandits.rows": "300", "bandits.share": "70", "bandits.preset": "Thesis", "bandits.tau": "1e400"},
    ]

    def upload_a_log(app, rng):
        upload(rng.choice(logs), app)

    def open_a_view(app, rng):
        app.choose("view", rng.choice((*VIEWS, "Ship or not")), app.case)

    def report(app):
        if not app.controls("Download the report"):
            app.choose("view", "Tables", app.case)
        return app.download("Download the report")

    quick = {"Data size": (60, 90), "Horizon": (None, 50)}
    change = changing(within=quick)
    actions = [
        *[change] * 4,
        *[upload_a_log] * 2,
        open_a_view,
        pressing("Remove file"),
        reset,
        following(links),
    ]
    wander("bandits", actions, steps=10, link=links[0], report=report)
