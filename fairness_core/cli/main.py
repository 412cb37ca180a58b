"""One loop for every command: its flags from its options, its result as text or JSON, and its exit status."""

import argparse
import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from time import monotonic
from typing import TYPE_CHECKING, Any

from fairness_core.base.errors import InputError, as_flag, listed, marked, option, spelled
from fairness_core.base.progress import Progress
from fairness_core.base.prose import printable
from fairness_core.catalogue import commands
from fairness_core.cli.parser import Parser
from fairness_core.cli.process import BAD_INPUT, quick_imports, run_guarded

if TYPE_CHECKING:
    from fairness_core.base.options import Keyword
    from fairness_core.command import Command

_MOST_WARNINGS = 30


def main(arguments: Sequence[str]) -> int:
    name, *rest = arguments
    return run_guarded(f"evenhand {name}", lambda: _run(name, rest))


def _run(name: str, rest: Sequence[str]) -> int:
    command, flags = None, {}
    try:
        with quick_imports():
            command = next((command for command in commands() if command.name == name), None)
        if command is None:
            names = listed((command.name for command in commands()), most=40)
            raise InputError("There is no such command.", f"The commands are {names}.")
        parser = _parser(command)
        _refuse_misplaced(parser.parse_known_args(rest)[1], name)
        flags = vars(parser.parse_args(rest))
        return _call(command, dict(flags))
    except InputError as error:
        suggested = _suggestion(command, flags) if command and command.guess and flags else ""
        if command and suggested and _asks_for_a_column(error, command):
            print(suggested, file=sys.stderr if flags["json"] else None, flush=True)
            print(
                f"\nevenhand {name}: Nothing was run. Check the command above, then run it.", file=sys.stderr
            )
        else:
            print(f"evenhand {name}: {_said(error.problem)}\n{_said(error.cure)}".strip(), file=sys.stderr)
        return BAD_INPUT  # also after a suggestion, so that no script passes on a guess


def _refuse_misplaced(unknown: Sequence[str], name: str) -> None:
    """Raises an error that names the right commands, if an unknown flag belongs to others."""
    for flag in (word.partition("=")[0] for word in unknown):
        if owners := [one.name for one in commands() if flag in (as_flag(key, None) for key in one.keywords)]:
            raise InputError(
                f"This command has no option {flag}, which belongs to {listed(owners)}.",
                f"Leave it out. `evenhand {name} --help` lists this command's options.",
            )


def _asks_for_a_column(error: InputError, command: "Command") -> bool:
    columns = (name for name, keyword in command.keywords.items() if keyword.option.kind == "column")
    return any(option(name) in marked(error.cure) for name in columns)


def _suggestion(command: "Command", flags: dict[str, Any]) -> str:
    """Returns a command with guessed columns, if the flags name no column and no other file."""
    from fairness_core.render.terminal import to_text
    from fairness_core.suggesting import suggestion

    given = {name: value for name, value in flags.items() if name not in ("json", "source")}
    is_bare = not any(command.keywords[name].option.kind in ("column", "file") for name in given)
    if is_bare and os.path.isfile(flags["source"]):  # noqa: PTH113 - never raises
        with suppress(InputError):
            return to_text(suggestion(command, flags["source"], given), as_flag)
    return ""


def _call(command: "Command", flags: dict[str, Any]) -> int:
    from fairness_core.render.terminal import to_text

    as_json, source = flags.pop("json"), flags.pop("source")
    if more := flags.pop("more", None):
        source = [source, *more]
    with _progress_bar() as progress:
        result = command.function(source, progress=progress, **flags)
    warnings = list(getattr(result, "warnings", ()))
    if len(warnings) > _MOST_WARNINGS + 1:
        warnings[_MOST_WARNINGS:] = [
            f"There are {len(warnings) - _MOST_WARNINGS:,} more warnings. --json lists them all."
        ]
    for warning in warnings:
        print(f"warning: {_said(warning)}", file=sys.stderr)
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        print(to_text(command.present(result), as_flag))
    return command.status(result)


def _said(message: str) -> str:
    return printable(spelled(message, as_flag))


def _parser(command: "Command") -> Parser:
    """Leaves out flags that are not given, and keeps values as text for the options to check."""
    parser = Parser(
        f"evenhand {command.name}",
        usage=f"%(prog)s {command.source.metavar}{' [MORE ...]' * command.source.repeats} [options]",
        description=f"Gives {command.purpose}.",
        epilog=f"--no-NAME turns a switch off. {command.epilog} The exit status is 2 on bad input.",
        argument_default=argparse.SUPPRESS,
    )
    parser.add_argument("source", metavar=command.source.metavar, help=command.source.help)
    if command.source.repeats:
        parser.add_argument(
            "more", metavar="MORE", nargs="*", default=[], help="More files with the same columns."
        )
    parser.add_argument("--json", action="store_true", default=False, help="Print the result as JSON.")
    groups: dict[str, Any] = {"options": parser}
    for name, keyword in command.keywords.items():
        if keyword.heading not in groups:
            groups[keyword.heading] = parser.add_argument_group(keyword.heading)
        groups[keyword.heading].add_argument(as_flag(name, None), **_flag(keyword))
        if keyword.option.kind == "switch":
            parser.add_argument(
                as_flag(name, "False"), dest=name, action="store_false", help=argparse.SUPPRESS
            )
    return parser


def _flag(keyword: "Keyword") -> dict[str, Any]:
    option, default = keyword.option, keyword.default
    usual = " ".join(map(str, default)) if isinstance(default, tuple) else default
    said = option.help + " Can be given more than once." * option.repeats
    said += f" Default: {usual}." * (option.kind != "switch" and usual not in (None, "", {}))
    flag: dict[str, Any] = {"help": argparse.SUPPRESS if keyword.hidden else said.replace("%", "%%")}
    if option.kind == "switch":
        return flag | {"action": "store_true"}
    words = {"nargs": len(option.metavar)} if isinstance(option.metavar, tuple) else {}
    return flag | words | {"metavar": option.metavar} | ({"action": "append"} if option.repeats else {})


@contextmanager
def _progress_bar() -> Iterator[Progress]:
    """Shows a bar once the work has taken a second. Its library is imported only then."""
    start, bars = monotonic(), list[Any]()
    with ExitStack() as stack:

        def progress(done: float, task: str) -> None:
            if monotonic() - start < 1:
                return
            if not bars:
                from tqdm import tqdm

                layout = "{desc} {percentage:3.0f}% {bar} {remaining} left"
                bar = tqdm(
                    total=1.0, initial=done, leave=False, miniters=0, file=sys.stderr, bar_format=layout
                )
                bars.append(stack.enter_context(bar))
            bars[0].set_description_str(printable(task), refresh=False)
            if done < bars[0].n:  # a new stage; tqdm would not repaint until it passed the last one
                bars[0].initial = 0  # or the time left would be negative
                bars[0].reset()
            bars[0].update(min(done, 1.0) - bars[0].n)

        yield progress
