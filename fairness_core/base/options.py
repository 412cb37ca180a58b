"""An option is declared once, as a field of an `Options` class:

    class Criteria(Options):
        alpha: Annotated[float, number("α, the significance level", "The accepted chance...", 0, 1)] = 0.05

Its keyword, flag, place in a settings file, plain control and part in a cache key all follow from that.
"""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, get_args

from pydantic import BeforeValidator, GetCoreSchemaHandler
from pydantic_core import core_schema

from fairness_core.base import checks
from fairness_core.base.errors import InputError, as_flag, listed, option_name
from fairness_core.base.stored import Part

Parse = Callable[[str, Any], Any]
"""Returns the checked value, from the option's name (for errors) and the value as any face gives it."""
Kind = Literal["number", "whole", "choice", "switch", "text", "column", "file", "other"]


def _as_given(name: str, value: Any) -> Any:
    return value


@dataclass(frozen=True, eq=False)
class Option:
    """Describes an option's field, beyond its type and default.

    `label` is for the dashboard's control, and `help` is for every face. `accepts` is the type that Python's
    help shows. `metavar` is the placeholder after the flag; with several placeholders, the flag takes that
    many words.
    """

    label: str
    help: str
    parse: Parse = _as_given
    accepts: str = "str"
    metavar: str | tuple[str, ...] = "VALUE"
    repeats: bool = False
    kind: Kind = "other"
    choices: Collection[str] = ()
    low: float = -math.inf
    high: float = math.inf

    def __get_pydantic_core_schema__(self, source: Any, handler: GetCoreSchemaHandler) -> Any:
        name, is_optional = option_name(handler.field_name or ""), type(None) in get_args(source)

        def parse(value: Any) -> Any:
            return None if value is None and is_optional else self.parse(name, value)

        return core_schema.no_info_before_validator_function(parse, handler(source))


class Keyword(NamedTuple):
    """An option with its default. A `hidden` option still works, but no help lists it."""

    option: Option
    default: Any
    heading: str
    hidden: bool = False


class Options(Part):
    """Options that belong together. `heading` groups them in a command's help."""

    heading: ClassVar[str] = "options"

    @classmethod
    def keywords(cls, *only: str, hidden: Collection[str] = ()) -> dict[str, Keyword]:
        """Returns all the options, or `only` those named.

        A field with no `Option` is stored, but has no keyword.
        """
        declared = {
            name: Keyword(option, field.default, cls.heading, name in hidden)
            for name, field in cls.model_fields.items()
            for option in field.metadata
            if isinstance(option, Option)
        }
        return {name: declared[name] for name in only} if only else declared

    @property
    def key(self) -> str:
        """A cache key for anything that is computed from these options. Equal options have equal keys."""
        return self.model_dump_json()


def as_flags(options: Mapping[str, Any], keywords: Mapping[str, Keyword]) -> list[str]:
    """Returns the command-line arguments that set these options."""

    def texts(value: Any) -> list[str]:
        if isinstance(value, Mapping):
            return [f"{key}={text}" for key, inner in value.items() for text in texts(inner)]
        return [str(item) for item in checks.as_list(value)]

    words = []
    for name, value in options.items():
        flag, option = as_flag(name, None), keywords[name].option
        if option.kind == "switch":
            words.append(as_flag(name, str(bool(value))))
        elif isinstance(option.metavar, tuple):
            words += [flag, *texts(value)]
        else:
            words += [f"{flag}={text}" for text in texts(value)]
    return words


def number(
    label: str, help: str, low: float = -math.inf, high: float = math.inf, *, strict: bool = False
) -> Option:
    """With `strict`, neither end is allowed."""

    def parse(name: str, value: Any) -> float:
        return checks.number(name, value, low, high, strict=strict)

    return Option(label, help, parse, "float", "X", kind="number", low=low, high=high)


def whole(label: str, help: str, low: float = 0, high: float = math.inf) -> Option:
    def parse(name: str, value: Any) -> int:
        return checks.whole(name, value, low, high)

    return Option(label, help, parse, "int", "N", kind="whole", low=low, high=high)


def choice(label: str, help: str, choices: Collection[str]) -> Option:
    """An option with fixed choices.

    `choices` is read at each use, so more can be added later. If it is a dict of strings, the values are the
    labels.
    """

    def parse(name: str, value: Any) -> str:
        return checks.choice(name, value, choices)

    return Option(label, help, parse, metavar="|".join(choices), kind="choice", choices=choices)


def switch(label: str, help: str) -> Option:
    return Option(label, help, accepts="bool", kind="switch")


def text(label: str, help: str, metavar: str = "TEXT") -> Option:
    return Option(label, help, metavar=metavar, kind="text")


def file(label: str, help: str, accepts: str = "str or path") -> Option:
    """A file to read or write. Its field has the type `Any`, and the code that opens the file checks it."""
    return Option(label, help, accepts=accepts, metavar="FILE", kind="file")


def values(label: str, help: str, metavar: str = "VALUE") -> Option:
    """One text or several."""
    return Option(label, help, lambda _, value: as_texts(value), "str or list of str", metavar, repeats=True)


def pairs(label: str, help: str, parse: Parse, metavar: str) -> Option:
    """A dict, or texts written KEY=VALUE."""
    return Option(label, help, parse, "dict", metavar, repeats=True)


def as_texts(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, checks.as_list(value))))


Texts = Annotated[tuple[str, ...], BeforeValidator(as_texts)]
"""For a field that is stored, but is no keyword."""


def one_text(name: str, value: Any) -> str | None:
    texts = as_texts(value)
    if len(texts) > 1:
        raise InputError(f"{name} names {listed(texts)}.", "Give one.")
    return texts[0] if texts else None
