import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from dashboard.audit.findings import VIEWS
from dashboard.audit.samples import SAMPLES
from fairness_core.audit import audit
from fairness_core.audit.findings import words
from sample_data import path
from tests.app.auditing import STEPS, at_step, findings, reported, saved, upload, uploaded
from tests.app.wandering import Visitor

CASES = Path(__file__).parent.parent / "cases"
SAVED = Path(__file__).parent.parent / "audit" / "settings_format_1.json"


def widget(app, kind, label):
    return next(element for element in app.get(kind) if element.label == label)


def test_it_opens_on_propublicas_finding_and_follows_the_sliders():
    app = Visitor("audit")
    assert "44.8% for the group “African-American”" in findings(app)
    assert "52.3 (95% confidence interval 47.0 to 58.1)" in findings(app)
    widget(app, "slider", "BPS target").set_value(40).run()
    assert "parity meets the target of 40 on 3 of 3 main metrics" in findings(app)
    widget(app, "button", "Reset").click().run()
    assert "below the target of 80" in findings(app)


@pytest.mark.parametrize("sample", SAMPLES)
def test_every_step_of_every_sample_has_a_finding(sample):
    app = Visitor("audit")
    app.choose("choice.data", sample)
    for step in STEPS:
        assert findings(at_step(app, step)), step
        assert not app.error, step


@pytest.mark.parametrize(
    "columns",
    [
        {"sex": ["F"] * 4, "score": [0.5] * 4, "label": [1] * 4},
        {"sex": ["F", "M", "F", "M"], "race": ["a", "", "", "b"], "pred": [0] * 4, "label": [0, 1, 0, 1]},
        {"sex": ["F", "", "M", ""], "race": ["", "a", "", "b"], "score": [1, 2, 3, 4], "label": [0, 1, 1, 0]},
    ],
)
def test_thin_data_ends_in_findings_that_say_so(columns):
    app = uploaded(pd.DataFrame(columns))
    if "race" in columns:
        widget(app, "selectbox", "Compare by").select("sex & race")
    for size in (0, 50):
        widget(app, "number_input", "Minimum group size").set_value(size)
        for step in STEPS:
            if at_step(app, step).error:
                assert step == "Certify" and "fewer than two groups" in app.error[0].value
            else:
                assert findings(app), step
        at_step(app, "Findings")
        for view in VIEWS:
            assert findings(widget(app, "button_group", "View").set_value(view).run()), view


def test_a_guessed_column_can_be_taken_away():
    app = uploaded(pd.read_csv(path("audit_template.csv")))
    widget(app, "selectbox", "True label column").select_index(0).run()
    assert "parity of selection rates" in findings(app)


def test_an_id_as_the_group_is_refused_and_can_be_mended():
    app = uploaded(
        pd.DataFrame(
            {"id": [f"p{i}" for i in range(3000)], "sex": ["F", "M"] * 1500, "pred": [0, 1, 1] * 1000}
        ),
    )
    widget(app, "multiselect", "Group columns").set_value(["id"]).run()
    assert "identifier" in app.error[0].value
    widget(app, "multiselect", "Group columns").set_value(["sex"]).run()
    assert "By sex" in findings(app)


def test_age_is_cut_into_bands_that_can_be_changed():
    ages = np.arange(18, 80)
    app = uploaded(pd.DataFrame({"age": ages, "hired": (ages < 40).astype(int)}))
    assert "under 25" in findings(app)
    widget(app, "text_input", "Split age into bands at").set_value("40").run()
    assert "100.0% for the group “under 40” (22 people) and 0.0% for “40 and over”" in findings(app)


def test_groups_are_joined_from_a_second_file_and_merged():
    app = uploaded(pd.DataFrame({"id": range(7), "hired": [1, 1, 0, 0, 1, 0, 1]}))
    upload(app, "Upload the second file", pd.DataFrame({"id": range(6), "race": list("aabbcc")})).run()
    widget(app, "multiselect", "Group columns").set_value(["race"]).run()
    widget(app, "multiselect", "Merge or rename values of race").set_value(["b", "c"]).run()
    assert "25.0% for “b or c” (4 people)" in findings(app)
    assert "no match" in app.warning[0].value


def test_another_file_is_another_model():
    rows = pd.read_csv(path("lending_synthetic.csv"))
    first, second = (
        rows[["ethnicity", "repaid"]].assign(score=rows[name])
        for name in ("established_score", "revised_score")
    )
    app = at_step(uploaded(first), "Models")
    upload(app, "Add a file with the same columns", second, "newer.csv")
    assert "newer is the least biased" in findings(app)


def test_saved_settings_give_the_commands_numbers_and_save_again_whole(monkeypatch):
    content = path("lending_synthetic.csv").read_bytes()
    app = upload(uploaded(content), "Settings saved from an earlier audit", SAVED.read_bytes(), "saved.json")
    expected = audit(path("lending_synthetic.csv"), settings=SAVED)
    assert words.finding(expected.audits[1], expected.alpha).detail in findings(app)
    for step in STEPS:
        assert findings(at_step(app, step))
    again, first = saved(app), json.loads(SAVED.read_text())
    for part in set(first) - {"format"}:
        assert {name: again[part][name] for name in first[part]} == first[part]
    assert pd.ExcelFile(io.BytesIO(reported(app, "Download its tables")), "calamine").sheet_names


def test_saved_settings_that_name_a_missing_column_say_so():
    rows = pd.read_csv(path("lending_synthetic.csv")).drop(columns="repaid")
    app = upload(uploaded(rows), "Settings saved from an earlier audit", SAVED.read_bytes(), "saved.json")
    assert not app.exception
    assert "repaid" in app.warning[0].value


def test_each_score_has_a_threshold_of_its_own_which_is_saved(monkeypatch):
    rows = pd.read_csv(CASES / "two_thresholds.csv").rename(columns={"rf": "rf_score", "xgb": "xgb_score"})
    app = at_step(uploaded(rows), "Models")
    assert "Scores of 0.5 or more" in findings(app)
    widget(app, "text_input", "Threshold of xgb\\_score").set_value("soon")
    assert "threshold is" in at_step(app, "Models").error[0].value
    widget(app, "text_input", "Threshold of xgb\\_score").set_value("0.25")
    assert "0.5 for rf_score and 0.25 for xgb_score" in findings(at_step(app, "Models"))
    assert "0.5 for rf_score and 0.25 for xgb_score" in reported(app)
    assert saved(app)["ranking"]["thresholds"] == {"xgb_score": 0.25}


def test_bands_are_merged_on_the_page():
    app = uploaded(pd.read_csv(CASES / "bands_rename.csv"))
    widget(app, "text_input", "Split age into bands at").set_value("25, 60").run()
    widget(app, "multiselect", "Merge or rename values of age").set_value(["under 25", "60 and over"]).run()
    assert "(BPS) is 95.3" in findings(app)


def test_a_grouping_that_is_out_of_view_cannot_hide_behind_one_that_meets():
    cells = [(sex, race, k, 5_000) for sex in "FM" for race, k in (("a", 1_000), ("b", 2_500))]
    app = uploaded(pd.DataFrame(cells, columns=["sex", "race", "selected", "total"]))
    assert app.findings[0].startswith("By race"), "it opens on the gravest"
    assert "By sex, parity of selection rates meets" in findings(app.give("Compare by", "sex"))
    assert "By race, parity of selection rates is below" in findings(app)
