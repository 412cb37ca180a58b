"""Lists, counts and names as they read in a sentence."""

from collections.abc import Iterable


def joined(parts: Iterable[str], most: int = 8, *, word: str = "and") -> str:
    texts = list(parts)
    if len(texts) > most:
        texts[most:] = [f"{len(texts) - most:,} more"]
    return f" {word} ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def counted(count: int, noun: str = "row") -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
