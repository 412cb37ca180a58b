"""What every step of the audit page works on."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, TypeVar

import streamlit as st

from dashboard.widgets.controls import Controls
from dashboard.widgets.memory import remembered
from dashboard.widgets.waiting import progress_bar
from fairness_core.audit.assessing import Audit
from fairness_core.audit.counts import Grid
from fairness_core.audit.model import AuditResult, Model
from fairness_core.audit.people import read_people
from fairness_core.audit.settings import Roles, Settings
from fairness_core.tables import Table

T = TypeVar("T")


@dataclass(frozen=True)
class Data:
    """A sample or an upload. `start` holds what its controls open with: guesses, or a saved file."""

    table: Table
    start: Settings
    controls: Controls
    second: Table | None = None
    credit: str = ""
    synthetic: bool = False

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


@dataclass(frozen=True)
class Workspace:
    """`settings` are as the controls now stand; `place` is that of the attribute in view in `result.audits`."""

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
