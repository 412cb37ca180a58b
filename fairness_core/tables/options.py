"""The options that every subject reads a table with."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal

from fairness_core.base import checks
from fairness_core.base.errors import listed
from fairness_core.base.options import Option, Options, as_texts, one_text, pairs, text, values, whole

SOURCE = Option(
    "File",
    "A CSV, TSV, xlsx, Parquet, JSON Lines or Stata file, or a zip of one.",
    accepts="path or table (pandas, Polars or Arrow), optional",
    metavar="FILE",
    kind="file",
)


class Reading(Options):
    """How a file is laid out. Anything that is not given is detected from the file."""

    heading = "layout (detected from the file unless you give it)"

    sheet: Annotated[
        str | None,
        Option(
            "Sheet",
            "The sheet to read in a workbook: its name, or its position counted from 1.",
            one_text,
            "str or int",
            "NAME",
        ),
    ] = None
    encoding: Annotated[
        str | None, text("Encoding", "The text encoding, such as utf-8, utf-16 or cp1252.", "NAME")
    ] = None
    delimiter: Annotated[
        str | None,
        text(
            "Separator",
            "The separator between cells: comma, semicolon, tab, pipe or any one character.",
            "MARK",
        ),
    ] = None
    header_row: Annotated[
        int | None,
        whole("Header row", "The row that names the columns, counted from 1. Give 0 if there is none."),
    ] = None
    decimal: Annotated[str | None, text("Decimal mark", "The decimal mark: point or comma.", "MARK")] = None


Holds = Literal[
    "groups",  # of people, as `Categories`, in which a refusal to answer is unknown
    "categories",  # such as jobs or tiers, in which "Declined" is a value
    "choices",  # as `categories`, but read as they stand: no option about groups applies
    "classes",  # two, as `Binary`
    "number",  # as `Numbers`
    "probability",  # as `Numbers`, whose gaps the subject judges beside its other probabilities
    "result",  # as `Numbers`, in which yes and no are 1 and 0
    "count",  # of people, as an array
    "part",  # of the count
    "weight",
    "identifiers",  # as an array of codes
    "time",  # as `Times`
    "anything",  # as the `Column` itself
]
BLANK_CODES = {"no": 0, "yes": 1, "missing": -1}
_NO_VALUE = "no value in '{}'"
_GAPS: dict[Holds, tuple[str, ...]] = {
    "classes": (_NO_VALUE,),
    "identifiers": (_NO_VALUE,),
    "time": (_NO_VALUE, "something other than a time in '{}'"),
    **dict.fromkeys(
        ("number", "count", "part", "weight"), (_NO_VALUE, "something other than a number in '{}'")
    ),
}


@dataclass(frozen=True, eq=False)
class Role(Option):
    """An option that names a column, and says what the column `holds`.

    `gaps` gives two reasons for leaving a row out: a blank, and an unreadable value. In each, {} stands for
    the column's name. Without `gaps`, such rows are kept. A `keyed` option is a dict of columns.
    """

    holds: Holds = "anything"
    gaps: tuple[str, ...] = ()
    keyed: bool = False


def column(label: str, help: str, holds: Holds = "anything", gaps: tuple[str, ...] | None = None) -> Role:
    gaps = _GAPS.get(holds, ()) if gaps is None else gaps
    return Role(label, help, one_text, "str or array", "COL", kind="column", holds=holds, gaps=gaps)


def columns(label: str, help: str, holds: Holds = "anything") -> Role:
    one, accepts = column(label, help, holds), "str or array, or several"
    return replace(one, parse=lambda _, value: as_texts(value), accepts=accepts, repeats=True)


def keyed_columns(label: str, help: str, holds: Holds, metavar: str) -> Role:
    """A dict of columns, or texts written KEY=COL. A bare column is its own key."""

    def parse(name: str, value: Any) -> dict[str, str]:
        if not isinstance(value, Mapping):
            value = [text if "=" in text else f"{text}={text}" for text in as_texts(value)]
        return {key: str(its) for key, its in checks.as_dict(name, value).items()}

    accepts = "dict of str or array, or DataFrame"
    return replace(columns(label, help, holds), parse=parse, accepts=accepts, metavar=metavar, keyed=True)


def declared_roles(roles: Options) -> dict[str, tuple[Role, list[str]]]:
    """Each field that is a role, with the columns that it names."""
    return {
        name: (role, checks.as_list(value.values() if role.keyed else value or None))
        for name, field in type(roles).model_fields.items()
        for role in field.metadata
        if isinstance(role, Role)
        for value in [getattr(roles, name)]
    }


def names_holding(roles: Options, *kinds: Holds) -> list[str]:
    return [name for role, names in declared_roles(roles).values() if role.holds in kinds for name in names]


def columns_named(roles: Options) -> dict[str, str]:
    """Each column with the option that names it."""
    by_column = ("blank", "rename", "bands", "keep")
    named = {name: field for field in by_column for name in getattr(roles, field, ())}
    return named | {name: field for field, (_, names) in declared_roles(roles).items() for name in names}


def _kept(name: str, value: Any) -> dict[str, tuple[str, ...]]:
    return {column: as_texts(texts) for column, texts in checks.as_pairs(name, value).items()}


def _edges(name: str, value: Any) -> dict[str, tuple[float, ...]]:
    def edges(column: str, texts: list[Any]) -> Iterable[float]:
        pieces = [piece for text in texts for piece in str(text).replace(",", " ").replace(";", " ").split()]
        return {checks.number(f"An edge of the bands of {listed([column])}", piece) for piece in pieces}

    return {
        column: tuple(sorted(edges(column, texts))) for column, texts in checks.as_pairs(name, value).items()
    }


def _meanings(name: str, value: Any) -> dict[str, str]:
    return {
        column: checks.choice(f"The meaning of a blank in {listed([column])}", meaning, BLANK_CODES)
        for column, meaning in checks.as_dict(name, value).items()
    }


def _new_names(name: str, value: Any) -> dict[str, dict[str, str]]:
    if isinstance(value, Mapping) and all(isinstance(names, Mapping) for names in value.values()):
        return {str(column): {str(k): str(v) for k, v in names.items()} for column, names in value.items()}
    by_column = checks.as_pairs(name, value)
    return {column: checks.as_dict(f"{name} of {column}", texts) for column, texts in by_column.items()}


Positive = Annotated[
    tuple[str, ...],
    values(
        "Positive values",
        "The values of a decision or a label that are positive. The rest are negative. Written as "
        "COL=VALUE, a value is for that column alone.",
    ),
]
Blank = Annotated[
    dict[str, str],
    pairs(
        "What a blank means",
        "What an empty cell means in a column of decisions or labels: no, yes or missing.",
        _meanings,
        "COL=no|yes|missing",
    ),
]
Unknown = Annotated[
    tuple[str, ...],
    values(
        "Values that mean unknown",
        "Values that mean that the group is not known, as blanks and “Decline to state” already do.",
    ),
]
Known = Annotated[
    tuple[str, ...],
    values("Values to keep as groups", "Answers such as “Decline to state” that are to count as groups."),
]
Keep = Annotated[
    dict[str, tuple[str, ...]],
    pairs("Groups", "Use only the rows that have these values.", _kept, "COL=VALUE"),
]
Bands = Annotated[
    dict[str, tuple[float, ...]],
    pairs(
        "Bands",
        "Divide a numeric column into bands that start at these values: age=25,45,65.",
        _edges,
        "COL=EDGES",
    ),
]
Rename = Annotated[
    dict[str, dict[str, str]],
    pairs(
        "Merge or rename values",
        "Rename a group. Groups that get the same new name are merged.",
        _new_names,
        "COL=OLD=NEW",
    ),
]
