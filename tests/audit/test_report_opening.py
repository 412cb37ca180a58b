"""The report's first page agrees with the result, and hides nothing that follows it."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from fairness_core.audit.comparison.step import COMPARE
from fairness_core.audit.findings import words
from fairness_core.audit.purposes import PURPOSES
from fairness_core.audit.report import audit_report, comparison_report, room
from fairness_core.audit.subgroups.step import SUBGROUPS
from fairness_core.render.blocks import Finding
from sample_data import path
from tests.audit.reporting import BERKELEY, COMPAS, HIRING, case_of, crowded, first_page, report_of, said

PARTS = ["", "What was audited", "What was found", "How sure this is", "What to do next"]
LENDING = path("lending_synthetic.csv")


def texts(report):
    page = first_page(report)
    assert list(page) == PARTS
    return [said(blocks) for blocks in page.values()]


def random_case(seed):
    rng = np.random.default_rng(seed)
    rows, names = int(rng.choice([12, 80, 1500, 30_000])), ["colour", "shape", "size"][: rng.integers(1, 4)]
    codes = {name: rng.choice(k := rng.integers(1, 5), rows, p=rng.dirichlet([3] * k)) for name in names}
    site, label = rng.random(rows) < 0.2 + 0.6 * (codes["colour"] == 0), rng.random(rows) < 0.5
    gap = rng.choice([0, 0, 0.04, 0.2]) * (codes["colour"] == 0) + rng.choice([0, 0, -0.4]) * (site - 0.5)
    columns = {name: [f"{name}_{'abcd'[code]}" for code in own] for name, own in codes.items()}
    score = rng.normal(0.4 + 0.2 * label + gap, 0.25)
    frame = pd.DataFrame(columns | {"s": score, "y": label * 1, "site": np.where(site, "east", "west")})
    options = {"group": names, "score": "s", "threshold": float(rng.choice([0.5] * 9 + [9]))}
    options |= {"purpose": rng.choice([None, *PURPOSES]), "target": float(rng.choice([60, 80, 95]))}
    extras = {"stratum": "site", "min_size": 20, "selection": True, "adverse": True, "alpha": 0.2}
    options |= {name: value for name, value in extras.items() if rng.random() < 0.3}
    options |= {"label": "y"} if rng.random() < 0.7 else {}
    options |= {"require": {"selection_rate": 75}} if rng.random() < 0.3 else {}
    return case_of(frame, options, {"subgroups": {}} if rng.random() < 0.3 else None)


@pytest.mark.parametrize("seed", range(80))
def test_the_first_page_agrees_with_the_result(seed, monkeypatch):
    monkeypatch.setattr(room, "ROOMS", room.ROOMS[seed % 2 * (seed // 2 % len(room.ROOMS)) :])
    case = random_case(seed)
    result, report = case.audit(), audit_report(case)
    summary, audited, found, sure, advice = texts(report)
    audits, selection = result.audits, result.selection
    verdicts, constant = {words.verdict(audit) for audit in audits}, all(audit.constant for audit in audits)
    flagged = any(words.flagged(audit) or (selection and audit.flags) for audit in audits)
    is_searched = SUBGROUPS.chosen(case.settings) is not None and "could not be run" not in found
    confirmed = is_searched and bool(SUBGROUPS.result(case).subgroups)

    assert ("says nothing about fairness" in summary) == constant
    assert bool(re.search("(is|are) wider than the auditor's", summary)) == (
        "below" in verdicts and not constant
    )
    assert ("within the auditor's target" in summary) == (verdicts == {"meets"})
    assert ("do not show that every required BPS is met" in summary) == (result.requirements_met is False)
    assert ("Treat the requirement as not met" in advice) == (
        result.requirements_met is False and not constant
    )
    assert ("four-fifths rule flags" in found) == flagged == ("The four-fifths rule flags a group" in sure)
    assert (
        ("Simpson" in found) == any("Simpson" in note for note in result.warnings) == ("reverses" in summary)
    )
    assert bool(re.search("worse than everyone else on|worse off than the rest", found)) == confirmed
    if purpose := case.criteria.framing:
        assert (purpose.advice in advice) == (("below" in verdicts or flagged or confirmed) and not constant)
    assert f"{result.overall.n:,} " in audited
    assert f"target of {case.criteria.target:g}" in audited and "auditor's own choice" in audited
    assert f"{1 - result.alpha:.0%} confidence" in sure
    assert advice

    leading = [(a, p) for a in audits for p in words.leading(a).values()]
    open_ = [p for audit, p in leading if p.verdict == "inconclusive" and not audit.constant]
    assert ("Some results are inconclusive" in sure) == bool(open_)
    assert set(re.findall(r"about ([\d,]+) more", sure)) <= {f"{p.more_rows or 0:,}" for p in open_}
    for bps in re.findall(r"The BPS is (\d+\.\d+)", found):
        assert any(abs(float(bps) - p.bps) <= 0.051 for _, p in leading if p.bps is not None)
    for rate, name in re.findall(r"([\d.]+)% for (?:the group )?“(.+?)”", found):
        group = next(g for audit in audits for g in audit.groups if " & ".join(g.key) == name)
        values = [r.value for r in group.metrics.values()] + [1 - group.metrics["selection_rate"].value]
        assert rate in {f"{100 * value:.1f}" for value in values if value is not None}

    page = first_page(report)
    tones = [["bad", "unsure", "neutral"].index(one.tone) for one in page["What was found"]]
    assert tones == sorted(tones)
    if page[""][0].tone == "neutral":
        later = [one for one in report.blocks if isinstance(one, Finding) and one.tone != "neutral"]
        assert not later, "the summary reassures only if nothing after it is in doubt"
    assert all(words.finding(audit, result.alpha).headline in said(report.blocks) for audit in audits)


def test_a_risk_assessment_is_told_in_its_own_words():
    _, audited, found, sure, advice = texts(report_of(*COMPAS))
    assert "People are rated high-risk if decile_score is 5 or more" in audited
    assert "not to be a risk) is 44.8% for the group “African-American”" in found
    assert "“Asian” (only 23 people). The BPS is 19.4, or 32.9 without very small groups" in found
    assert "PPV by race (about 240,000 more people" in sure
    assert PURPOSES["risk"].advice in advice
    assert "Local Law" not in audited


def test_a_hiring_report_claims_no_legal_pass():
    source, options = HIRING
    report = report_of(source, options | {"group": "sex", "data_period": "2022", "tool": "Sifter 2"})
    summary, audited, *_, advice = texts(report)
    assert "within the auditor's target" in summary
    assert all(
        part in audited for part in ("Sifter 2", "period: 2022", "Local Law 144 sets no minimum impact ratio")
    )
    assert PURPOSES["hiring"].advice not in advice
    assert b'class="finding good"' not in report.html()
    assert re.search("Bias Parity Score|BPS", said(report.blocks))[0] == "Bias Parity Score"


def test_a_reversal_reaches_the_summary_and_changes_the_advice():
    summary, _, found, _, advice = texts(report_of(*BERKELEY))
    assert "Within each dept, the gap for the group “Female” reverses" in summary
    assert "1.058" in found and "“Male” within dept A" in found
    assert "within each dept" in advice and "explain the gap" not in advice


def test_the_most_serious_note_comes_first():
    frame = pd.DataFrame({"g": ["a", "b", None] * 50, "y": [0, 1] * 75, "p": [1, 0] * 75})
    *_, sure, advice = texts(report_of(frame, {"group": "g", "label": "y", "prediction": "p"}))
    assert sure.index("may be inverted") < sure.index("of unknown")
    assert advice.startswith("Check the threshold and which value counts as positive")


@pytest.mark.parametrize("only", room.ROOMS)
def test_however_brief_the_page_has_every_kind_of_finding(only, monkeypatch, full_case):
    monkeypatch.setattr(room, "ROOMS", [only])
    _, _, found, sure, advice = texts(audit_report(full_case))
    for kind in (
        "do not show that the required",
        "four-fifths rule flags",
        "Simpson",
        "subgroup",
        "qualifies",
        "threshold",
    ):
        assert kind in found
    assert "not confirmed for this file" in sure and "remarks" in sure
    assert PURPOSES["hiring"].advice in advice


@pytest.fixture(scope="module")
def full_case():
    return crowded("n", columns=4)


def test_the_steps_that_were_taken_set_the_advice():
    saved = Path(__file__).with_name("settings_format_1.json")
    advice = texts(report_of(LENDING, {"purpose": "lending"}, saved))[-1]
    assert all(part in advice for part in ("Consider using revised_score", "certified threshold", "subgroup"))
    assert "has not compared" not in advice
    assert "has not compared other models" in texts(report_of(*COMPAS))[-1]


@pytest.mark.parametrize(
    ("required", "opens"), [({}, "chooses revised_score"), ({"fpr": 99}, "No model qualifies")]
)
def test_a_comparison_has_the_same_opening(required, opens):
    options = {"group": "ethnicity", "score": ["established_score", "revised_score"], "threshold": 0.5}
    case = case_of(LENDING, options | {"label": "repaid", "purpose": "lending", "require": required})
    summary, audited, found, *_ = texts(comparison_report(case, COMPARE.result(case)))
    assert opens in summary
    assert "2 models" in audited and "revised_score is 0.5 or more" in audited
    assert "wider than the target allows for established_score" in found


def test_the_next_steps_are_in_order_of_importance(monkeypatch):
    monkeypatch.setattr(room, "ROOMS", room.ROOMS[:1])
    saved = Path(__file__).with_name("settings_format_1.json")
    advice = texts(report_of(LENDING, {"purpose": "hiring", "require": {"fpr": 99}}, saved))[-1]
    steps = ("Treat the requirement", "explain the gap", "confirmed subgroup", "Look for another model")
    places = [advice.index(step) for step in (*steps, PURPOSES["hiring"].advice, "publish its summary")]
    assert places == sorted(places)


def test_an_inconclusive_result_is_dealt_with_before_any_general_advice():
    frame = pd.DataFrame({"g": ["a"] * 20 + ["b"] * 20, "p": [1, 0] * 10 + [1, 0, 0, 0] * 5})
    advice = texts(report_of(frame, {"group": "g", "prediction": "p", "purpose": "hiring"}))[-1]
    assert advice.index("Do not read an inconclusive result") < advice.index(PURPOSES["hiring"].advice)


def test_the_report_explains_only_the_terms_that_apply():
    compas, berkeley = (said(report_of(*one).blocks).partition("Terms used")[2] for one in (COMPAS, BERKELEY))
    for term, in_compas in {"True label:": True, "Intersection:": True, "Stratum (plural": False}.items():
        assert (term in compas, term in berkeley) == (in_compas, not in_compas)
