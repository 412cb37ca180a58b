"""JSON files that users keep. Each has a format number, and an error in one names the field at fault."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, ValidationError

from fairness_core.base.encoding import encoding_of
from fairness_core.base.errors import InputError, listed

FORMAT = 1
MAX_BYTES = 5_000_000


class Part(BaseModel):
    """A piece of a stored file. An unknown field is an error, so that a typo never passes for a default."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    def replaced(self, options: Mapping[str, Any]) -> Self:
        """A checked copy with those of `options` that are its fields."""
        changes = {name: value for name, value in options.items() if name in type(self).model_fields}
        try:
            return self.model_validate(dict(self) | changes) if changes else self
        except ValidationError as error:
            fault = error.errors()[0]
            cause = fault.get("ctx", {}).get("error")
            raise cause if isinstance(cause, InputError) else InputError(f"{_describe(fault)}.") from None


class Stored(Part):
    format: Literal[1] = 1

    def to_json(self) -> str:
        return self.model_dump_json(indent=2) + "\n"

    @classmethod
    def load(cls, source: Self | Mapping[str, Any] | bytes | str | os.PathLike[str], what: str) -> Self:
        """From a path, a file's bytes or a dict. `what` names the file in errors, as in "scenario"."""
        if isinstance(source, cls):
            return source
        fields = source if isinstance(source, Mapping) else _parse(source, what)
        if not isinstance(fields, Mapping):
            raise InputError(f"The {what} is not a JSON object.", "It should start with { and end with }.")
        if type(fields.get("format", FORMAT)) not in (int, float):
            raise InputError(
                f"The {what}'s field 'format' is not a number.", "Write the number without quotes."
            )
        formats = get_args(cls.model_fields["format"].annotation)
        if fields.get("format", FORMAT) not in formats:
            known = " and ".join(map(str, formats))
            raise InputError(
                f"The {what}'s field 'format' is {listed([fields['format']])}; this version reads {known}.",
                "If a newer version of Evenhand wrote the file, upgrade Evenhand.",
            )
        try:
            return cls.model_validate(fields)
        except ValidationError as error:
            faults = "; ".join(_describe(fault) for fault in error.errors()[:5])
            cure = "Check that it is the right kind of file. If it is, correct it and try again."
            raise InputError(f"The {what} is not valid: {faults}.", cure) from None


def _describe(fault: Mapping[str, Any]) -> str:
    message = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if fault["type"] == "extra_forbidden":
        message = "there is no such field"
    return f"{'.'.join(map(str, fault['loc']))}: {message}" if fault["loc"] else message


def _parse(source: Any, what: str) -> Any:
    if not isinstance(source, bytes | str | os.PathLike):
        raise InputError(f"The {what} is a {type(source).__name__}.", "Give a file's path or a dict.")
    if not isinstance(source, bytes):
        try:
            with Path(source).open("rb") as file:
                source = file.read(MAX_BYTES + 1)
        except OSError as error:
            problem = f"The {what} '{source}' cannot be read: {error.strerror}."
            raise InputError(problem, "Check the path.") from None
    if len(source) > MAX_BYTES:
        raise InputError(f"The {what} is over {MAX_BYTES // 10**6} MB.", "Check that it is the right file.")
    try:
        return json.loads(_as_text(source), object_pairs_hook=lambda pairs: _unrepeated(pairs, what))
    except json.JSONDecodeError as error:
        problem = f"The {what} is not JSON: {error.msg} at line {error.lineno}, column {error.colno}."
        raise InputError(problem, "Mend that line.") from None
    except InputError:
        raise
    except ValueError:
        raise InputError(f"The {what} holds a number that is too long.", "Shorten it.") from None
    except RecursionError:
        raise InputError(f"The {what} is nested too deeply.", "Check that it is the right file.") from None


def _as_text(content: bytes) -> str:
    return content.decode(encoding_of(content, MAX_BYTES) or "utf-8", "replace").removeprefix("\ufeff")


def _unrepeated(pairs: list[tuple[str, Any]], what: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"The {what} has the field {listed([key])} twice.", "Keep one of them.")
        fields[key] = value
    return fields
