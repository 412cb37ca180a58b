"""Numbers and names as charts and prose write them."""

import textwrap

from fairness_core.render.theme import literal


def confidence(alpha: float) -> str:
    return f"{100 * (1 - alpha):.10g}%"


def against(value: float, target: float, decimals: int = 1) -> str:
    """Rounds a value, with enough decimals that it stays on its own side of the target."""
    while decimals < 8 and (round(value, decimals) >= target) != (value >= target):
        decimals += 1
    return f"{value:.{decimals}f}"


def exactly(number: float) -> str:
    """Writes a number without rounding. Rounding a threshold could move a person to its other side."""
    return repr(float(number)).removesuffix(".0")


def short(text: str, most: int = 18) -> str:
    """Users' text as a label of one line."""
    return literal(text if len(text) <= most else f"{text[: most - 1]}…")


def tick(text: str, width: int = 30) -> str:
    """Users' text as an axis label of at most three lines."""
    return "<br>".join(map(literal, textwrap.wrap(text, width, max_lines=3, placeholder="…")))
