"""Writes the files that users ask for: whole or not at all, and never over one of their inputs."""

import errno
import os
import shutil
import stat
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from fairness_core.base.errors import InputError, listed

Destination = str | os.PathLike[str] | None


def check_destination(path: Destination, suffixes: Sequence[str], *, inputs: Iterable[object] = ()) -> None:
    """Checks that the file can be written.

    Call this before the work, so that a mistake is reported at once.
    """
    if path is None:
        return
    if Path(path).suffix.lower() not in suffixes:
        raise InputError(
            f"'{path}' is not a type of file that Evenhand writes.",
            f"Give a name that ends in {listed(suffixes)}.",
        )
    with _explained(path):
        target = _located(path)
        if not target.parent.is_dir():
            raise InputError(
                f"There is no folder '{target.parent}' to write in.",
                "Create the folder, or choose another one.",
            )
        if target.is_dir():
            raise InputError(f"'{path}' is a folder.", "Give the name of a file.")
        if any(_is_same_file(source, target) for source in inputs):
            raise InputError(f"'{path}' is an input, and would be overwritten.", "Choose another name.")
        if not _is_stream(path):
            with _draft_beside(target):
                pass


def write_file(path: str | os.PathLike[str], content: bytes) -> None:
    """An earlier file stays as it was until the new one is complete. A symbolic link is followed."""
    with _explained(path):
        if _is_stream(path):
            _expanded(path).write_bytes(content)
            return
        target = _located(path)
        with _draft_beside(target) as draft:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)


@contextmanager
def _draft_beside(target: Path) -> Iterator[Path]:
    """Creates an empty file to replace the target. If the target is private, so is this file."""
    earlier = target.stat() if target.exists() else None
    if earlier and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".evenhand-{uuid.uuid4().hex[:12]}.tmp")
    draft.touch(0o600 if earlier else 0o666, exist_ok=False)
    try:
        if earlier:
            _copy_permissions(target, earlier, draft)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _copy_permissions(target: Path, earlier: os.stat_result, draft: Path) -> None:
    if os.name == "posix":
        with suppress(OSError):  # a member of the group may set the group, but only root may set the owner
            os.chown(draft, -1, earlier.st_gid)
            os.chown(draft, earlier.st_uid, -1)
    with suppress(PermissionError):  # some drives have no permissions to set
        shutil.copystat(target, draft)


def _is_stream(path: str | os.PathLike[str]) -> bool:
    """Whether the path is a pipe or a device, which must be written to and not replaced."""
    try:
        return not stat.S_ISREG(_expanded(path).stat().st_mode)
    except FileNotFoundError:
        return False


def _is_same_file(source: object, target: Path) -> bool:
    try:
        return isinstance(source, str | os.PathLike) and _expanded(source).samefile(target)
    except (OSError, ValueError):
        return False


def _expanded(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - never raises


def _located(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(_expanded(path)))


@contextmanager
def _explained(path: str | os.PathLike[str]) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"'{path}' cannot be written: {error.strerror}.", "Choose another place.") from None
