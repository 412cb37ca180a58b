"""What defines the experiment apart from its data: what the columns mean, and how models are trained."""

from collections.abc import Collection
from typing import Annotated, Any

from pydantic import BeforeValidator

from fairness_core.base import checks
from fairness_core.base.errors import InputError
from fairness_core.base.options import Texts, one_text
from fairness_core.base.stored import Part
from fairness_core.history.models import MODELS
from fairness_core.tables.values.dates import DATE_ORDERS

PAPER_WINDOWS = (0, 1, 3, 5, 7, 10, 15, 20, 40, 60, 80, 100)
MAX_WINDOWS = 30
MAX_WINDOW = 10_000
MAX_REPEATS = 100

Text = Annotated[str | None, BeforeValidator(lambda value, info: one_text(info.field_name, value))]
Whole = Annotated[int, BeforeValidator(lambda value, info: checks.whole(info.field_name, value))]

OUTCOMES = {
    "column": "The label in the event's own row",
    "next": "The label at the next event",
    "later": "The label at any later event",
}
LAST_EVENTS = {"drop": "Leave them out", "negative": "Count them as negative"}
SPLITS = {"person": "By person", "record": "By record, as in the paper"}


def _one_of(options: Collection[str]) -> BeforeValidator:
    return BeforeValidator(lambda value, info: checks.choice(info.field_name, value, options))


def _windows(value: Any) -> tuple[int, ...]:
    pieces = [piece for item in checks.as_list(value) for piece in str(item).replace(",", " ").split()]
    windows = sorted({checks.whole("A window", piece, 0, MAX_WINDOW) for piece in pieces})
    if len(windows) > MAX_WINDOWS:
        raise InputError(f"There are {len(windows):,} windows; the limit is {MAX_WINDOWS}.", "Try fewer.")
    return tuple(windows)


class Design(Part):
    """How events become records. Without `feature`, every column that has no other role and can serve."""

    person: Text = None
    time: Text = None
    group: Texts = ()
    label: Text = None
    positive: Texts = ()
    outcome: Annotated[str, _one_of(OUTCOMES)] = "column"
    last: Annotated[str, _one_of(LAST_EVENTS)] = "drop"
    feature: Texts = ()
    category: Texts = ()
    wide: bool = False
    dates: Annotated[str, _one_of(DATE_ORDERS)] | None = None
    unknown: Texts = ()
    known: Texts = ()

    @property
    def barred(self) -> dict[str, str]:
        """The columns that no model may see, and what each is."""
        reasons: dict = {
            self.person: "the person's identifier",
            self.label if self.outcome == "column" else None: "the outcome, which lies in the future",
            **dict.fromkeys(self.group, "a protected attribute"),
        }
        return {column: reason for column, reason in reasons.items() if column}


class Training(Part):
    """Without `window`, the paper's, as far as the first that holds the longest history."""

    window: Annotated[tuple[int, ...], BeforeValidator(_windows)] = ()
    model: Annotated[str, _one_of(MODELS)] = "logistic"
    repeats: Annotated[int, BeforeValidator(lambda value: checks.whole("repeats", value, 1, MAX_REPEATS))] = (
        10
    )
    split: Annotated[str, _one_of(SPLITS)] = "person"
    seed: Whole = 0

    def windows(self, longest: int) -> tuple[int, ...]:
        enough = next((window for window in PAPER_WINDOWS if window >= longest), PAPER_WINDOWS[-1])
        return self.window or tuple(window for window in PAPER_WINDOWS if window <= enough)
