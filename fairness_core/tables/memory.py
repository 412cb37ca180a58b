"""How a case keeps what it has computed from its files."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any

from fairness_core.tables.table import Table

Memory = Callable[[str, Sequence[Table], Hashable, Callable[[], Any]], Any]
"""Returns the stored value for a kind of thing, some files and a key.

If there is none, computes and stores it.
"""


def own_memory() -> Memory:
    """Returns a memory that tells files apart by identity, so that no digest has to be computed."""
    held: dict[Hashable, Any] = {}

    def memory(kind: str, files: Sequence[Table], key: Hashable, compute: Callable[[], Any]) -> Any:
        if (whole_key := (kind, tuple(files), key)) not in held:
            held[whole_key] = compute()
        return held[whole_key]

    return memory
