"""What the audit page works on: its data, and that data under the settings that the controls give."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from dashboard.shared.case import Case
from dashboard.shared.waiting import progress_bar
from fairness_core.audit.case import AuditCase
from fairness_core.audit.explanation.options import Explaining
from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.guessing.starts import bands_of, guess_edges, values_of
from fairness_core.audit.people import People
from fairness_core.audit.rates import Audit
from fairness_core.audit.roles import Roles
from fairness_core.audit.settings import Settings
from fairness_core.audit.training.options import Training
from fairness_core.base.checks import as_list
from fairness_core.tables import Table
from fairness_core.tables.options import Reading

T = TypeVar("T")


@dataclass(frozen=True)
class Data:
    """A case's opened files. `start` holds what its controls open with: guesses, or a saved file.

    `training` and `explaining` are what a sample's Train and Why tabs open with. In `start`, they would be
    in every report.
    """

    case: Case
    table: Table
    start: Settings
    second: Table | None = None
    is_saved: bool = False
    is_upload: bool = False
    credit: str = ""
    training: Training | None = None
    explaining: Explaining | None = None

    @property
    def is_guessed(self) -> bool:
        return self.is_upload and not self.is_saved

    @property
    def quiet(self) -> Self:
        return replace(self, case=self.case.quiet)

    @property
    def tables(self) -> list[Table]:
        return [self.table, self.second] if self.second else [self.table]

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(name for table in self.tables for name in table.columns))

    def holder(self, name: str) -> Table | None:
        return next((table for table in self.tables if table.has(name)), None)

    def present(self, names: str | Iterable[str] | None) -> list[str]:
        """Those of `names` that the files have, as the files spell them."""
        return [table.resolve(name) for name in as_list(names) if (table := self.holder(name))]

    def saved_for(self, options: Mapping[str, T], column: str) -> T | None:
        return next((value for name, value in options.items() if self.present(name) == [column]), None)

    def values(self, name: str, edges: Any = None) -> tuple[str, ...]:
        """A column's values, or its bands, for a person to pick from."""
        return self._about(name, bands_of, edges) if edges else self._about(name, values_of)

    def edges(self, name: str) -> tuple[float, ...] | None:
        return self._about(name, _edges_of)

    def ask_for_column(self, role: str, start: Any, **overrides: Any) -> str | None:
        declared = Roles.keywords()[role].option
        asked: dict[str, Any] = {
            "name": role,
            "label": declared.label,
            "help": declared.help,
            "options": self.columns,
        }
        return self.case.pick_or_none(default=next(iter(self.present(start)), None), **asked | overrides)

    def under(self, roles: Roles, criteria: Mapping[str, Any] | None = None) -> AuditCase:
        parts = {
            "roles": roles,
            "criteria": self.start.criteria.replaced(criteria or {}),
            "layout": Reading().replaced(vars(self.table.asked)),
        }
        settings = self.start.model_copy(update=parts)
        return AuditCase(self.table, settings, self.second, memory=self.case.memory, sweeping=True)

    def people(self, roles: Roles) -> People:
        with progress_bar() as progress:
            return replace(self.under(roles), progress=progress).grid().people

    def audit(self, case: AuditCase, *, selection: bool = False) -> AuditResult:
        with progress_bar() as progress:
            return replace(case, progress=progress).audit(selection=selection)

    def _about(self, name: str, find: Callable[..., T], *more: Any) -> T:
        table = self.holder(name) or self.table
        key = (table.key, name, more)
        return self.case.remember(find.__name__, key, lambda: find(table, name, *more), most=20)


def _edges_of(table: Table, name: str) -> tuple[float, ...] | None:
    return guess_edges(table.head()[name])


@dataclass(frozen=True)
class Workspace:
    """The `audited` case as the controls now stand, and its `result`; `place` picks the audit in view.

    Nothing is `found` in a file that has no yes-or-no decision. A step puts its controls in `row` and `foot`,
    or in `more`, a second row. All are under its `picture`. These draw nothing while it is asked quietly.
    """

    data: Data
    audited: AuditCase
    found: AuditResult | None
    place: int
    row: AbstractContextManager[Any] = field(default_factory=nullcontext)
    foot: AbstractContextManager[Any] = field(default_factory=nullcontext)
    picture: AbstractContextManager[Any] = field(default_factory=nullcontext)
    more: AbstractContextManager[Any] = field(default_factory=nullcontext)

    @property
    def result(self) -> AuditResult:
        assert self.found, "only a step that needs a decision asks for its audit"
        return self.found

    @property
    def case(self) -> Case:
        return self.data.case

    @property
    def audit(self) -> Audit:
        return self.result.audits[self.place]

    def opened(self, step: str) -> None:
        """A step that is opened goes in the report, unless the visitor has said otherwise."""
        if self.case.answer(f"include.{step}") is None:
            self.case.set(f"include.{step}", True)

    @property
    def quiet(self) -> "Workspace":
        return replace(self, data=self.data.quiet)
