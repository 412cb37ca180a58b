"""A public function and its command, both made from the options that it takes."""

import inspect
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Any, Generic, TypeVar

from fairness_core.base.errors import InputError, listed
from fairness_core.base.options import Keyword, Option
from fairness_core.base.progress import Progress, silent
from fairness_core.render.blocks import Block
from fairness_core.result import Result
from fairness_core.tables import Table
from fairness_core.tables.arrays import gathered
from fairness_core.tables.guessing import Guess
from fairness_core.tables.options import SOURCE

R = TypeVar("R", bound=Result)
Given = Mapping[str, Any]
"""The keywords of a call, not yet checked. Keywords that were omitted or given as None are absent."""

_PROGRESS = Option("", "Called with the share that is done, from 0 to 1, and the task.", accepts="callable")


class UnknownOption(InputError, TypeError):
    """A keyword that the function does not take."""


@dataclass(frozen=True, eq=False)
class Command(Generic[R]):
    """`evenhand NAME` on the command line, and `function` in Python.

    `run` takes the source, the keywords given and a `Progress`. `doc` is the function's docstring, in
    NumPy's style with Returns and Examples; the Parameters are filled in. `status` gives the exit status.
    `guess` says what a table's columns mean, given any answers to its earlier questions.
    """

    name: str
    function_name: str
    purpose: str
    keywords: Mapping[str, Keyword]
    run: Callable[[Any, Given, Progress], R]
    present: Callable[[R], Iterable[Block]]
    doc: str
    source: Option = SOURCE
    source_name: str = "source"
    status: Callable[[R], int] = lambda result: 0
    epilog: str = ""
    guess: Callable[[Table, Given], Guess] | None = None

    @cached_property
    def function(self) -> Callable[..., R]:
        def function(*source: Any, progress: Progress = silent, **options: Any) -> R:
            source += (options.pop(self.source_name),) if self.source_name in options else ()
            if len(source) > 1:
                raise TypeError(f"{self.function_name}() takes one {self.source_name}; give the rest by name")
            self._check_names(options)
            given = {name: value for name, value in options.items() if value is not None}
            data = source[0] if source else None
            if self.source.kind == "file":
                data, given = gathered(data, given, self.keywords)
            return self.run(data, given, progress)

        function.__name__ = function.__qualname__ = self.function_name
        function.__module__, function.__doc__ = "evenhand", self._docstring()
        function.__signature__ = self._signature()  # type: ignore[attr-defined]
        return function

    @property
    def listed_keywords(self) -> dict[str, Keyword]:
        return {name: keyword for name, keyword in self.keywords.items() if not keyword.hidden}

    def _check_names(self, options: Given) -> None:
        if strange := [name for name in options if name not in self.keywords]:
            close = get_close_matches(strange[0], self.listed_keywords, n=1)
            raise UnknownOption(
                f"There is no option {listed(strange)} in {self.function_name}.",
                f"Did you mean {listed(close)}? " * bool(close)
                + f"The options are {listed(self.listed_keywords, most=60)}.",
            )

    def _signature(self) -> inspect.Signature:
        source = inspect.Parameter(self.source_name, inspect.Parameter.POSITIONAL_OR_KEYWORD, default=None)
        defaults = {
            name: None if keyword.default in ((), {}) else keyword.default
            for name, keyword in self.listed_keywords.items()
        }
        keywords = [
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default)
            for name, default in (defaults | {"progress": silent}).items()
        ]
        return inspect.Signature([source, *keywords])

    def _docstring(self) -> str:
        def entry(name: str, option: Option, default: Any = None) -> str:
            accepts = f"{{{listed(option.choices, most=20)}}}" if option.kind == "choice" else option.accepts
            usual = "" if default in (None, "", (), {}) else f", default {default!r}"
            return f"{name} : {accepts}{usual}\n{textwrap.indent(textwrap.fill(option.help, 84), '    ')}"

        entries = [entry(name, one.option, one.default) for name, one in self.listed_keywords.items()]
        entries = [entry(self.source_name, self.source), *entries, entry("progress", _PROGRESS)]
        summary, returns, rest = inspect.cleandoc(self.doc).partition("Returns\n---")
        return "\n".join([f"{summary}Parameters\n----------", *entries, f"\n{returns}{rest}"])
