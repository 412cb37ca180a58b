from playwright.sync_api import expect

from benchmarks.driving import EVENHAND, serving
from fairness_core.tutor import class_log
from fairness_core.tutor.material import QUESTIONS, dollar


def test_a_score_that_was_shown_outlives_a_killed_server(visit, tmp_path):
    log = tmp_path / "class.db"
    with serving([*EVENHAND, "--class-log", str(log), "--tutor-policy", "code=1"]) as server:
        page = visit("tutor", base=server.url, viewport={"width": 390, "height": 800})
        page.get_by_role("button", name="I agree").click()
        expect(page.get_by_text("std::ceil").first).to_be_visible()
        page.get_by_role("button", name="Start the quiz").click()
        for a, b in QUESTIONS[:7]:
            page.get_by_role("spinbutton", name=f"{a} ").first.fill(str(dollar(a, b)))
        page.get_by_role("button", name="Hand in").dblclick()
        expect(page.locator(".finding")).to_contain_text("You scored 7 out of 10")
    assert class_log.read(log).drop(columns="role").to_numpy().tolist() == [["code", 1, 7]]
