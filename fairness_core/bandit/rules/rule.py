"""A policy as a file: a tree of questions about a person, whose leaves give each arm's probability."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import model_validator

from fairness_core.bandit.rules.features import Feature, as_levels, as_numbers
from fairness_core.base.errors import InputError, listed
from fairness_core.base.prose import counted
from fairness_core.base.stored import Part, Stored
from fairness_core.tables import Rows, Source, Table, open_table
from fairness_core.tables.values.spelling import fold_number

Mix = dict[str, float]
"""The probability of each arm."""


class Node(Part):
    """A leaf has arms to `serve`. Another node asks about a `feature`, and takes the first branch that fits.

    `under`, `at_least`, `one_of` or `missing` says whom a branch is for. The top node has none of them.
    """

    under: float | None = None
    at_least: float | None = None
    one_of: tuple[str, ...] | None = None
    missing: bool | None = None
    serve: Mix | None = None
    feature: str | None = None
    branches: tuple["Node", ...] | None = None

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        asks = bool(self.feature and self.branches)
        if asks == (self.serve is not None) or (not asks and (self.feature or self.branches)):
            raise ValueError("a node needs either 'serve', or 'feature' and 'branches'")
        if any(branch.conditions != 1 for branch in self.branches or ()):
            raise ValueError("a branch needs exactly one of 'under', 'at_least', 'one_of' and 'missing'")
        return self

    @property
    def conditions(self) -> int:
        return sum([self.under is not None, self.at_least is not None, bool(self.one_of), bool(self.missing)])

    def fits(self, feature: Feature) -> np.ndarray:
        """Returns a mask of the rows that follow this branch."""
        if self.one_of:
            wanted = set(map(fold_number, self.one_of))
            return np.isin(
                feature.values, [n for n, one in enumerate(feature.levels) if fold_number(one) in wanted]
            )
        if self.missing:
            return np.isnan(feature.values)
        return feature.values < self.under if self.under is not None else feature.values >= self.at_least

    def walk(self, path: "Path" = ()) -> Iterator[tuple["Path", "Node"]]:
        """Yields every node, with the features and the branches that lead to it."""
        yield path, self
        for branch in self.branches or ():
            yield from branch.walk((*path, (self.feature or "", branch)))

    @property
    def leaves(self) -> list["Node"]:
        return [node for _, node in self.walk() if node.serve is not None]

    def route(self, features: Mapping[str, Feature], rows: int) -> np.ndarray:
        """Returns each row's index in `leaves`, or -1 if no branch fits."""
        found, first = np.full(rows, 0 if self.serve is not None else -1, np.int32), 0
        open_rows = np.ones(rows, dtype=bool)
        for branch in self.branches or ():
            fits = branch.fits(features[self.feature or ""]) & open_rows
            below = branch.route(features, rows)
            found = np.where(fits & (below >= 0), first + below, found)
            open_rows, first = open_rows & ~fits, first + len(branch.leaves)
        return found


Path = tuple[tuple[str, Node], ...]


class Rule(Stored):
    """`otherwise` is for a person whom no branch fits. `note` says what the rule was tested for."""

    arms: tuple[str, ...]
    tree: Node
    otherwise: Mix | None = None
    note: str = ""

    @model_validator(mode="after")
    def _is_sound(self) -> Self:
        if self.tree.conditions:
            raise ValueError("the top of the tree is for everyone, and takes no condition")
        for mix in self._mixes:
            if mix is not None and (strange := set(mix) - set(self.arms)):
                raise ValueError(f"{listed(sorted(strange))} is not among the arms")
            if mix is not None and (min(mix.values(), default=0) < 0 or abs(sum(mix.values()) - 1) > 1e-6):
                raise ValueError("the probabilities of the arms must be at least 0, and add up to 1")
        named, measured = self._asked(by_name=True), self._asked(by_name=False)
        if both := named & measured:
            raise ValueError(f"{listed(sorted(both))} is used both as a number and as a category")
        return self

    def to_json(self) -> str:
        return self.model_dump_json(indent=2, exclude_none=True) + "\n"

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_none=True)

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(node.feature for _, node in self.tree.walk() if node.feature))

    @property
    def _mixes(self) -> list[Mix | None]:
        return [*(leaf.serve for leaf in self.tree.leaves), self.otherwise]

    def _asked(self, *, by_name: bool) -> set[str]:
        steps = (path[-1] for path, _ in self.tree.walk() if path)
        return {name for name, branch in steps if not branch.missing and bool(branch.one_of) == by_name}

    @property
    def table(self) -> np.ndarray:
        """Returns the probabilities by leaf and arm.

        The last row is `otherwise`, which the index -1 selects.
        """
        return np.array([[mix.get(arm, 0.0) if mix else np.nan for arm in self.arms] for mix in self._mixes])

    def read(self, table: Table, *, every_column: bool = False) -> tuple[dict[str, Feature], Rows]:
        """Returns the features that the rule asks about, and the rows that they come from."""
        names, measured = (
            {name: table.resolve(name, "rule") for name in self.features},
            self._asked(by_name=False),
        )
        rows = (
            table.read(table.columns)
            if every_column
            else table.read(names.values(), numeric=[names[name] for name in measured])
        )
        return {
            name: (as_numbers if name in measured else as_levels)(rows[own]) for name, own in names.items()
        }, rows

    def chances(self, features: Mapping[str, Feature], rows: int) -> np.ndarray:
        """Returns the probabilities by row and arm."""
        chances = self.table[self.tree.route(features, rows)]
        if unserved := int(np.isnan(chances[:, 0]).sum()):
            raise InputError(
                f"The policy leaves {counted(unserved)} on the policy that made the log, which is not known.",
                "Serve those people as before, and leave their rows out.",
            )
        return chances

    def probabilities(self, source: Source) -> pd.DataFrame:
        """Returns each arm's probability for each row of the table. A pandas frame keeps its index."""
        index = source.index if isinstance(source, pd.DataFrame) else None
        if index is not None:
            # The reader drops blank rows, and a row with no features is still a person to serve.
            source = _with_row_numbers(source, self.features)
        if index is not None and not (self.features and len(index)):
            features, rows = dict.fromkeys(self.features, Feature("", np.zeros(0))), len(index)
        else:
            features, read = self.read(open_table(source))
            rows = read.size
        if index is not None and rows != len(index):
            raise InputError(
                f"Only {rows:,} of the {counted(len(index))} could be read as people.",
                "Remove any totals and repeated headers.",
            )
        return pd.DataFrame(self.chances(features, rows), columns=list(self.arms), index=index)


def _with_row_numbers(frame: pd.DataFrame, features: list[str]) -> pd.DataFrame:
    """Adds a column that is never blank. A missing feature is reported first, so no error lists it."""
    if len(frame) and (absent := [name for name in features if name not in frame.columns]):
        table = open_table(frame)
        for name in absent:
            table.resolve(name, "rule")
    return frame.assign(**{"evenhand row": np.arange(len(frame))})
