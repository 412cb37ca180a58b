import io
import json
import random
import re
import threading
import time
from contextlib import nullcontext
from itertools import cycle

import numpy as np
import pandas as pd
import pytest

from dashboard.audit.data import SAVED
from dashboard.history import results, runs
from dashboard.shared import memory
from dashboard.shared.waiting import time_left
from fairness_core.audit.settings import Settings
from fairness_core.base import jobs
from fairness_core.history import compare_windows
from fairness_core.history.training import held_out
from fairness_core.tables import Upload, open_table
from sample_data import histories
from tests.app.wandering import Visitor, changing, has_the_findings, wander

SIDE = "To open the audit, first say what a positive prediction means for the person"
FAVOURABLE = "A favourable outcome, such as being hired"
ADVERSE = "An adverse outcome, such as being rated high-risk"
EVENTS = histories.arrests(150).assign(group=lambda f: f.group.where(f.person % 10 > 0, "C"))


def labelled(widgets, label):
    return next(widget for widget in widgets if label in widget.label)


def finding(app):
    assert not app.exception
    return " ".join(html.proto.body for html in app.get("html") if 'class="finding' in html.proto.body)


def sample():
    return Visitor("history", {"choice.histories": "Run a sample"})


def upload(app, frame):
    return app.upload("Upload a table", "events.csv", frame.to_csv(index=False).encode())


def uploaded(frame):
    return upload(Visitor("history", {"choice.histories": "Run your file"}), frame)


def started(app, windows):
    labelled(app.text_input, "Windows").set_value(windows)
    labelled(app.number_input, "Repeats").set_value(1).run()
    return labelled(app.button, "Run").click().run()


def on_tab(app, label):
    return app.choose("view", label, app.case)


def file_names(app):
    offered = app._media._deferred_callables
    return {offered[button.proto.deferred_file_id]["filename"] for button in app.controls("Download")}


def controls(app):
    kinds = ("selectbox", "multiselect", "slider", "number_input", "text_input")
    return {widget.label: widget.value for kind in kinds for widget in app.get(kind)}


def until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def finished(app):
    until(lambda: not any(button.label == "Cancel" for button in app.run().button))
    return app


@pytest.fixture
def trainer(monkeypatch):
    """In place of training: one window is finished each time that `allow` is released."""

    class Trainer:
        allow, asked, stopped = threading.Semaphore(0), [], []

    def train(records, training, windows, progress):
        Trainer.asked.append(list(windows))
        size = sum(int(held_out(records.person, training, r).sum()) for r in range(training.repeats))
        try:
            for place, window in enumerate(windows):
                while not Trainer.allow.acquire(timeout=0.01):
                    progress(place / len(windows), f"Window {window}")
                yield window, np.random.default_rng(window).random(size)
        finally:
            Trainer.stopped.append(list(windows))

    monkeypatch.setattr(runs, "train", train)
    monkeypatch.setattr(jobs, "_shared", {})
    monkeypatch.setattr(jobs, "_line", [])
    return Trainer


@pytest.fixture
def small_sample(monkeypatch):
    """Its histories are short, so its default run has three windows."""
    monkeypatch.setattr(memory, "_shared", {})
    memory.shared("history:sample", None, lambda: open_table(EVENTS.groupby("person").head(3)))


def test_the_papers_choice_follows_the_required_bps():
    app = Visitor("history")
    assert "A window of 5 cycles" in finding(app)
    assert "No window qualifies" in finding(labelled(app.slider, "FPR").set_value(90).run())
    assert "A window of 5 cycles" in finding(labelled(app.button, "Reset").click().run())
    assert "A window of 20 cycles" in finding(labelled(app.slider, "TNR").set_value(91).run())


def test_an_upload_gives_the_commands_numbers_and_stays_out_of_the_link():
    app = uploaded(EVENTS)
    labelled(app.text_input, "Windows").set_value("0, 3")
    labelled(app.number_input, "Repeats").set_value(2).run()
    finished(labelled(app.button, "Run").click().run())
    labelled(app.multiselect, "Compare in").set_value(["A", "B"]).run()
    options = histories.ROLES | {"outcome": "next", "last": "drop", "window": [0, 3], "repeats": 2}
    expected = compare_windows(
        Upload("events.csv", EVENTS.to_csv(index=False).encode()), **options, keep={"group": ["A", "B"]}
    )
    ranked = next(table.value for table in app.dataframe if "Worst BPS" in table.value)
    assert ranked["Worst BPS"].tolist() == [f"{s.worst.bps:.1f}" for s in expected.choice.standings]
    assert ranked["Accuracy"].tolist() == [f"{model.accuracy:.1%}" for model in expected.models]
    assert set(app.query_params) <= {"choice.histories"}

    labelled(app.multiselect, "Compare in").set_value(["A"]).run()
    assert "two groups" in app.error[0].value
    labelled(app.multiselect, "Compare in").set_value([])
    labelled(app.number_input, "Seed").set_value(1).run()
    assert "settings have changed" in app.warning[0].value
    assert finding(app)


