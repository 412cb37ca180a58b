"""The names that charts and prose share."""

import textwrap
from collections.abc import Sequence

from fairness_core.figures.theme import literal

VERDICTS = {
    "below": "Below target",
    "meets": "Meets target",
    "inconclusive": "Inconclusive",
    "undefined": "Undefined",
}


def group_name(key: Sequence[str]) -> str:
    """Parts are quoted where that tells ("a & b", "c") from ("a", "b & c")."""
    if len(key) > 1 and any("&" in part for part in key):
        return " & ".join(f"“{part}”" for part in key)
    return " & ".join(key) or "Everyone"


def in_prose(by: Sequence[str], key: Sequence[str]) -> str:
    """A bare code such as 5 takes its column's name, so that it can stand in a sentence."""
    return group_name(
        [
            f"{column} {part}" if part.lstrip("-").isdigit() else part
            for column, part in zip(by, key, strict=True)
        ]
    )


def by_name(by: Sequence[str]) -> str:
    return group_name(by)


def confidence(alpha: float) -> str:
    return f"{100 * (1 - alpha):.10g}%"


def against(value: float, target: float, decimals: int = 1) -> str:
    """Rounded, but never onto or across the target that it is judged by."""
    while decimals < 8 and (round(value, decimals) >= target) != (value >= target):
        decimals += 1
    return f"{value:.{decimals}f}"


def impact_ratio(ratio: float) -> str:
    """Exactly four-fifths can come out a hair under 0.8 in floating point, and is not under it."""
    return against(ratio, 0.8 - 1e-12, 3)


def exactly(number: float) -> str:
    """With every digit that matters. A rounded threshold could put somebody on its other side."""
    return repr(float(number)).removesuffix(".0")


def tick(text: str, width: int = 30) -> str:
    """Users' text as an axis label of at most three lines."""
    return "<br>".join(map(literal, textwrap.wrap(text, width, max_lines=3, placeholder="…")))
