"""Checks of arguments, with errors that name the argument."""

import math
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from fairness_core.base.errors import InputError, listed


def number(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, strict: bool = False
) -> float:
    """Checks for a finite number from `low` to `high`. With `strict`, the two ends are not allowed."""
    try:
        result = float(value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if math.isfinite(result) and (low < result < high if strict else low <= result <= high):
        return result
    limits = []
    if math.isfinite(low):
        limits.append(f"{'above' if strict else 'at least'} {low:,.12g}")
    if math.isfinite(high):
        limits.append(f"{'below' if strict else 'at most'} {high:,.12g}")
    wanted = f"a number that is {' and '.join(limits)}" if limits else "a finite number"
    raise InputError(f"{name} is {listed([value])}.", f"Give {wanted}.")


def whole(name: str, value: Any, low: float = 0, high: float = math.inf) -> int:
    result = number(name, value, low, high)
    if not result.is_integer():
        raise InputError(f"{name} is {listed([value])}.", "Give a whole number.")
    return value if type(value) is int else int(result)


def choice(name: str, value: Any, options: Collection[str]) -> str:
    if isinstance(value, str) and value in options:
        return value
    raise InputError(f"{name} is {listed([value])}.", f"Choose one of {listed(options, most=20)}.")


def as_list(value: Any) -> list[Any]:
    """Returns a repeatable option as a list, whether it was given no value, one value or several."""
    if value is None:
        return []
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def as_pairs(name: str, value: Any) -> dict[str, list[Any]]:
    """Returns every value of each key of a KEY=VALUE option, which is given as a dict or as such strings."""
    if isinstance(value, Mapping):
        return {str(key): as_list(values) for key, values in value.items()}
    pairs: dict[str, list[Any]] = {}
    for item in as_list(value):
        key, equals, text = str(item).partition("=")
        if not equals or not key:
            raise InputError(f"{name} is {listed([item])}.", "Write it as KEY=VALUE.")
        pairs.setdefault(key, []).append(text)
    return pairs


def as_dict(name: str, value: Any) -> dict[str, Any]:
    """A repeatable KEY=VALUE option in which each key has one value."""
    pairs = as_pairs(name, value)
    for key, values in pairs.items():
        if len(values) != 1:
            raise InputError(f"{name} has {len(values)} values for {listed([key])}.", "Give exactly one.")
    return {key: values[0] for key, values in pairs.items()}
