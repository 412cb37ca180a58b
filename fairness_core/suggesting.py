"""`evenhand.guess`, and the command that is suggested for a file whose columns nobody has named."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Unpack

from fairness_core.audit.guessing.outcomes import KIND
from fairness_core.audit.outcomes import ABOUT_PEOPLE
from fairness_core.base import checks
from fairness_core.base.options import as_flags
from fairness_core.base.shell import command_line
from fairness_core.catalogue import commands
from fairness_core.render.blocks import Block, Bullets, Code, Paragraph
from fairness_core.tables import LayoutOptions, Source, open_table
from fairness_core.tables.options import Reading

if TYPE_CHECKING:
    from fairness_core.command import Command

_TASKS = ("audit", "safe", "history", "amounts", "classes")


def guess(source: Source, task: str = "audit", **layout: Unpack[LayoutOptions]) -> dict[str, Any]:
    """Guesses what a table's columns mean, and returns the keyword arguments that are not in doubt.

    Parameters
    ----------
    source : path or table
    task : {'audit', 'safe', 'history', 'amounts', 'classes'}, default 'audit'
        Which function the keywords are for: `audit`, `safe_policy`, `compare_windows`, `audit_amounts` or
        `audit_classes`.
    **layout
        `sheet`, `encoding`, `delimiter`, `header_row` and `decimal`, as in `audit`.

    Returns
    -------
    dict

    Examples
    --------
    >>> import evenhand
    >>> file = evenhand.sample("berkeley_1973.csv")
    >>> evenhand.guess(file)
    {'group': ['sex'], 'selected': 'admitted', 'total': 'applicants'}
    >>> round(evenhand.audit(file, **evenhand.guess(file)).audits[0].parity["selection_rate"].bps, 1)
    68.2
    """
    command = _named(checks.choice("The task", task, _TASKS))
    assert command.guess
    sure = dict(command.guess(open_table(source, **layout), {}).sure)
    is_for_another = sure.pop(KIND, task) != task
    return {name: value for name, value in sure.items() if not is_for_another or name in ABOUT_PEOPLE}


def suggestion(command: "Command", file: str, given: Mapping[str, Any]) -> list[Block]:
    """Returns the command with the flags that are certain, followed by the choices for each open question.

    A file of amounts or of several classes gets the command for that kind of data.
    """
    assert command.guess
    found = command.guess(open_table(file, **dict(Reading().replaced(given))), given)
    kind = found.sure.get(KIND, command.name)

    def flags(options: Mapping[str, Any], name: str) -> list[str]:
        keywords = _named(name).keywords
        return as_flags({key: value for key, value in options.items() if key in keywords}, keywords)

    def line(options: Mapping[str, Any], name: str) -> str:
        return command_line(["evenhand", name, file, *flags(options, name)])

    def to_add(options: Mapping[str, Any]) -> str:
        if KIND in options:
            return f"or run instead: {line({**found.sure, **options}, options[KIND])}"
        return command_line(flags(options, kind))

    lead = "Judging by the names and values of the columns, start with this command:"
    blocks: list[Block] = [Paragraph(lead), Code(f"  {line(found.sure, kind)}"), Paragraph(found.sentence)]
    for question in found.questions:
        choices = (f"{to_add(one.options)}  ({one.holds})" for one in question.choices)
        add = " If so, add:" if question.otherwise else " Add:" if question.choices else " None looks likely."
        blocks += [Paragraph(question.text + add), Bullets(tuple(choices))]
    return blocks


def _named(name: str) -> "Command":
    return next(command for command in commands() if command.name == name)
