"""How much the opening page can say, so that it stays one printed page."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from fairness_core.render.blocks import Block, Bullets, Finding, Heading, Paragraph


@dataclass(frozen=True)
class Room:
    """Limits on the length of the opening page.

    `groupings` is how many audits get their own finding, and `metrics` is how many metrics each finding
    gives in figures. `listed` is the longest list, and `notes` is the most notes on the data. Users' names
    and statements are shortened to `letters`. If `terse`, short sentences replace the findings.
    """

    groupings: int
    metrics: int
    listed: int
    notes: int
    letters: int
    terse: bool = False

    @property
    def is_bare(self) -> bool:
        """Whether even the groups' names and figures appear only in the evidence."""
        return not self.groupings


ROOMS = (
    Room(4, 3, 4, 3, 90),
    Room(3, 2, 3, 3, 70),
    Room(3, 1, 3, 2, 60),
    Room(2, 1, 2, 2, 50),
    Room(3, 1, 2, 1, 40, terse=True),
    Room(2, 1, 2, 1, 40, terse=True),
    Room(1, 1, 1, 1, 30, terse=True),
    Room(1, 1, 1, 0, 24, terse=True),
    Room(1, 1, 1, 0, 16, terse=True),
    Room(0, 0, 1, 0, 24, terse=True),
    Room(0, 0, 1, 0, 10, terse=True),
)
"""From the fullest to the shortest. Each leaves out more detail, but never a whole kind of finding."""

# In pixels, as `report.html` prints its opening on A4. The height leaves a margin for another font.
_WIDTH, _HEIGHT, _FONT, _LINE = 680, 985, 12, 16
_TITLE_SCALE = 1.9
_NARROW, _BROAD = frozenset(" .,:;'!|ijlftrI()-“”"), frozenset("mwMW@%…")


def fitted(title: str, write: Callable[[Room], Sequence[Block]], names: Iterable[str]) -> list[Block]:
    """Returns the fullest page that fits. `names` come from the user's data, and may be shortened."""
    longest_first = sorted(set(names), key=len, reverse=True)
    for room in ROOMS:
        shorten = partial(
            _shortened, [name for name in longest_first if len(name) > room.letters], room.letters
        )
        blocks = [_reworded(block, shorten) for block in write(room)]
        if height(title, blocks) <= _HEIGHT:
            break
    return blocks


def clipped(text: str, letters: int) -> str:
    """Puts the text on one line. Long text loses its middle, because names often differ only at one end."""
    text, tail = " ".join(text.split()), letters // 3
    return text if len(text) <= letters else f"{text[: letters - tail - 1]}…{text[-tail:]}"


def height(title: str, blocks: Sequence[Block]) -> float:
    """Estimates the page's height in pixels. The estimate tends to be too high."""
    total = 4 + 28.0 * _lines(title, _WIDTH / _TITLE_SCALE, bold=True)
    for block in blocks:
        match block:
            case Heading():
                total += _LINE + 16
            case Paragraph():
                total += 4 + _LINE * _lines(block.text, _WIDTH)
            case Bullets():
                total += 2 + sum(2 + _LINE * _lines(item, _WIDTH - 17) for item in block.items)
            case Finding():
                lines = _lines(block.headline, _WIDTH - 22, bold=True)
                lines += sum(_lines(line, _WIDTH - 22) for line in block.detail.splitlines())
                total += 8 + _LINE * lines
    return total


def _lines(text: str, width: float, *, bold: bool = False) -> int:
    lines, used = 0, math.inf
    for word in re.findall(r"\S+\s*", text):
        length = sum(map(_ems, word)) * _FONT * (1.08 if bold else 1)
        if used + length > width:
            lines, used = lines + 1, 0
        more, used = divmod(used + length, width)
        lines += int(more)
    return lines


def _ems(letter: str) -> float:
    """Returns a generous estimate of the letter's width in Arial."""
    if letter in _NARROW:
        return 0.3
    if letter in _BROAD or ord(letter) >= 0x250:
        return 1.0 if ord(letter) <= 0xFFFF else 1.3
    return 0.74 if letter.isupper() else 0.56


def _shortened(names: Sequence[str], letters: int, text: str) -> str:
    for name in names:
        text = text.replace(name, clipped(name, letters))
    return text


def _reworded(block: Block, change: Callable[[str], str]) -> Block:
    match block:
        case Paragraph():
            return Paragraph(change(block.text))
        case Bullets():
            return Bullets(tuple(map(change, block.items)))
        case Finding():
            return replace(block, headline=change(block.headline), detail=change(block.detail))
    return block
