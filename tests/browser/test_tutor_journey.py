import json

import pytest
from playwright.sync_api import expect

from benchmarks.driving import EVENHAND, serving, settle
from fairness_core.tutor import class_log
from fairness_core.tutor.material import QUESTIONS, dollar

PHONE = {"width": 390, "height": 800}
MISLEADING = ["--tutor-policy", "discriminatory=1", "--tutor-minority", "0.999999"]


def press(page, *labels):
    for label in labels:
        page.get_by_role("button", name=label).click()
        settle(page)


def box(page, place):
    return page.get_by_role("spinbutton").nth(place)


def stored(page):
    return json.loads(page.evaluate("localStorage.getItem('evenhand.tutor')"))


def at_step(page, stage):
    expect(page.get_by_text(f"of 4: {stage}")).to_be_visible()


@pytest.fixture(scope="module")
def classroom(browser, tmp_path_factory):
    log = tmp_path_factory.mktemp("class") / "class.db"
    with serving([*EVENHAND, "--class-log", str(log), *MISLEADING]) as server:
        yield server.url, log


def test_a_score_outlives_a_killed_server_and_the_browser_counts_again_only_in_a_new_log(browser, tmp_path):
    log = tmp_path / "class.db"
    command = [*EVENHAND, "--class-log", str(log), "--tutor-policy", "code=1"]
    with browser.new_context(viewport=PHONE) as context:
        page = context.new_page()
        with serving(command) as server:
            page.goto(f"{server.url}/tutor")
            press(page, "I agree")
            expect(page.get_by_text("std::ceil").first).to_be_visible()
            press(page, "Start the quiz")
            for place, question in enumerate(QUESTIONS[:8]):
                box(page, place).fill("12.4" if place == 0 else str(dollar(*question)))
            page.get_by_role("button", name="Hand in").dblclick()
            expect(page.locator(".finding")).to_contain_text("You scored 7 out of 10")
            settle(page)
            assert stored(page)["answers"][0] == 12.4
        assert class_log.read(log).drop(columns="role").to_numpy().tolist() == [["code", 1, 7]]

        port = int(server.url.rpartition(":")[2])
        with serving(command, port=port):
            page.reload()
            expect(page.get_by_text("Your score is in the class log")).to_be_visible()
            press(page, "Start again")
            expect(page.get_by_text("This is a retake")).to_be_visible()
        log.unlink()
        with serving(command, port=port):
            page.reload()
            settle(page)
            press(page, "I agree", "Start the quiz", "Hand in")
            expect(page.get_by_text("Your score is in the class log")).to_be_visible()
    assert class_log.read(log)["score"].tolist() == [0]


def test_an_attempt_survives_reloads_is_shared_by_two_tabs_and_is_not_in_the_link(visit, classroom):
    url, log = classroom
    before = len(class_log.read(log))
    page = visit("tutor", base=url)
    page.on("dialog", lambda dialog: dialog.accept())
    other_tab = page.context.new_page()
    other_tab.goto(page.url)
    settle(other_tab)
    press(page, "I agree")
    attempt = stored(page)["attempt"]
    at_step(other_tab, "tutorial")
    page.reload()
    expect(page.get_by_text("subtract the result from B")).to_be_visible()
    press(page, "Start the quiz")
    box(page, 1).fill("10")
    box(page, 1).press("Tab")
    expect(box(other_tab, 1)).to_have_value("10")
    page.reload()
    expect(box(page, 1)).to_have_value("10")
    assert page.url == f"{url}/tutor"
    at_step(visit("tutor", base=url), "consent")

    press(other_tab, "Hand in")
    at_step(page, "debrief")
    page.reload()
    expect(page.locator(".finding")).to_contain_text("1 out of 10. You were taught the wrong formula")
    assert stored(page)["attempt"] == attempt
    press(page, "Start again", "I agree")
    page.reload()
    press(page, "Start the quiz", "Hand in")
    expect(page.get_by_text("This is a retake, so it is not logged")).to_be_visible()
    assert len(class_log.read(log)) == before + 1


def test_the_tutor_works_when_storage_is_damaged_or_blocked(visit, classroom):
    page = visit("tutor", base=classroom[0])
    page.on("dialog", lambda dialog: dialog.accept())
    page.evaluate("""localStorage.setItem('evenhand.tutor', '{"revision":99')""")
    page.reload()
    settle(page)
    press(page, "I agree")
    assert stored(page)["stage"] == "tutorial"

    page.evaluate("localStorage.clear()")
    page.add_init_script(
        "Storage.prototype.setItem = (key) => { if (key.startsWith('evenhand')) throw Error() }"
    )
    page.reload()
    press(page, "I agree")
    expect(page.get_by_text("Do not reload the page")).to_be_visible()
    press(page, "Stop and read")
    expect(page.locator(".finding")).to_contain_text("You were taught the wrong formula")
