"""Lists, counts and names as they read in a sentence."""

import re
from collections.abc import Iterable

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Removes from users' text the control characters that a terminal would obey."""
    return _CONTROL.sub(" ", text)


def words_of(name: str) -> list[str]:
    """Splits a name into lower-case words, whether written as `birthDate`, `BIRTH_DATE` or `birth date`."""
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+", name)]


def joined(parts: Iterable[str], most: int = 8, *, word: str = "and") -> str:
    texts = list(parts)
    if len(texts) > most:
        texts[most:] = [f"{len(texts) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def quoted(names: Iterable[str], most: int = 8, word: str = "and") -> str:
    """Returns names for a sentence, such as: “Asian” and “Black”. A name that has its quotes keeps them."""
    return joined((name if name.startswith("“") else f"“{name}”" for name in names), most, word=word)


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
