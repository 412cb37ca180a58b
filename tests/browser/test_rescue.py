import json
import re
from pathlib import Path

from playwright.sync_api import expect

from benchmarks.driving import settle


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()
    settle(page)


def answer(page):
    return page.locator(".finding").first


def assert_on_first_screen(locator):
    box = locator.bounding_box()
    assert box["y"] + box["height"] <= 720


def download(page, name):
    with page.expect_download() as started:
        page.get_by_role("button", name=name).click()
    return Path(started.value.path()).read_text(encoding="utf-8")


def test_walk_the_steps_make_a_ruling_and_see_the_policy_change(visit):
    page = visit("rescue")
    for expected in ("sets out to save only sailor A", "No policy can save both", "bias is 1.03×"):
        expect(answer(page)).to_contain_text(expected)
        assert_on_first_screen(page.locator(".transport"))
        if "bias" in expected:
            page.get_by_role("slider", name="Worth of sailor B").focus()
            for _ in range(3):
                page.keyboard.press("ArrowRight")
            expect(page.locator(".panel h4")).to_contain_text(
                "B at 1.03×, the UAV sets out to save only sailor A"
            )
            route = page.locator(".sea .route").first.get_attribute("d")
            page.keyboard.press("ArrowRight")
            expect(page.locator(".panel h4")).to_contain_text(
                "B at 1.04×, the UAV sets out to save only sailor B"
            )
            expect(page.locator(".sea .route").first).not_to_have_attribute("d", route)
        press(page, "Next")
    expect(answer(page)).to_contain_text("2 findings need a ruling")
    press(page, "Make this ruling")
    expect(answer(page)).to_contain_text("saves sailor B with a chance of 95%")
    assert_on_first_screen(page.locator(".transport"))
    page.get_by_role("slider", name="Moment of the flight").press("End")
    expect(page.locator(".doing")).to_have_text(["Over: A found, UAV home.", "Over: B found, UAV home."])
    press(page, "Next")
    assert "must save sailor B with a chance of at least 95%" in download(page, "Download the report")

    linked = visit(f"rescue?{page.url.partition('?')[2]}")
    expect(linked.locator(".finding").last).to_contain_text("saves sailor B with a chance of 95%")


def test_playback_asks_the_server_nothing(visit):
    page = visit("rescue?rescue.preset=Price&rescue.step=Tier+2&rescue.price.times_a=3")
    page.evaluate("""() => {
        window.sent = 0;
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function (data) { window.sent++; send.call(this, data); };
    }""")
    page.get_by_role("button", name="Play").press("Enter")
    expect(page.locator(".clock")).to_have_text(re.compile(r"Step [2-9] of"))
    page.get_by_role("button", name="Pause").press("Enter")
    page.get_by_role("combobox", name="Flight").select_option(index=1)
    page.get_by_role("button", name="Step forward").click()
    expect(page.locator(".gauges")).to_contain_text("46 of 48")
    page.get_by_label("where the UAV tends to fly").uncheck()
    expect(page.locator(".sea .visits")).to_be_hidden()
    assert page.evaluate("window.sent") == 0
    page.get_by_role("button", name="Next").click()
    page.wait_for_function("window.sent > 0")


def test_edit_the_map_by_pointer_and_by_keyboard(visit):
    page = visit("rescue", new_tab=True)
    sea = page.locator(".sea")

    def at(x, y):
        box = sea.bounding_box()
        return box["x"] + box["width"] * (x + 0.5) / 25, box["y"] + box["height"] * (11.5 - y) / 12

    page.get_by_role("button", name="Sailor B", exact=True).click()
    page.mouse.click(*at(4, 8))
    expect(page.locator(".hint")).to_contain_text("taken by sailor A")
    page.mouse.click(*at(6, 8))
    expect(answer(page)).to_contain_text("sets out to save both")

    page.get_by_role("button", name="Wind", exact=True).click()
    page.mouse.move(*at(0, 0))
    page.mouse.down()
    page.mouse.move(*at(2, 1))
    page.mouse.up()
    settle(page)
    page.get_by_role("button", name="Storm", exact=True).press("Enter")
    for key in ("ArrowUp", "Shift+ArrowRight", "Shift+ArrowUp", "Enter"):
        page.keyboard.press(key)
    settle(page)
    expect(sea).to_be_focused()
    page.get_by_role("button", name="Base", exact=True).press("Enter")
    page.keyboard.press("Enter")
    expect(sea).to_have_attribute("aria-label", re.compile(r"base is at \(3,3\)"))
    press(page, "Undo")

    page.get_by_role("button", name="Files").click()
    saved = json.loads(download(page, "Save this scenario"))
    assert (saved["base"], saved["sailors"]["B"]["at"][0]["cell"]) == ([12, 6], [6, 8])
    assert {"x": [0, 2], "y": [0, 1]} in saved["winds"]
    assert {"x": [2, 3], "y": [2, 3]} in saved["storms"]
    expect(answer(visit("rescue"))).to_contain_text("only sailor A")

    page.once("dialog", lambda dialog: dialog.dismiss())
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    expect(answer(page)).to_contain_text("sets out to save both")


def test_a_link_carries_the_worlds_settings_to_any_step_on_a_phone(visit):
    link = "rescue?rescue.preset=Price&rescue.step=Tier+2&rescue.price.worth_uav=2"
    page = visit(link, viewport={"width": 390, "height": 800}, color_scheme="dark")
    expect(answer(page)).to_contain_text("sailor A needs 4.074×")
    box = page.locator(".sea").bounding_box()
    assert box["width"] > 340
    assert box["x"] + box["width"] <= 390
    press(page, "Back")
    press(page, "Back")
    expect(page.get_by_role("slider", name="UAV's worth")).to_have_value("2")
