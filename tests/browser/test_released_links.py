"""The paths and link parameters of commit c1982c3, recorded from it and never regenerated.

A link that someone has shared must go on setting the same controls. Each value here differs from the default.
A control is found by a word or two of its label, wherever on the page it is.
"""

import re
from urllib.parse import urlencode

import pytest
from playwright.sync_api import expect

from benchmarks.driving import EVENHAND, ROOT, serving, settle

TAB = "open tab"
# For each link: its path, a figure that the page then shows, and its (parameter, value, label) triples.
LINKS = {
    "audit criteria": ("audit", "73.7%", [
        ("audit.compas.by", "sex", "compare by"),
        ("audit.compas.decile_score.threshold", "7", "threshold"),
        ("audit.compas.alpha", "0.1", "α"),
        ("audit.compas.target", "90", "target"),
        ("audit.compas.keep.race", ["Hispanic", "Caucasian"], "groups of race"),
        ("audit.compas.min_size", "30", "size"),
        ("audit.compas.min_share", "1.5", "share"),
        ("audit.compas.reference.sex", "Female", "reference.*sex"),
        ("audit.compas.require", ["FPR"], "required"),
        ("audit.compas.require.fpr", "70", "required FPR"),
        ("audit.compas.view", "Each group", "view"),
        ("audit.compas.metric", "False negative rate (FNR)", "metric"),
    ]),
    "audit columns": ("audit", "88.8", [
        ("choice.data", "Lending (synthetic)", "data"),
        ("step", "Scores", TAB),
        ("audit.lending.group", ["ethnicity", "age", "district"], "group"),
        ("audit.lending.score", "revised_score", "score"),
        ("audit.lending.positive", ["0"], "positive"),
        ("audit.lending.bands.age", "33, 55", "bands"),
        ("audit.lending.unknown", ["West"], "unknown"),
        ("audit.lending.known", ["Asian"], "keep"),
        ("audit.lending.merge.ethnicity.0", ["Black", "Hispanic"], "rename"),
        ("audit.lending.merged.ethnicity.0", "Either", "name"),
        ("audit.lending.revised_score.cut", "Typing it", "threshold"),
        ("audit.lending.revised_score.typed", "0.437", "threshold"),
        ("audit.lending.scores.metric", "False positive rate (FPR)", "metric"),
    ]),
    "audit decisions": ("audit", None, [
        ("audit.compas.kind", "A decision", "row"),
        ("audit.compas.prediction", "two_year_recid", "decision"),
        ("audit.compas.label", "(none)", "label"),
        ("audit.compas.count", "(none)", "count"),
        ("audit.compas.weight", "count", "weight"),
        ("audit.compas.person", "decile_score", "person"),
    ]),
    "audit totals": ("audit", None, [
        ("choice.data", "Lending (synthetic)", "data"),
        ("audit.lending.kind", "Selected and total", "row"),
        ("audit.lending.selected", "repaid", "selected"),
        ("audit.lending.total", "age", "total"),
    ]),
    "audit selection": ("audit", None, [
        ("step", "Selection", TAB),
        ("audit.compas.outcome", "The good outcome", "selected"),
        ("audit.compas.group", ["race"], "group"),
        ("audit.compas.stratum", "sex", "within"),
        ("audit.compas.tier", "two_year_recid", "tier"),
        ("audit.compas.law", "Scoring rates", "tables"),
    ]),
    "audit models": ("audit", None, [
        ("choice.data", "Lending (synthetic)", "data"),
        ("step", "Models", TAB),
        ("audit.lending.established_score.rivals", ["revised_score", "age"], "models"),
        ("audit.lending.rank", ["FNR"], "rank"),
        ("audit.lending.tolerance", "5", "tolerance"),
    ]),
    "audit scores": ("audit", None, [
        ("step", "Scores", TAB),
        ("audit.compas.scores.view", "Calibration", "view"),
    ]),
    "audit certify": ("audit", None, [
        ("step", "Certify", TAB),
        ("audit.compas.certify.metrics", ["TPR"], "parity"),
        ("audit.compas.certify.tpr.80", "65", "TPR"),
        ("audit.compas.certify.delta", "0.1", "δ"),
        ("audit.compas.certify.per_group", "true", "each group"),
        ("audit.compas.certify.seed", "3", "seed"),
    ]),
    "audit subgroups": ("audit", None, [
        ("choice.data", "Lending (synthetic)", "data"),
        ("step", "Subgroups", TAB),
        ("audit.lending.subgroups.columns", ["sex", "age"], "search"),
        ("audit.lending.subgroups.metric", "FPR", "worst"),
        ("audit.lending.subgroups.bands.age", "33, 55", "age"),
        ("audit.lending.subgroups.seed", "3", "seed"),
    ]),
    "audit report": ("audit", None, [
        ("choice.data", "Berkeley", "data"),
        ("step", "Report", TAB),
    ]),
    "history paper": ("history", None, [
        ("paper-view", "Tables 1 to 7", TAB),
        ("history.paper.table", "1. Accuracy", "table"),
        ("history.paper.fpr", "60", "FPR"),
        ("history.paper.accuracy", "90", "required accuracy"),
        ("history.paper.rank", ["FNR"], "rank"),
        ("history.paper.tolerance", "5", "tolerance"),
    ]),
    "history sample": ("history", None, [
        ("choice.histories", "Run a sample", "data"),
        ("history.sample.outcome", "The label at the next event", "predicted"),
        ("history.sample.last", "Leave them out", "last"),
        ("history.sample.feature", ["age", "offence"], "features"),
        ("history.sample.category", ["age"], "categories"),
        ("history.sample.model", "Gradient boosting", "model"),
        ("history.sample.window", "0, 2", "windows"),
        ("history.sample.repeats", "2", "repeats"),
        ("history.sample.split", "By record, as in the paper", "split"),
        ("history.sample.seed", "3", "seed"),
    ]),
    "bandits": ("bandits", "450", [
        ("bandits.view", "Safe steps", TAB),
        ("bandits.share", "10", "share"),
        ("bandits.delta", "0.1", "δ"),
        ("bandits.epsilon", "0.3", "ε"),
        ("bandits.tau", "2", "τ"),
        ("bandits.bound", "Hoeffding", "bound"),
        ("bandits.margin", "0.02", "margin"),
        ("bandits.per_group", "true", "each group"),
        ("bandits.rows", "600", "rows"),
        ("bandits.horizon", "100", "horizon"),
        ("bandits.estimator", "Doubly robust", "estimator"),
        ("bandits.interval", "Pooled t, as in the thesis", "interval"),
        ("bandits.seed", "3", "seed"),
    ]),
    "bandits sizes": ("bandits", None, [
        ("bandits.view", "Data size", TAB),
        ("bandits.preset", "Thesis", "algorithm"),
        ("bandits.world", "Rare zeros", "world"),
        ("bandits.all_bounds", "true", "bounds"),
    ]),
    "rescue world": ("rescue", None, [
        ("rescue.preset", "Calm", "preset"),
        ("rescue.calm.battery", "20", "battery"),
        ("rescue.calm.worth_uav", "0.5", "UAV.*worth"),
        ("rescue.calm.health_a", "11", r"\bA\b.*health"),
        ("rescue.calm.health_b", "12", r"\bB\b.*health"),
        ("rescue.calm.worth_a", "2", r"\bA\b.*worth"),
        ("rescue.calm.worth_b", "3", r"\bB\b.*worth"),
        ("rescue.calm.discount", "0.95", "discount"),
        ("rescue.calm.late_deaths", "false", "deaths"),
        ("rescue.calm.mishaps", "true", "mishap"),
        ("rescue.calm.class_a", "C", r"losing.*\bA\b"),
        ("rescue.calm.class_b", "D", r"losing.*\bB\b"),
        ("rescue.calm.class_uav", "B", "losing.*UAV"),
        ("rescue.budget", "5", "budget"),
        ("rescue.seed", "3", "seed"),
    ]),
    "rescue tier 1": ("rescue", None, [
        ("rescue.step", "Tier 1", "step"),
        ("rescue.trolley.left", "Saves only sailor B", "left"),
        ("rescue.trolley.right", "Saves nobody", "right"),
    ]),
    "rescue tier 2": ("rescue", None, [
        ("rescue.preset", "Price", "preset"),
        ("rescue.step", "Tier 2", "step"),
        ("rescue.price.times_a", "1.5", r"worth of.*\bA\b"),
        ("rescue.price.times_b", "6.2", r"worth of.*\bB\b"),
    ]),
    "rescue tier 3": ("rescue", "37%", [
        ("rescue.step", "Tier 3", "step"),
        ("rescue.norms", "Life first", "norm"),
        ("rescue.trolley.finding", "Any other limit", "finding"),
        ("rescue.rulings", "forced_choice:must:save:B:0.37,:may not:lose_machine::0.9", None),
    ]),
    "impossibility": ("lessons", None, [
        ("lessons.impossibility.African-American", "7", "African-American"),
        ("lessons.impossibility.Caucasian", "3", "Caucasian"),
    ]),
    "small samples": ("lessons", None, [
        ("choice.lesson", "Small samples", "lesson"),
        ("lessons.samples.size", "50", "people"),
        ("lessons.samples.draw", "4", "draw"),
    ]),
    "intersections": ("lessons", "0.806", [
        ("choice.lesson", "Intersections", "lesson"),
        ("lessons.intersections.by", "sex & race", "by"),
        ("lessons.intersections.small", "true", "2%"),
    ]),
    "paradox": ("lessons", None, [
        ("choice.lesson", "Simpson's paradox", "lesson"),
        ("lessons.paradox.within", "true", "within"),
    ]),
    "proxies": ("lessons", None, [
        ("choice.lesson", "Proxies", "lesson"),
        ("lessons.proxies.segregation", "40", "segregation"),
        ("lessons.proxies.district", "false", "district"),
    ]),
    "safety": ("lessons", None, [
        ("choice.lesson", "The price of safety", "lesson"),
        ("lessons.safety.rows", "200", "rows"),
        ("lessons.safety.delta", "0.1", "δ"),
    ]),
    "hack": ("lessons", None, [
        ("choice.lesson", "A reward hack", "lesson"),
        ("lessons.hack.late_deaths", "true", "deaths"),
    ]),
}  # fmt: skip
CONTROLS = """() => {
    const texts = (within, selector) => [...within.querySelectorAll(selector)].map(e => e.textContent.trim());
    const readers = {
        stSlider: e => texts(e, '[data-testid="stSliderThumbValue"]'),
        stMultiSelect: e => texts(e, '[data-tag]'),
        stButtonGroup: e => texts(e, '[aria-checked="true"], [aria-pressed="true"]'),
        stRadio: e => texts(e, 'label:has(input:checked)'),
        stCheckbox: e => [String(e.querySelector('input').checked)],
        stSelectbox: e => [e.querySelector('input').value],
        stNumberInput: e => [e.querySelector('input').value],
        stTextInput: e => [e.querySelector('input').value],
    };
    const controls = Object.entries(readers).flatMap(([kind, read]) =>
        [...document.querySelectorAll(`[data-testid="${kind}"]`)].map(e =>
            [texts(e, '[data-testid="stWidgetLabel"]').join(), read(e)]));
    const tabs = texts(document, '[role="tab"][aria-selected="true"]');
    return [...controls, ...tabs.map(tab => ['open tab', [tab]])];
}"""


