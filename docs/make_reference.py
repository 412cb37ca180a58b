"""Writes reference.md from the declarations of the commands and their options. Run it with `make docs`."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from fairness_core.base.errors import as_flag
from fairness_core.base.options import Keyword
from fairness_core.catalogue import commands
from fairness_core.command import Command

PAGE = Path(__file__).with_name("reference.md")
_OPENING = """\
# Reference

<!-- Written by docs/make_reference.py. To change it, change the option and run `make docs`. -->

Every command, with every option. Each flag is also a keyword in Python: `--min-share` is `min_share`.
An option marked * can be given more than once. In Python it takes a list, or a dict where it is written
`KEY=VALUE`. `--no-NAME` turns a switch off, and every command takes `--json`.
[For analysts](for-analysts.md) has the exit statuses.
"""


def reference() -> str:
    every = list(commands())
    uses = Counter(_row(*pair) for command in every for pair in command.listed_keywords.items())
    shared: dict[str, dict[str, Keyword]] = {}
    for command in every:
        for name, keyword in command.listed_keywords.items():
            is_known = any(name in group for group in shared.values())
            if uses[_row(name, keyword)] > 1 and not is_known:
                shared.setdefault(keyword.heading, {})[name] = keyword
    parts = [_OPENING, _contents(every)]
    for command in every:
        parts += _about(command, shared)
    parts.append("## Shared options\n")
    for heading, keywords in shared.items():
        parts += [f"### {heading[0].upper()}{heading[1:]}\n", _table(keywords.items())]
    return "\n".join(parts)


def _contents(every: Iterable[Command[Any]]) -> str:
    rows = (f"| [`{one.name}`](#{one.name}) | `{one.function_name}` | {one.purpose} |\n" for one in every)
    return "| command | function | what it gives |\n|---|---|---|\n" + "".join(rows)


def _about(command: Command[Any], shared: Mapping[str, Mapping[str, Keyword]]) -> Iterator[str]:
    shared_rows = {_row(*pair) for keywords in shared.values() for pair in keywords.items()}
    own = {name: one for name, one in command.listed_keywords.items() if _row(name, one) not in shared_rows}
    yield f"## {command.name}\n"
    usage = f"`evenhand {command.name} {command.source.metavar}`"
    yield f"{usage} gives {command.purpose}. {command.epilog}".strip() + "\n"
    yield f"`{command.source.metavar}`: {command.source.help}\n"
    if own:
        yield _table(own.items())
    if rest := [f"`{as_flag(name, None)}`" for name in command.listed_keywords if name not in own]:
        yield f"[Shared options](#shared-options): {' '.join(rest)}\n"


def _table(keywords: Iterable[tuple[str, Keyword]]) -> str:
    return "| option | meaning | default |\n|---|---|---|\n" + "".join(_row(*pair) for pair in keywords)


def _row(name: str, keyword: Keyword) -> str:
    option, default = keyword.option, keyword.default
    value = " ".join(option.metavar) if isinstance(option.metavar, tuple) else option.metavar
    flag = as_flag(name, None) + f" {value}" * (option.kind != "switch")
    usual = " ".join(map(str, default)) if isinstance(default, tuple) else default
    is_unset = (option.kind == "switch" and not usual) or usual in (None, "", {})
    cells = (f"`{flag}`{' *' * option.repeats}", option.help, "" if is_unset else f"`{usual}`")
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |\n"


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8")
