"""Results as strict JSON values."""

import dataclasses
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

RESULT_FORMAT = 1


def plain(value: Any) -> Any:
    """Dicts, lists, strings and numbers alone; NaN and infinities, being undefined, become None.

    A nested object with a `to_dict` speaks for itself. A dataclass field with `repr=False` is left out.
    """
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if hasattr(value, "to_dict"):
        return value.to_dict()
    return plain_fields(value) if dataclasses.is_dataclass(value) else value


def plain_fields(instance: Any) -> dict[str, Any]:
    return {f.name: plain(getattr(instance, f.name)) for f in dataclasses.fields(instance) if f.repr}


class Result:
    """The base of the dataclasses that the public functions return."""

    def to_dict(self) -> dict[str, Any]:
        """What the command prints under `--json`."""
        return {"format": RESULT_FORMAT, **plain_fields(self)}
