"""A visitor who sets controls at random meets no traceback."""

import random

import pytest

STEPS = ["Findings", "Selection", "Models", "Scores", "Certify", "Subgroups", "Report"]
TEXTS = ["", "x", "30, 50", "-1", "1e999", "<b>"]


def meddle(app, rng):
    kinds = ["selectbox", "multiselect", "slider", "number_input", "text_input", "toggle", "checkbox"]
    kind, widget = rng.choice([(kind, w) for kind in kinds for w in app.get(kind) if not w.disabled])
    if kind == "selectbox" and widget.options:
        widget.select_index(rng.randrange(len(widget.options)))
    elif kind == "multiselect" and widget.options:
        widget.set_value(rng.sample(widget.options, rng.randint(0, min(2, len(widget.options)))))
    elif kind == "slider":
        widget.set_value(type(widget.value)(rng.choice([widget.min, widget.max])))
    elif kind == "number_input" and widget.value is not None:
        ends = [end for end in (widget.min, widget.max) if end is not None and abs(end) < 1e9]
        widget.set_value(type(widget.value)(rng.choice([*ends, widget.value + widget.step])))
    elif kind == "text_input":
        widget.set_value(rng.choice(TEXTS))
    elif kind in ("toggle", "checkbox"):
        widget.set_value(not widget.value)
    return widget.label


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("sample", ["COMPAS", "Lending (synthetic)", "Hiring", "Berkeley"])
def test_the_audit(open_page, sample, seed):
    app, rng, trail = open_page("audit"), random.Random(f"{sample}{seed}"), []
    app.session_state["choice.data"] = sample
    app.run()
    for _ in range(25):
        if app.error and rng.random() < 0.7:
            next(button for button in app.button if button.label == "Reset").click()
        else:
            trail.append(meddle(app, rng))
        app.session_state["step"] = step = rng.choice(STEPS)
        assert not app.run().exception, (step, trail)
