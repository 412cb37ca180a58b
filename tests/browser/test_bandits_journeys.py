import numpy as np
from playwright.sync_api import expect

from benchmarks.driving import settle
from sample_data import path, tutoring

TRACES = """() => [...document.querySelectorAll('.js-plotly-plot')].map(chart => Object.fromEntries(
    chart._fullData.filter(t => t.type == 'scatter').map(t => [t.name, {x: [...t.x], y: [...t.y]}])))"""
UCB, GREEDY, BOLTZMANN, SAFE = 1, 2, 3, 5


def picture(page):
    """Men's and women's change under each learner, and the area of the region that should pass."""
    changes, triangle = page.evaluate(TRACES)
    x, y = next(np.array([t["x"], t["y"]]) for name, t in triangle.items() if name.startswith("Should pass"))
    return changes["men"]["x"], changes["women"]["x"], abs(x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2


def press(page, slider, key):
    before = page.url
    page.get_by_role("slider", name=slider).first.focus()
    page.keyboard.press(key)
    expect(page).not_to_have_url(before)
    settle(page)
    return picture(page)


def test_each_slider_moves_the_result_the_right_way(visit):
    page = visit("bandits")
    for part in (page.locator(".js-plotly-plot"), page.get_by_test_id("stSlider")):
        assert all(each.bounding_box()["y"] + each.bounding_box()["height"] <= 720 for each in part.all())
    men, women, region = picture(page)
    assert women[UCB] < 0 < min(men[UCB], men[SAFE], women[SAFE])

    bolder, _, wider = press(page, "δ,", "End")
    assert wider > region
    assert bolder[:SAFE] == men[:SAFE]
    expect(page.locator(".finding")).to_contain_text("at most 50%")

    exploring, _, _ = press(page, "ε,", "End")
    assert abs(exploring[GREEDY]) < 0.01 < men[GREEDY]
    assert exploring[BOLTZMANN] == men[BOLTZMANN]

    hot, _, _ = press(page, "τ,", "End")
    assert abs(hot[BOLTZMANN]) < 0.01 < men[BOLTZMANN]

    _, fewer, _ = press(page, "minority's share", "Home")
    assert fewer[UCB] < women[UCB] - 0.05
    assert fewer[SAFE] >= 0

    page.get_by_test_id("stButton").get_by_role("button", name="Reset").click()
    expect(page.locator(".finding")).to_contain_text("at most 5%")
    settle(page)
    assert picture(page) == (men, women, region)


def test_a_link_opens_its_view_and_an_upload_stays_out_of_the_url(visit):
    page = visit("bandits?bandits.view=Data+size&bandits.world=Rare+zeros&bandits.delta=0.1")
    harm = page.evaluate(TRACES)[2]
    assert max(harm["Betting"]["y"]) <= harm["δ = 0.1"]["y"][0] < max(harm["Student's t (approximate)"]["y"])

    page.goto(page.url.split("?")[0] + "?log.source=Your+own+log")
    secret = path(tutoring.FILE).read_bytes().replace(b"women", b"<b>secret</b>")
    page.locator("input[type=file]").set_input_files(
        {"name": "a.csv", "mimeType": "text/csv", "buffer": secret}
    )
    expect(page.locator(".finding")).to_contain_text("The safe learner")
    expect(page.locator(".legendtext", has_text="<b>secret</b>")).to_be_visible()
    page.get_by_role("tab", name="Tables").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download the report").click()
    assert "&lt;b&gt;secret" in download.value.path().read_text()
    assert page.url.endswith("?log.source=Your+own+log")
