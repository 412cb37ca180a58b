import re

import pytest
from playwright.sync_api import expect

from benchmarks.driving import settle


@pytest.mark.parametrize(
    ("query", "link", "expected"),
    [
        (
            "choice.lesson=Intersections&lessons.intersections.by=sex+%26+race&lessons.intersections.small=true",
            "Open the selection",
            "divided by the second) is 0.806",
        ),
        (
            "choice.lesson=Simpson's+paradox",
            "Open the selection",
            "By sex, the four-fifths rule flags the group “Female”",
        ),
        ("choice.lesson=Proxies", "Audit these decisions", "proxy_hires_synthetic.csv"),
        (
            "choice.lesson=The+price+of+safety&lessons.safety.rows=200",
            "Open the safe learner",
            "No Solution Found",
        ),
        ("choice.lesson=A+reward+hack", "Watch the mission", "the UAV earns most by never taking off"),
    ],
)
def test_a_lesson_leads_into_the_full_tool_with_its_settings(visit, query, link, expected):
    page = visit(f"lessons?{query}")
    page.get_by_text(link).click()
    expect(page).not_to_have_title("Lessons · Evenhand")
    expect(page.get_by_text(expected).first).to_be_visible()


def test_a_link_wins_over_what_was_set_before(visit):
    page = visit("audit?audit.compas.decile_score.threshold=2")
    expect(page.get_by_text("decile_score is 2 or more")).to_be_visible()
    page.get_by_role("link", name="Lessons").click()
    settle(page)
    page.get_by_text("Audit COMPAS at 5").click()
    expect(page.get_by_text("decile_score is 5 or more")).to_be_visible()


def test_the_tool_that_a_lesson_opens_can_be_linked_to(visit):
    page = visit("lessons?lessons.impossibility.Caucasian=7")
    page.get_by_text("Audit COMPAS at 7").click()
    expect(page).to_have_url(re.compile("threshold=7"))


def test_a_lesson_opens_its_own_case_and_back_retraces_each_page_in_one_press(visit):
    page = visit("bandits?bandits.share=70")
    share = page.get_by_test_id("stSliderThumbValue").filter(has_text="%")
    expect(share).to_have_text("70%")
    page.get_by_role("link", name="Lessons").click()
    page.get_by_role("radio", name="The price of safety").click()
    page.get_by_text("Open the safe learner").click()
    expect(share).to_have_text("25%")
    expect(page).to_have_url(re.compile(r"/bandits\?bandits.rows=500$"))
    settle(page)
    page.go_back()
    expect(page.get_by_text("What does it cost to harm no group?")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/lessons\?choice.lesson=The\+price\+of\+safety$"))
    settle(page)
    page.go_back()
    expect(share).to_have_text("70%")


def test_back_from_predictions_that_were_handed_to_the_audit_returns_to_the_same_view(visit):
    page = visit("lessons?choice.lesson=Proxies&lessons.proxies.segregation=40")
    address = page.url
    page.get_by_text("Audit these decisions").click()
    expect(page.get_by_text("proxy_hires_synthetic.csv").first).to_be_visible()
    page.get_by_role("tab", name="Look closer").click()
    expect(page).to_have_url(re.compile("step=Look"))
    page.go_back()
    expect(page.get_by_test_id("stSliderThumbValue")).to_have_text("40%")
    expect(page).to_have_url(address)


def test_on_a_phone_a_lessons_controls_and_chart_fit_one_screen(visit):
    page = visit("lessons", viewport={"width": 390, "height": 844})
    for name in ("Impossibility", "Small samples", "Intersections"):
        page.get_by_role("radio", name=name).click()
        settle(page)
        first_control = page.locator(".st-key-lesson").get_by_test_id("stWidgetLabel").first.bounding_box()
        chart = page.get_by_test_id("stPlotlyChart").bounding_box()
        assert 0 < chart["y"] + chart["height"] - first_control["y"] < 600
        assert page.locator(".finding").bounding_box()["y"] > chart["y"]
