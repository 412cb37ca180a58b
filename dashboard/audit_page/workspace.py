"""What every step of the audit page works on."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from dashboard.widgets.controls import Controls
from dashboard.widgets.memory import remembered
from dashboard.widgets.waiting import progress_bar
from fairness_core.audit.assessing import Audit
from fairness_core.audit.counts import Grid
from fairness_core.audit.guessing import bands_of, guess_edges, values_of
from fairness_core.audit.model import AuditResult, Model
from fairness_core.audit.people import read_people
from fairness_core.audit.running import only_model
from fairness_core.audit.settings import Layout, Roles, Settings
from fairness_core.checks import as_list
from fairness_core.tables import Table

T = TypeVar("T")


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

    def grid(self, roles: Roles, table: Table | None = None) -> Grid:
        """The people under `roles`, read once. `table` is another file with the same columns."""
        source = table or self.table

        def read() -> Grid:
            with progress_bar() as progress:
                return Grid(read_people(source, roles, join=self.second, progress=progress))

        return self.remember("people", (source.key, roles.model_dump_json()), read, most=3)

    def model(self, roles: Roles) -> Model:
        return self.remember(
            "model", roles.model_dump_json(), lambda: only_model(self.grid(roles), sweeping=True), most=1
        )

    def settings(self, roles: Roles, criteria: Mapping[str, Any]) -> Settings:
        chosen = {"roles": roles, "criteria": self.start.criteria.replaced(criteria)}
        return self.start.model_copy(update=chosen | {"layout": Layout().replaced(vars(self.table.asked))})

    def audit(self, model: Model, settings: Settings, *, with_selection: bool) -> AuditResult:
        criteria = settings.criteria.replaced({"selection": with_selection})
        key = (settings.roles.model_dump_json(), criteria.model_dump_json())
        return self.remember("result", key, lambda: model.audit(criteria))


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

    def taken(self) -> dict[str, Any]:
        """The further steps taken so far, under their names in `Settings`. The report offers each."""
        return st.session_state.setdefault(self.controls.key("taken"), {})
