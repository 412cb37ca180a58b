"""An audit's files with its settings. Every result and report is a function of one `AuditCase`."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePath
from typing import Any, Self, TypeVar

from fairness_core.audit.counts import Grid
from fairness_core.audit.findings.compute import AuditResult, audit_model
from fairness_core.audit.model import Model
from fairness_core.audit.options import Criteria, SharedSettings
from fairness_core.audit.probable.compute import audit_probable
from fairness_core.audit.probable.reading import Probable, read_probable
from fairness_core.audit.reading import read_people
from fairness_core.audit.roles import Roles
from fairness_core.base.progress import Progress, silent
from fairness_core.tables import Table
from fairness_core.tables.memory import Memory, own_memory

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class AuditCase:
    """The files and settings of one audit.

    `second` is joined to `table` by ID. `others` hold more models, and `names` may name those models.
    `series` holds the file of each period by name, including `table`, if there are several periods.
    `notes` are added to the warnings of every result. `carried` names the report details that were saved for
    another file and are not yet confirmed. A page gives its own `memory`. It also sets `sweeping`, which
    sorts the scores once so that the threshold can move quickly.
    """

    table: Table
    settings: SharedSettings
    second: Table | None = None
    others: Sequence[Table] = ()
    names: Sequence[str] = ()
    notes: tuple[str, ...] = ()
    carried: tuple[str, ...] = ()
    progress: Progress = silent
    memory: Memory = field(default_factory=own_memory)
    sweeping: bool = False
    series: Mapping[str, Table] = field(default_factory=dict)

    @property
    def roles(self) -> Roles:
        return self.settings.roles

    @property
    def criteria(self) -> Criteria:
        return self.settings.criteria

    @property
    def files(self) -> list[Table]:
        return [*(self.series.values() or [self.table]), *self.others, *filter(None, [self.second])]

    @property
    def implies_selection(self) -> bool:
        """Says whether adverse impact is audited by default: for selection rates, strata or tiers."""
        leading = self.criteria.leading(labelled=bool(self.roles.label))
        is_wanted = "selection_rate" in leading if leading else self.criteria.adverse or not self.roles.label
        return bool(is_wanted or self.roles.stratum or self.roles.tier)

    def to_save(self) -> SharedSettings:
        """Returns the settings to save.

        Unconfirmed statements stay marked as being about the earlier file.
        """
        return self.settings if self.carried else self.changed(stated_for=self.table.digest).settings

    def changed(self, **parts: Any) -> Self:
        """Returns a copy with these parts of the settings replaced."""
        return replace(self, settings=self.settings.model_copy(update=parts))

    def remember(self, kind: str, key: Hashable, compute: Callable[[], T]) -> T:
        """Computes a value once for each `key`. The files and the roles are added to the key here."""
        names = (*self.names, *self.series)
        return self.memory(kind, self.files, (self.roles.key, self.notes, names, key), compute)

    def grid(self, table: Table | None = None) -> Grid:
        """Returns the grid of people in `table`, by default the audited table. Each table is read once."""
        source = table or self.table

        def reading(done: float, task: str) -> None:
            """Reports progress. After the last row is read, the values still have to be checked."""
            self.progress(*((done, task) if done < 1 else (0, "Checking the values")))

        def read() -> Grid:
            people = read_people(source, self.roles, join=self.second, progress=reading)
            return Grid(replace(people, warnings=(*self.notes, *people.warnings)))

        files = [source, *filter(None, [self.second])]
        return self.memory("people", files, (self.roles.key, self.notes), read)

    def grids(self) -> dict[str, Grid]:
        """Returns the grids of the audited file and the other files, each under a short, unique name."""
        tables = [self.table, *self.others]
        stems = [PurePath(table.name.removesuffix(".gz")).stem for table in tables]
        names = [f"{stem} {place}" if stems.count(stem) > 1 else stem for place, stem in enumerate(stems, 1)]
        return dict(zip(self.names or names, map(self.grid, tables), strict=True))

    def model(self) -> Model:
        def first() -> Model:
            grid = self.grid()
            return Model(grid, [*grid.people.decisions, *grid.people.scores][0], sweeping=self.sweeping)

        return self.remember("model", None, first)

    def probable(self) -> Probable:
        """Replaces `model` when groups are known only by probability."""
        more: dict[str, Any] = {"join": self.second, "notes": self.notes, "progress": self.progress}
        return self.remember("probable", None, lambda: read_probable(self.table, self.roles, **more))

    def audit(self, *, selection: bool | None = None) -> AuditResult:
        """Returns the audit.

        If `selection` is given, it overrides the settings on whether to audit adverse impact.
        """
        if selection is None:
            selection = self.criteria.selection or self.implies_selection
        criteria = self.criteria.replaced({"selection": selection})
        if self.roles.probable:
            return self.remember("audit", criteria.key, lambda: audit_probable(self.probable(), criteria))
        return self.remember(
            "audit", criteria.key, lambda: audit_model(self.model(), criteria, self.progress)
        )
