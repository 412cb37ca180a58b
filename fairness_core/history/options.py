"""The options of the experiment: what the columns mean, how models are trained, and who is compared."""

from typing import Annotated, Any

from fairness_core.audit.options import Criteria, Ranking
from fairness_core.base import checks
from fairness_core.base.errors import InputError
from fairness_core.base.options import Option, Options, choice, file, switch, whole
from fairness_core.learning.models import MODELS
from fairness_core.tables.options import Keep, Known, Positive, Reading, Unknown, column, columns
from fairness_core.tables.values.dates import DATE_ORDERS

PAPER_WINDOWS = (0, 1, 3, 5, 7, 10, 15, 20, 40, 60, 80, 100)
MAX_WINDOWS = 30
MAX_WINDOW = 10_000
MAX_REPEATS = 100

OUTCOMES = {
    "column": "The label in the event's own row",
    "next": "The label at the next event",
    "later": "The label at any later event",
}
LAST_EVENTS = {"drop": "Leave them out", "negative": "Count them as negative"}
SPLITS = {"person": "By person", "record": "By record, as in the paper"}


def _windows(name: str, value: Any) -> tuple[int, ...]:
    pieces = [piece for item in checks.as_list(value) for piece in str(item).replace(",", " ").split()]
    windows = sorted({checks.whole("A window", piece, 0, MAX_WINDOW) for piece in pieces})
    if len(windows) > MAX_WINDOWS:
        raise InputError(
            f"There are {len(windows):,} windows; the limit is {MAX_WINDOWS}.", "Try fewer windows."
        )
    return tuple(windows)


class Design(Options):
    """What the columns mean, which decides how events become records."""

    heading = "events"

    person: Annotated[
        str | None, column("Person", "The column that says who the event is about.", "identifiers")
    ] = None
    time: Annotated[str | None, column("Time", "The event's date, or a number such as a year.", "time")] = (
        None
    )
    group: Annotated[
        tuple[str, ...],
        columns("Group columns", "Columns such as race or sex. No model sees these columns.", "groups"),
    ] = ()
    label: Annotated[
        str | None,
        column("Label", "The yes-or-no column that gives the outcome to predict.", "classes", gaps=()),
    ] = None
    positive: Positive = ()
    outcome: Annotated[
        str,
        choice(
            "What is predicted",
            "The label in the event's own row, at the person's next event, or at any later event.",
            OUTCOMES,
        ),
    ] = "column"
    last: Annotated[
        str,
        choice(
            "Last events",
            "The outcome after a person's last event is unknown. The paper counts that outcome as negative.",
            LAST_EVENTS,
        ),
    ] = "drop"
    feature: Annotated[
        tuple[str, ...],
        columns(
            "Features",
            "The model's inputs. Use only facts that were known at the time of the event. Each feature is "
            "also summed over the window. If you choose none, all other usable columns are features.",
        ),
    ] = ()
    category: Annotated[
        tuple[str, ...],
        columns("Numbers that are categories", "Features whose numbers are codes, such as offence 1 to 26."),
    ] = ()
    wide: Annotated[
        bool,
        switch(
            "Each row is",
            "Each row is one person, and the events are in numbered columns such as date_1 and date_2.",
        ),
    ] = False
    dates: Annotated[
        str | None, choice("Order of dates", "How to read a date such as 03/04/20.", DATE_ORDERS)
    ] = None
    unknown: Unknown = ()
    known: Known = ()

    @property
    def barred(self) -> dict[str, str]:
        """Returns the columns that no model may see, with the reason for each."""
        reasons: dict = {
            self.person: "the person's identifier",
            self.label if self.outcome == "column" else None: "the outcome, which lies in the future",
            **dict.fromkeys(self.group, "a group column"),
        }
        return {column: reason for column, reason in reasons.items() if column}


class Training(Options):
    """Which models are trained, and how they are tested."""

    heading = "training"

    window: Annotated[
        tuple[int, ...],
        Option(
            "Windows",
            "How many past events each model sees, for example 0, 1, 5. The default is the paper's windows, "
            "up to the longest history.",
            _windows,
            "int or list of int",
            "N",
            repeats=True,
        ),
    ] = ()
    model: Annotated[
        str,
        choice(
            "Model",
            "The neural network has two layers of 127 units. It is much slower than the other models.",
            MODELS,
        ),
    ] = "logistic"
    repeats: Annotated[
        int,
        whole(
            "Repeats",
            "Each repeat is a new random split into 80% for training and 20% for testing.",
            1,
            MAX_REPEATS,
        ),
    ] = 10
    split: Annotated[
        str,
        choice(
            "Split",
            "A split by person tests the model on new people. A split by record also tests it on people that "
            "it was trained on, so the results look too good.",
            SPLITS,
        ),
    ] = "person"
    seed: Annotated[int, whole("Seed", "The same seed gives the same splits and models.")] = 0

    def windows(self, longest: int) -> tuple[int, ...]:
        enough = next((window for window in PAPER_WINDOWS if window >= longest), PAPER_WINDOWS[-1])
        return self.window or tuple(window for window in PAPER_WINDOWS if window <= enough)


class Compared(Options):
    """The groups that are compared. The models are trained on every group."""

    heading = Criteria.heading

    keep: Keep = {}


class Running(Options):
    """How a call runs and what it writes. These options do not change the results."""

    jobs: Annotated[
        int, whole("Processes", "The number of processes for training. 0 means one for each core.", 0, 1024)
    ] = 0
    predictions: Annotated[Any, file("Predictions", "Write the held-out predictions to this .csv file.")] = (
        None
    )


KEYWORDS = (
    Design.keywords()
    | Training.keywords()
    | Compared.keywords()
    | Criteria.keywords("require", "alpha", "target", "min_share")
    | Ranking.keywords()
    | Running.keywords()
    | Reading.keywords()
)
