"""Writes the files that users ask for, and never over one of their inputs."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from fairness_core.errors import InputError, listed

Destination = str | os.PathLike[str] | None


def check_destination(path: Destination, suffixes: Sequence[str], *, inputs: Iterable[object] = ()) -> None:
    """Call this before the work, so that a mistake costs no wait."""
    if path is None:
        return
    target = Path(path)
    if target.suffix.lower() not in suffixes:
        raise InputError(
            f"'{target}' is not a kind of file that is written.", f"End it in {listed(suffixes)}."
        )
    if not target.parent.is_dir():
        raise InputError(f"There is no folder '{target.parent}' to write in.", "Make it, or choose another.")
    for source in inputs:
        if isinstance(source, str | os.PathLike) and Path(source).resolve() == target.resolve():
            raise InputError(f"'{target}' is an input, and would be overwritten.", "Choose another name.")


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    try:
        Path(path).write_bytes(content)
    except OSError as error:
        raise InputError(f"'{path}' cannot be written: {error.strerror}.", "Choose another place.") from None
