"""The columns that serve as features when the user names none."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from fairness_core.base.errors import InputError, Message, listed, option
from fairness_core.learning.encoding import encode
from fairness_core.tables import Table
from fairness_core.tables.guessing import Profile, profiles
from fairness_core.tables.guessing.attributes import AGE, PROTECTED
from fairness_core.tables.values.spelling import bare

_NOT_ABOUT_THE_PERSON = (
    "^(?:y|label|target|outcome|ground truth|true label|y true|y test|y hat|decision|fold|split|fnlwgt)$|"
    "pred|predicted|prediction|(?:sample|survey|sampling) weight"
)


def usable_features(table: Table, taken: Collection[str | None]) -> list[str]:
    """Returns the usable columns in the file's order, without those `taken` for other roles.

    It leaves out IDs, dates, free text, constants, labels, predictions, and protected attributes other than
    age.
    """
    barred = {bare(name) for name in taken if name}
    return [
        column.name
        for column in profiles(table)
        if bare(column.name) not in barred
        and len(column.column.distinct) > 1
        and not column.is_called(_NOT_ABOUT_THE_PERSON)
        and can_serve(column)
        and not column.is_identifier
    ]


def can_serve(column: Profile) -> bool:
    """Returns whether a model can use the column, and its name is not an ID's or a protected attribute's.

    Age is allowed.
    """
    with suppress(InputError):
        encode(column.column)
        is_protected = column.is_called(PROTECTED) and not column.is_called(AGE)
        return not (is_protected or column.is_called("id$"))
    return False


def in_file(table: Table, *names: str | None) -> list[str]:
    """Returns those of the `names` that the table has, spelled as it spells them."""
    return [table.resolve(name) for name in names if name and table.has(name)]


def check_some(features: Sequence[str]) -> None:
    if not features:
        raise InputError(
            "No column can be used as a feature.",
            "Add columns with what was known about each person before the decision, and name them with "
            f"{option('feature')}.",
        )


def about_left_out(table: Table, used: Collection[str]) -> list[str]:
    """Returns a warning that names the columns that the default features leave out, if there are any."""
    unused = [name for name in table.columns if name not in used]
    note = f"The features leave out {listed(unused)}. To choose them yourself, give {option('feature')}."
    return [Message(note)] * bool(unused)