def test_open_questions_are_asked_and_mistakes_explained():
    months = EVENTS.groupby("person").cumcount()
    frame = EVENTS.assign(
        arrested=[f"{month % 12 + 1:02}/03/{2000 + month // 12}" for month in months],
        convicted=np.where(EVENTS.convicted, "Guilty", "Cleared"),
    )
    app = uploaded(frame)
    assert labelled(app.selectbox, "Label").value == "convicted"
    labelled(app.radio, "could be swapped").set_value("month-first").run()
    assert "Run" not in [button.label for button in app.button]
    labelled(app.multiselect, "positive class").set_value(["Guilty"]).run()
    labelled(app.selectbox, "What is predicted").set_value("column").run()
    assert "Run" in [button.label for button in app.button]
    assert any("not used as a feature" in caption.value for caption in app.caption)
    assert "A window is" in labelled(app.text_input, "Windows").set_value("few").run().error[0].value
    assert "numbered by cycle" in labelled(app.selectbox, "Each row is").set_value(True).run().error[0].value
    assert not app.exception


def test_a_wide_file_is_recognised():
    cycles = EVENTS.assign(cycle=EVENTS.groupby("person").cumcount() + 1)
    wide = cycles.pivot(
        index=["person", "group"], columns="cycle", values=["arrested", "offence", "convicted"]
    )
    wide.columns = pd.Index([f"{name}_{cycle}" for name, cycle in wide.columns])
    app = uploaded(wide.reset_index())
    assert labelled(app.selectbox, "Time").value == "arrested"
    assert any(f"{len(EVENTS) - 150:,} records" in text.value for text in app.markdown)


def test_a_run_survives_a_visit_elsewhere_and_a_cancel_keeps_what_has_finished(trainer):
    app = uploaded(EVENTS)
    started(app, "0 1 2")
    app.switch_page("home/page.py").run()
    trainer.allow.release()
    app.switch_page("history/page.py")
    until(lambda: "1 of 3 windows" in finding(app.run()))
    labelled(app.button, "Cancel").click().run()
    until(lambda: trainer.stopped)
    assert "1 of 3 windows" in finding(app.run())
    trainer.allow.release(2)
    assert "Partial" not in finding(finished(labelled(app.button, "Resume").click().run()))
    labelled(app.text_input, "Windows").set_value("0 1 2 3").run()
    labelled(app.button, "Run").click().run()
    labelled(app.button, "Remove file").click().run()
    until(lambda: len(trainer.stopped) == 3)
    assert trainer.asked == [[0, 1, 2], [1, 2], [3]]
    assert not finding(app)


def test_a_cancelled_runs_screen_report_and_predictions_say_what_is_missing(trainer):
    trainer.allow.release()
    app = started(uploaded(EVENTS), "0 1 2")
    until(lambda: finding(app.run()))
    on_tab(labelled(app.button, "Cancel").click().run(), "Predictions")
    for said in (finding(app), app.download("Download report")):
        assert "Partial result, 1 of 3 windows" in said
        assert "Windows 1 and 2 are missing" in said
    assert "lacks windows 1 2" in app.download("Download predictions")
    assert file_names(app) == {"history-partial-windows.html", "history-partial-predictions.csv"}

    until(lambda: trainer.stopped)
    trainer.allow.release(2)
    finished(app.press("Resume"))
    assert file_names(app) == {"history-windows.html", "history-predictions.csv"}
    assert "Partial result" not in finding(app) + app.download("Download report")


