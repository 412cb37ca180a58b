from tests.app.auditing import UPLOAD, at_step, findings, reported, saved, upload, uploaded
from tests.app.wandering import Visitor
from tests.audit.test_explain import PEOPLE


def test_the_lending_sample_follows_the_attribute_in_view_into_the_report():
    app = Visitor("audit", {"choice.data": "Lending (synthetic)", "step": "Why"})
    assert "“district” accounts for" in findings(app) and "proxy for ethnicity" in findings(app)
    assert "between “Hispanic” and" in findings(app.give("Group", "Hispanic"))
    assert "The features leave most of" in findings(app.give("Compare by", "sex"))
    assert "between “Female” and “Male”" in reported(app)
    assert saved(app)["explain"]["by"] == ["sex"]


def test_it_says_what_it_needs_and_follows_a_new_file():
    assert "This step needs features" in findings(Visitor("audit", {"step": "Why"}))
    frame = PEOPLE.rename(columns={"g": "race", "d": "decision"}).drop(columns="y").head(1500)
    app = at_step(uploaded(frame), "Why")
    assert "“income” accounts for" in findings(app)
    assert "Choose the features" in findings(app.give("Features", []))
    upload(app.press("Remove file"), UPLOAD, frame.rename(columns={"income": "savings"}))
    assert "“savings” accounts for" in findings(at_step(app, "Why"))


def test_it_warns_of_features_that_come_after_the_decision():
    app = Visitor("audit", {"choice.data": "Loan book (synthetic)", "step": "Why"})
    assert "The features leave most of" in findings(app)  # the sample plants a direct effect
    assert "A proxy is a feature that reveals the group" in findings(app)
    assert any("These columns seem to come later" in one.value for one in app.caption)
    app.give("Features", ["credit_score", "interest_rate"])
    assert any("seem to come after the decision" in one.value for one in app.warning)
