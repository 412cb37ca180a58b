"""How groups, verdicts and ratios are written, in charts and prose alike."""

from collections.abc import Sequence

from fairness_core.render.labels import against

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


def impact_ratio(ratio: float) -> str:
    """Exactly four-fifths can come out a hair under 0.8 in floating point, and is not under it."""
    return against(ratio, 0.8 - 1e-12, 3)
