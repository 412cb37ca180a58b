"""Shortens the names of groups and arms for a chart, so that they can still be told apart."""

from collections import Counter
from collections.abc import Iterable
from itertools import takewhile

from fairness_core.render.theme import literal


def shortened(names: Iterable[str], most: int = 18) -> dict[str, str]:
    """Returns each name as plain text of about `most` characters. Different names stay different.

    Names that start alike lose their middle instead of their end. If that is not enough, they are numbered.
    """
    ordered = sorted(set(names))
    found = {}
    for place, name in enumerate(ordered):
        neighbours = [other for other in ordered[max(place - 1, 0) : place + 2] if other != name]
        shared = max((_shared_start(name, other) for other in neighbours), default=0)
        found[name] = _cut(name, shared, most)
    uses = Counter(found.values())
    return {
        name: f"{label} ({number})" if uses[label] > 1 else label
        for number, (name, label) in enumerate(found.items(), 1)
    }


def chart_labels(names: Iterable[str], most: int = 18) -> list[str]:
    """Returns the shortened names in their own order, escaped for a chart."""
    names = list(names)
    labels = shortened(names, most)
    return [literal(labels[name]) for name in names]


def _shared_start(first: str, second: str) -> int:
    return len(list(takewhile(bool, map(str.__eq__, first, second))))


def _cut(name: str, shared: int, most: int) -> str:
    """Shortens a name. `shared` is the number of leading characters that another name has too."""
    if len(name) <= most:
        return name
    if shared < most - 3:
        return f"{name[: most - 1]}…"
    head = most // 3
    room = most - head - 1
    word = max(name.rfind(" ", 0, shared) + 1, shared - room // 2)
    start = min(word, len(name) - room)
    tail = name[name.find(" ", start - 1, word) + 1 or start :]  # starts at a whole word if it can
    return f"{name[:head]}…{tail if len(tail) <= room else tail[: room - 1] + '…'}"
