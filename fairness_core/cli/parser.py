"""The parser of every command, and of the launcher."""

import argparse
import sys
from typing import Any

from fairness_core.base.errors import listed
from fairness_core.base.prose import printable


class Parser(argparse.ArgumentParser):
    """Warns when a flag that takes one value is given several, of which argparse keeps the last."""

    def __init__(self, prog: str, **options: Any) -> None:
        super().__init__(prog, **options)
        self.given: dict[str, list[str]] = {}
        self.register("action", None, _Store)

    def parse_args(self, args: Any = None, namespace: Any = None) -> Any:
        self.given.clear()
        options = super().parse_args(args, namespace)
        for flag, values in self.given.items():
            if ignored := [value for value in dict.fromkeys(values) if value != values[-1]]:
                warning = (
                    f"{flag} takes one value. It uses {listed(values[-1:])} and ignores {listed(ignored)}."
                )
                print(f"warning: {printable(warning)}", file=sys.stderr)
        return options


class _Store(argparse.Action):
    def __call__(
        self, parser: Any, namespace: argparse.Namespace, values: Any, flag: str | None = None
    ) -> None:
        setattr(namespace, self.dest, values)
        if flag:
            words = values if isinstance(values, list) else [values]
            parser.given.setdefault(self.option_strings[0], []).append(" ".join(map(str, words)))
