"""The audit page, where groups are known only by probability."""

import numpy as np
import pandas as pd

import evenhand
from tests.app.auditing import at_step, findings, reported, saved, uploaded
from tests.app.wandering import Visitor

SWITCH = "Groups are known only by probability"


def span(result, metric="selection_rate"):
    parity = result.audits[0].parity[metric]
    return f"span from {parity.low:.1f} to {parity.high:.1f}"


def test_the_loan_book_opens_on_probabilities_in_one_click_and_goes_back():
    columns = ["p_asian", "p_black", "p_hispanic", "p_white"]
    expected = evenhand.audit(evenhand.sample("loan_book_synthetic"), probable=columns, prediction="approved")
    app = Visitor("audit", {"choice.data": "Loan book (synthetic)"}).press("Audit by probability")
    assert span(expected) in findings(app)
    assert not {"Look closer", "Improve"} & {tab.label for tab in app.tabs}
    assert "By ethnicity" in findings(app.press("Audit by known groups"))


def test_an_upload_is_guessed_reported_and_saved():
    random = np.random.default_rng(0)
    chance = random.beta(0.5, 1.5, 600).round(3)
    rows = pd.DataFrame({"pr_black": chance, "pr_white": 1 - chance, "sex": random.choice(["F", "M"], 600)})
    rows["approved"] = (random.random(600) < 0.7 - 0.4 * chance).astype(int)
    app = uploaded(rows, purpose="hiring")
    settings = saved(app)
    assert settings["roles"]["probable"] == {"Black": "pr_black", "White": "pr_white"}
    assert not app.controls("Make the summary")
    assert span(evenhand.audit(rows, settings=settings)) in reported(app)
    assert "By sex" in findings(at_step(app.give(SWITCH, False), "Findings"))

    settings["roles"]["probable"] = {"Minority": "pr_black"}
    again = uploaded(rows, settings)
    assert "lowest for the group “Minority”" in findings(again)
    assert saved(again)["roles"]["probable"] == {"Minority": "pr_black"}
