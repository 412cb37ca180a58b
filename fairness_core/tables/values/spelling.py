"""When two spellings are the same value, and which spellings stand for no value."""

import datetime
import re
import unicodedata
from typing import Any

import numpy as np

_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff\x00\x1a"))
_LOOKALIKES = str.maketrans("‘’“”‐‑–—−", "''\"\"-----")
_LOOKALIKES |= {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)}  # full-width letters and digits
_PLAIN_NUMBER = re.compile(r"[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d{1,3})?", re.ASCII)
_NUMBER_LIKE = re.compile(r"[-+−($€£¥ ]*[.,]?\d[\d.,'’\s:/-]*([eE][+-]?\d+)?[\s%)$€£¥]*")

SPREADSHEET_ERRORS = frozenset(["#n/a", "#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!", "#nv"])
# Any of these can also be a real group: North America, Namibia, no religion.
MAY_MEAN_MISSING = frozenset(
    [
        "na",
        "n/a",
        "n.a.",
        "n.a",
        "nan",
        "nat",
        "<na>",
        "null",
        "(null)",
        "none",
        "nil",
        "\\n",
        "?",
        "-",
        "--",
        ".",
    ]
)
NOT_GIVEN = SPREADSHEET_ERRORS | {
    *("", "(blank)", "unknown", "not known", "missing", "unspecified", "not specified", "not available"),
    *("not stated", "not given", "not provided", "not reported", "not recorded", "not answered"),
    *("undisclosed", "not disclosed", "unreported", "no answer", "no response", "declined", "refused"),
    *(
        f"{refusal} to {verb}"
        for refusal in ("decline", "declined", "declines", "i decline", "refuse", "refused", "prefer not",
                        "i prefer not", "choose not", "chose not", "i choose not", "do not wish",
                        "i do not wish", "i don't wish")
        for verb in ("state", "say", "answer", "disclose", "identify", "self-identify", "self identify")
    ),
}  # fmt: skip
# As a decision, "Declined" and "Refused" are answers.
ANSWERS = ("declined", "refused")
NO_VALUE = (NOT_GIVEN | MAY_MEAN_MISSING).difference(ANSWERS)

_ASKED = r"(?:race|ethnicity|race/ethnicity|sex|gender|age|religion|disability|status|information|data|value)"
_WHO = r"(?:i|patient|applicant|candidate|employee|client|customer|respondent|student|person)"
_TELL = (
    r"(?:state|say|answer|respond|reply|disclose|declare|specify|provide|report|share|(?:self[ -]?)?identify)"
)
_TOLD = (
    r"(?:known|available|stated|given|provided|reported|recorded|answered|disclosed|declared|specified|"
    r"collected|obtained|captured|indicated|entered|asked|(?:self[ -]?)?identified)"
)
_WILL_NOT = (
    r"(?:decline[ds]?|refuse[ds]?|unable|(?:prefer(?:s|red)?|cho(?:oses?|se)|would prefer) not|"
    r"(?:do|does|did)(?: not|n'?t) (?:wish|want|care))"
)
_NOTHING_SAID = (
    rf"(?:not[ _]{_TOLD}(?: by {_WHO}\b.*)?|missing|no (?:answer|response|information|data)|"
    r"un(?:known|available|specified|reported|disclosed|declared|stated)|"
    rf"(?:{_WHO} )?(?:{_WILL_NOT} to (?:{_TELL}|obtain|determine)|did(?: not|n'?t) {_TELL}|"
    rf"(?:would )?rather not {_TELL}|declined|refused|opt(?:ed)?[ -]?out))"
)
# Nothing but refusals, with the question before them or a remark after: "Race Not Available".
REFUSAL = re.compile(
    rf"(?:{_ASKED}[ :-]+)?{_NOTHING_SAID}(?: ?(?:/|or|,) ?(?:{_NOTHING_SAID}|invalid|blank|n/a))*"
    rf"(?: (?:my )?{_ASKED})?(?: \((?:united states|usa?|uk|canada)\b[^()]*\))?"
)
# A refusal beside other words may be a real answer: "Other/Unknown", "Asian, not specified".
PERHAPS_REFUSAL = re.compile(rf"\b(?:{_NOTHING_SAID}|not applicable|invalid|do(?: not|n'?t) know|unsure)\b")


def tidy(text: str) -> str:
    """`text` without stray spaces and invisible marks."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFC", text.translate(_INVISIBLE))
    return " ".join(text.split())


def fold(text: str) -> str:
    """The same for all spellings that differ only in case, spaces, typography or a closing full stop."""
    text = tidy(text).casefold()
    text = text if text.isascii() else text.translate(_LOOKALIKES)
    return text[:-1] if text.endswith(".") and text[-2:-1].isalpha() else text


def bare(name: str) -> str:
    """Like `fold`, and also removes the separators between the words of a column's name."""
    return re.sub(r"[\s_.-]", "", fold(name))


def fold_number(text: str) -> str:
    """As `fold`, and the same for 1, 1.0, 1,0 and +1."""
    folded = fold(text)
    return as_text(float(folded.replace(",", "."))) if _PLAIN_NUMBER.fullmatch(folded) else folded


def looks_numeric(text: str) -> bool:
    """Whether `text` is a number or a date, in any spelling, rather than a name."""
    return _NUMBER_LIKE.fullmatch(text) is not None


def as_text(value: Any) -> str:
    """A typed cell as a person would have written it."""
    if isinstance(value, str):
        return value
    if isinstance(value, float | np.floating):
        return "" if value != value else str(value + 0).removesuffix(".0")
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def natural_order(text: str) -> tuple[int, float, list[tuple[float, str]], str]:
    """Numbers by size, then names, in which "band 9" comes before "band 10" and "<25" before "25-34"."""
    folded = fold(text)
    if _PLAIN_NUMBER.fullmatch(folded):
        return 0, float(folded.replace(",", ".")), [], text
    parts = re.findall(r"([0-9]+)|([^0-9]+)", folded.lstrip("<>=≤≥$€£ "))
    key = [(float(digits), "") if digits else (np.inf, letters) for digits, letters in parts]
    return 1, 0.0, [(-1.0, ""), *key] if folded.startswith(("<", "≤")) else key, text