def values(texts):
    """So that 0.1 equals 0.100, 10 equals 10% and 6.2 equals 6.20×."""
    texts = [texts] if isinstance(texts, str) else texts
    return {float(text.rstrip("%×")) if re.fullmatch(r"[\d.]+[%×]?", text) else text for text in texts}


def not_shown(page, settings):
    controls = page.evaluate(CONTROLS)
    return [
        (parameter, value, label)
        for parameter, value, label in settings
        if label
        and not any(re.search(label, name, re.I) and values(held) == values(value) for name, held in controls)
    ]


def not_set(page, settings):
    """Those that no control holds, even in a popover, an expander or its tabs."""
    missing = not_shown(page, settings)
    folded = "[data-testid=stPopoverButton]", "details:not([open]) > summary", "details [role=tab]"
    for selector in folded:
        for opener in page.locator(selector).element_handles():
            if missing and opener.is_visible():
                opener.click()
                settle(page)
                missing = not_shown(page, missing)
                page.keyboard.press("Escape")
    return missing


@pytest.fixture(scope="module")
def page(browser):
    """One tab for all the links, whose cache makes them quick. Each load is still a new session."""
    with browser.new_context(viewport={"width": 1280, "height": 720}, reduced_motion="reduce") as context:
        yield context.new_page()