def test_predictions_that_are_open_in_the_audit_go_with_their_file(trainer):
    trainer.allow.release()
    app = started(uploaded(EVENTS), "0 1")
    until(lambda: finding(app.run()))
    on_tab(app.press("Cancel"), "Predictions").give(SIDE, FAVOURABLE).press("Open in the audit")
    handed = app.case
    assert app.page.name == "audit"
    assert app.findings
    assert any("partial" in html.proto.body for html in app.get("html"))
    assert b"Window 1 is missing" in handed.files[SAVED].upload.content
    offered = app.control("Data").options

    app.follow({"choice.histories": "Run your file"}, "history").press("Remove file").follow({}, "audit")
    assert not (handed.files or handed.contents.results)
    assert "no longer in memory" in app.info[0].value and not app.findings
    assert not any("partial" in html.proto.body for html in app.get("html"))
    assert len(app.give("Data", "COMPAS").control("Data").options) == len(offered) - 1


def test_the_audit_gets_the_scores_and_gives_the_same_numbers(trainer, monkeypatch):
    monkeypatch.setattr(results, "_CELLS_AT_A_TIME", 100)
    trainer.allow.release(2)
    app = on_tab(finished(started(uploaded(EVENTS), "0 1")), "Predictions")
    predictions = app.download("Download predictions")
    handed = app.give("Window to audit", "1").give(SIDE, FAVOURABLE).press("Open in the audit").case
    assert handed.files["main"].upload.content.decode() == predictions
    settings = json.loads(handed.files[SAVED].upload.content)
    assert (settings["roles"]["score"], settings["criteria"]["threshold"]) == (["score_1"], 0.5)
    assert app.control("Score threshold").value == 0.5
    rows = pd.read_csv(io.StringIO(predictions))
    assert (rows["score_1"] >= 0.5).astype(int).tolist() == rows["window_1"].tolist()
    app.choose("step", "Models")
    ranked = next(table.value for table in app.dataframe if "Worst BPS" in table.value)
    accuracies = {f"score_{w}": f"{(rows[f'window_{w}'] == rows['outcome']).mean():.1%}" for w in (0, 1)}
    assert dict(zip(ranked["Model"], ranked["Accuracy"], strict=True)) == accuracies


@pytest.mark.parametrize(("side", "adverse"), [(FAVOURABLE, False), (ADVERSE, True)])
def test_an_upload_reaches_the_audit_only_when_its_outcome_has_a_side(trainer, side, adverse):
    trainer.allow.release(2)
    app = on_tab(finished(started(uploaded(EVENTS), "0 1")), "Predictions")
    assert app.control(SIDE).value is None and app.control("Open in the audit").disabled
    handed = app.give(SIDE, side).press("Open in the audit").case
    assert Settings.load(handed.files[SAVED].upload.content, "settings").criteria.adverse is adverse


def test_large_predictions_are_written_with_progress_before_they_are_offered(trainer, monkeypatch):
    trainer.allow.release(2)
    app = on_tab(finished(started(uploaded(EVENTS), "0 1")), "Predictions")
    small, reported = app.download("Download predictions"), []
    monkeypatch.setattr(results, "_CELLS_WITHOUT_PROGRESS", 10)
    monkeypatch.setattr(results, "_CELLS_AT_A_TIME", 100)
    assert not app.run().controls("Download predictions")
    monkeypatch.setattr(results, "progress_bar", lambda: nullcontext(lambda _, task: reported.append(task)))
    assert app.press("Prepare the predictions file").download("Download predictions") == small
    assert reported.count("Writing the predictions") > 1


def test_a_standing_fits_its_column_and_the_reasons_are_listed_in_full():
    app = Visitor("history", {"history.paper.fpr": "82", "history.paper.tnr": "90"})
    standings = app.dataframe[0].value.set_index("Window")["Standing"]
    assert set(standings) == {"Chosen", "Qualifies", "Ruled out"}
    reasons = next(each.value for each in app.markdown if "ruled out because" in each.value)
    named = re.findall(r"\d+", " ".join(line.partition("is ruled out")[0] for line in reasons.splitlines()))
    assert sorted(named) == sorted(standings[standings == "Ruled out"].index)
    assert "FPR BPS is below 82 and its TNR BPS is below 90" in reasons


