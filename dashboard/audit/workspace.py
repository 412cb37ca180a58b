"""What every step of the audit page works on."""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import streamlit as st

from dashboard.shared.controls import Controls
from dashboard.shared.memory import remembered
from dashboard.shared.waiting import progress_bar
from fairness_core.audit.case import AuditCase
from fairness_core.audit.counts import Grid
from fairness_core.audit.findings.compute import AuditResult
from fairness_core.audit.guessing import bands_of, guess_edges, values_of
from fairness_core.audit.model import Model
from fairness_core.audit.rates import Audit
from fairness_core.audit.roles import Roles
from fairness_core.audit.settings import Settings
from fairness_core.audit.step import Step
from fairness_core.base.checks import as_list
from fairness_core.result import Result
from fairness_core.tables import Table
from fairness_core.tables.options import Reading

T = TypeVar("T")
R = TypeVar("R", bound=Result)


@dataclass(frozen=True)
class Data:
    """A sample or an upload. `start` holds what its controls open with: guesses, or a saved file."""

    table: Table
    start: Settings
    controls: Controls
    second: Table | None = None
    is_saved: bool = False
    is_upload: bool = False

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

    def values(self, name: str) -> tuple[str, ...]:
        return self.remember(
            "values", name, lambda: values_of(self.holder(name) or self.table, name), most=20
        )

    def band_names(self, name: str, edges: Any) -> tuple[str, ...]:
        table = self.holder(name) or self.table
        return self.remember("bands", (name, edges), lambda: bands_of(table, name, edges), most=20)

    def edges(self, name: str) -> tuple[float, ...] | None:
        table = self.holder(name) or self.table
        return self.remember("edges", name, lambda: guess_edges(table.head()[name]), most=20)

    def remember(self, step: str, key: Hashable, compute: Callable[[], T], *, most: int = 2) -> T:
        """`key` need not name the files."""
        files = (self.table.key, self.second.key if self.second else None)
        return remembered(f"audit:{step}", (files, key), compute, private=self.controls.private, most=most)

    def case(self, settings: Settings, others: Sequence[Table] = ()) -> AuditCase:
        def memory(kind: str, files: Sequence[Table], key: Hashable, compute: Callable[[], T]) -> T:
            whole = (tuple(table.key for table in files), key)
            return remembered(f"audit:{kind}", whole, compute, private=self.controls.private, most=3)

        return AuditCase(self.table, settings, self.second, others, memory=memory, sweeping=True)

    def grid(self, roles: Roles) -> Grid:
        with progress_bar() as progress:
            return replace(self.case(Settings(roles=roles)), progress=progress).grid()

    def model(self, roles: Roles) -> Model:
        return self.case(Settings(roles=roles)).model()

    def settings(self, roles: Roles, criteria: Mapping[str, Any]) -> Settings:
        chosen = {"roles": roles, "criteria": self.start.criteria.replaced(criteria)}
        return self.start.model_copy(update=chosen | {"layout": Reading().replaced(vars(self.table.asked))})

    def audit(self, model: Model, settings: Settings, *, with_selection: bool) -> AuditResult:
        return self.case(settings).audit(selection=with_selection)


@dataclass(frozen=True)
class Workspace:
    """`settings` are as the controls now stand; `place` picks the audit in view from `result.audits`."""

    data: Data
    settings: Settings
    model: Model
    result: AuditResult
    place: int

    @property
    def audit(self) -> Audit:
        return self.result.audits[self.place]

    @property
    def controls(self) -> Controls:
        return self.data.controls

    def remember(self, step: str, key: Hashable, compute: Callable[[], T], *, most: int = 2) -> T:
        """`key` need not name the files, the roles or the model, but must hold any criteria that matter."""
        return self.data.remember(step, (self.settings.roles.model_dump_json(), key), compute, most=most)

    def run(self, step: Step[Any, R], options: Any, others: Sequence[Table] = (), **parts: Any) -> R:
        case = self.data.case(step.choose(self.settings, options), others).changed(**parts)
        with progress_bar() as progress:
            return step.result(replace(case, progress=progress))

    def taken(self) -> dict[str, Any]:
        """The further steps taken so far, under their names in `Settings`. The report offers each."""
        return st.session_state.setdefault(self.controls.key("taken"), {})