@pytest.mark.parametrize("name", LINKS)
def test_a_link_sets_what_it_set(page, server, name):
    path, figure, settings = LINKS[name]
    page.goto(f"{server.url}/{path}?{urlencode([setting[:2] for setting in settings], doseq=True)}")
    settle(page)
    assert not page.get_by_test_id("stException").count()
    if figure:
        expect(page.get_by_role("main")).to_contain_text(figure)
    assert not_set(page, settings) == [], str(page.evaluate(CONTROLS))


def test_the_home_page_links_to_every_path(visit, server):
    links = visit().get_by_role("link").evaluate_all("links => links.map(link => link.href)")
    paths = {link.removeprefix(f"{server.url}/").partition("?")[0] for link in links}
    assert paths >= {"audit", "history", "bandits", "tutor", "rescue", "lessons"}


def test_the_tutor_and_its_class_follow_the_launchers_flags(visit, tmp_path):
    log = tmp_path / "class.db"
    log.write_bytes((ROOT / "tests/release/stored/class.db").read_bytes())
    with serving([*EVENHAND, "--class-log", str(log), "--tutor-policy", "code=1"]) as started:
        tutor = visit("tutor", base=started.url)
        tutor.get_by_role("button", name="I agree").click()
        expect(tutor.get_by_text("std::ceil").first).to_be_visible()
        bandits = visit("bandits?log.source=This+class", base=started.url)
        assert not_set(bandits, [("log.source", "This class", "data")]) == []
        expect(bandits.get_by_role("main")).to_contain_text(re.compile(r"\b60\b"))
