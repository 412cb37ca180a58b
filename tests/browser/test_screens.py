"""What must hold on a projector, a large screen and a phone."""

from playwright.sync_api import expect

from benchmarks.driving import settle


def test_home_shows_three_results_on_a_projector_and_they_grow_with_the_screen(visit):
    page = visit(new_tab=True)
    charts = page.locator(".js-plotly-plot .main-svg:first-child")
    expect(charts).to_have_count(3)
    expect(page.get_by_role("link", name="Take the tutor")).to_be_in_viewport(ratio=1)
    small = charts.first.bounding_box()

    page.set_viewport_size({"width": 1920, "height": 1080})
    page.wait_for_function(
        "least => document.querySelector('.main-svg').getBoundingClientRect().height > least",
        arg=1.4 * small["height"],
    )
    large, note = charts.first.bounding_box(), page.get_by_text("Bias Parity Score is").bounding_box()
    assert large["width"] > 1.3 * small["width"]
    assert note["y"] >= large["y"] + large["height"] - 1


def test_on_a_phone_the_menu_closes_and_the_audit_opens_on_its_finding(visit):
    page = visit(viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    page.get_by_test_id("stExpandSidebarButton").tap()
    entry = page.get_by_test_id("stSidebar").get_by_role("link", name="Audit a model")
    entry.tap()
    expect(page.get_by_role("heading", name="Audit a model")).to_be_visible()
    settle(page)
    expect(entry).not_to_be_in_viewport()
    expect(page.locator(".finding strong").first).to_be_in_viewport(ratio=1)
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")

    chart = page.locator(".js-plotly-plot").first
    chart.scroll_into_view_if_needed()
    expect(chart).to_be_in_viewport(ratio=0.99)
    expect(page.get_by_text("α, the significance level")).to_be_in_viewport(ratio=1)


def test_on_a_phone_the_bandits_sliders_stay_in_view_and_a_chart_does_not_catch_a_swipe(visit):
    page = visit("bandits", viewport={"width": 390, "height": 844}, has_touch=True, is_mobile=True)
    chart = page.locator(".js-plotly-plot").last
    chart.scroll_into_view_if_needed()
    for label in ("δ, the risk of harm", "ε, how often", "τ, Boltzmann's", "The minority's share"):
        expect(page.locator(".st-key-bandit-sliders").get_by_text(label)).to_be_in_viewport(ratio=1)
    expect(chart.locator(".nsewdrag")).to_have_css("pointer-events", "none")
    expect(chart.locator(".modebar-container")).to_be_hidden()
