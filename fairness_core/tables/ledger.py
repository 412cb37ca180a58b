"""The row summary. Every row read is either used, or left out for a stated reason."""

from dataclasses import dataclass

import numpy as np

from fairness_core.tables.columns import Rows


@dataclass(frozen=True)
class RowAccount:
    read: int
    used: int
    left_out: dict[str, int]

    @property
    def reasons(self) -> str:
        """Lists why rows were left out, for an error which says that too few rows remain."""
        reasons = "; ".join(f"{count:,} for {reason}" for reason, count in self.left_out.items())
        return f" Left out: {reasons}." if reasons else ""


class Ledger:
    """Starts from what the reader left out. `keep` is a mask of the rows that are still in use."""

    def __init__(self, rows: Rows) -> None:
        self.keep = np.ones(rows.size, dtype=bool)
        self._left_out = dict(rows.left_out)
        self._read = rows.size + sum(rows.left_out.values())

    def leave_out(self, mask: np.ndarray, reason: str) -> None:
        """A row that is already left out keeps its first reason."""
        if mask.any() and (count := int(np.count_nonzero(self.keep & mask))):
            self.keep = self.keep & ~mask
            self._left_out[reason] = self._left_out.get(reason, 0) + count

    def account(self) -> RowAccount:
        return RowAccount(self._read, self._read - sum(self._left_out.values()), dict(self._left_out))