def test_how_it_is_read_wipes_nothing_and_a_second_file_inherits_nothing(trainer):
    trainer.allow.release(2)
    app = uploaded(EVENTS)
    at_first = controls(app)
    labelled(app.multiselect, "Features").set_value(["age"])
    finished(started(app, "0 1"))
    labelled(app.multiselect, "Compare in").set_value(["A", "B"])
    labelled(app.slider, "FPR").set_value(10).run()
    before = controls(app), finding(app)
    labelled(app.number_input, "Header row").set_value(3).run()
    assert "Answer the questions about the file" in app.info[0].value
    labelled(app.number_input, "Header row").set_value(None).run()
    assert (controls(app), finding(app)) == before
    assert not app.warning
    labelled(app.selectbox, "Separator").set_value(",").run()
    assert (controls(app), finding(app)) == (before[0] | {"Separator": ","}, before[1])

    upload(labelled(app.button, "Remove file").click().run(), EVENTS)
    assert (controls(app), finding(app)) == (at_first, "")
    trainer.allow.release()
    finished(started(app, "0"))
    assert (labelled(app.slider, "FPR").value, labelled(app.multiselect, "Compare in").value) == (0, [])
    assert trainer.asked == [[0, 1], [0]]


@pytest.mark.parametrize("text", ["1e400", "-1", ""])
def test_no_value_in_a_link_crashes_the_page(trainer, small_sample, text):
    trainer.allow.release(3)
    judging = ["fpr", "accuracy", "rank", "tolerance"]
    form = ["outcome", "last", "feature", "category", "model", "window", "repeats", "split", "seed"]

    def follow(view, names):
        link = {"choice.histories": "Run a sample"} if view == "sample" else {"paper-view": text}
        return Visitor("history", link | {f"history.{view}.{name}": text for name in names})

    app = follow("paper", [*judging, "table"])
    assert "A window of 5 cycles" in finding(app)
    assert any("is not used" in toast.value for toast in app.toast)
    app = follow("sample", form)
    assert labelled(app.number_input, "Repeats").value == 10
    assert any("is not used" in toast.value for toast in app.toast)
    assert "window" in finding(finished(follow("sample", [*judging, "view", "metric", "audited"])))


def test_the_samples_default_run_is_one_for_all_and_outlives_one_visitors_cancel(trainer, small_sample):
    first, second = sample(), sample()
    labelled(first.button, "Cancel").click().run()
    trainer.allow.release(3)
    assert "worst Bias Parity Score" in finding(finished(second))
    assert "Partial" not in finding(second)
    assert not finding(first.run())
    assert finding(sample()) == finding(second)
    assert len(trainer.asked) == 1


def test_any_actions_leave_the_screen_and_the_report_as_a_fresh_visit_has_them():
    files = [EVENTS.query(f"person % 2 == {half}").groupby("person").head(3) for half in (0, 1)]

    def another_file(visitor, rng):
        if visitor.choose("choice.histories", "Run your file").case.files:
            visitor.press("Remove file")
        upload(visitor, rng.choice(files)).give("Repeats", 1)

    def open_a_tab(visitor, rng):
        return visitor.case.private and on_tab(visitor, rng.choice(["Windows ranked", "By group"]))

    def run(visitor):
        if not visitor.controls("Run"):
            return
        visitor.press("Run")
        until(lambda: not any(hold.active for hold in runs.runs_of(visitor.case).values()))
        visitor.run()

    def screen(visitor):
        """Beside an error stands the last run, which a fresh visit has not made."""
        return [error.value for error in visitor.error] or visitor.screen()

    def report(visitor):
        if visitor.case.private and not visitor.controls("Download report"):
            on_tab(visitor, "Predictions")
        return visitor.download("Download report") if visitor.case.private else None

    def agrees(findings, report):
        has_the_findings(findings, re.sub(r"(?s)<script.*?</script>", "", report))

    def reset(visitor, rng):
        visitor.press("Reset").give("Repeats", 1)

    def through_the_paper(visitor, rng):
        visitor.follow({"history.paper.fpr": "60"}).follow({"choice.histories": "Run your file"})

    quick = {"Repeats": [1, 2], "Model": ["logistic"], "Windows": ["", "0", "1, 2", "x"]}
    kinds = [["What is", "Features"], ["Windows", "Split", "Seed"], ["Required F"], ["Compare in"], [""]]
    actions = [changing(only=labels, but=["Data"], within=quick) for labels in kinds]
    actions += [another_file, open_a_tab, reset, through_the_paper]
    # Each step trains twice, so there are few. Dealing the actions leaves none of them untried.
    dealt = cycle([another_file, *random.Random(0).sample(actions, len(actions))])

    def deal(visitor, rng):
        return next(dealt)(visitor, rng)

    wander(
        "history", [deal], steps=len(actions) + 1, report=report, agrees=agrees, prepare=run, screen=screen
    )


def test_time_left():
    assert [time_left(seconds) for seconds in (45, 600)] == [
        "About 45 seconds left.",
        "About 10 minutes left.",
    ]
