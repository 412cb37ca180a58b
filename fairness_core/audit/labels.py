"""How groups, verdicts and ratios are written in charts and in sentences."""

from collections.abc import Sequence

from fairness_core.base.prose import quoted
from fairness_core.render.labels import against

VERDICTS = {
    "below": "Below target",
    "meets": "Meets target",
    "inconclusive": "Inconclusive",
    "undefined": "Undefined",
}


def group_name(key: Sequence[str]) -> str:
    """Joins the parts with "&". Parts that contain "&" are quoted, so that the name has only one reading."""
    if len(key) > 1 and any("&" in part for part in key):
        return " & ".join(f"“{part}”" for part in key)
    return " & ".join(key) or "Everyone"


def grouping(by: Sequence[str]) -> str:
    """Returns a short name for a group column or an intersection."""
    return f"all {len(by)} columns together" if len(by) > 2 else group_name(by)


def in_prose(by: Sequence[str], key: Sequence[str]) -> str:
    """Returns a group's name for use in a sentence. A numeric code such as 5 gets its column's name first."""
    return group_name(
        [
            f"{column} {part}" if part.lstrip("-").isdigit() else part
            for column, part in zip(by, key, strict=True)
        ]
    )


def quoted_group(by: Sequence[str], key: Sequence[str]) -> str:
    return quoted([in_prose(by, key)])


def the_group(by: Sequence[str], key: Sequence[str]) -> str:
    return f"the group {quoted_group(by, key)}"


def the_groups(by: Sequence[str], keys: Sequence[Sequence[str]], most: int = 8) -> str:
    """Returns a phrase such as: the groups “Asian” and “Black”. Returns "" if there are no groups."""
    names = quoted((in_prose(by, key) for key in keys), most)
    return names and f"the group{'s' * (len(keys) > 1)} {names}"


def impact_ratio(ratio: float) -> str:
    """Formats an impact ratio.

    In floating point, exactly four-fifths can be just under 0.8, so allow for that.
    """
    return against(ratio, 0.8 - 1e-12, 3)
