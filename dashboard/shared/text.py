"""Users' text in places where Streamlit renders Markdown."""

import re
from collections.abc import Iterable

_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit rewrites links, arrows, dashes and :codes: after it has undone the escapes.
_REWRITTEN_LATER = re.compile(r"(?<=:)(?=[\w/+-])|(?<=@)|(?<=www)(?=\.)|(?<=[<>~-])(?=[=>-])", re.IGNORECASE)
_WORD_JOINER = "\u2060"


def literal(text: object) -> str:
    """Markdown that shows `text` as it was typed."""
    return _PUNCTUATION.sub(r"\\\1", _REWRITTEN_LATER.sub(_WORD_JOINER, " ".join(str(text).split())))


def bulleted(texts: Iterable[object]) -> str:
    return "\n".join(f"- {literal(text)}" for text in texts)
