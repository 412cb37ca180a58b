"""The declaration of a further step of the audit."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, Literal, NamedTuple, TypeVar

from fairness_core.audit.case import AuditCase
from fairness_core.audit.options import Criteria, Ranking, SharedSettings
from fairness_core.audit.roles import Roles
from fairness_core.base.checks import as_list
from fairness_core.base.options import Options
from fairness_core.base.prose import joined
from fairness_core.render.blocks import Block, Finding
from fairness_core.result import Result

Own = TypeVar("Own", bound=Options)
R = TypeVar("R", bound=Result)
Shared = TypeVar("Shared", Criteria, Ranking)
S = TypeVar("S", bound=SharedSettings)


@dataclass(frozen=True, eq=False)
class Outcome(Generic[R]):
    """The extra declarations of a step that audits its own outcome, and so can replace the audit's findings.

    `columns` are the options that name the outcome and its true value. `subject` describes the outcome.
    On the page, `label` says what each row gives and `lacking` says what the step needs. The other fields
    are for the report. The step's result must have `rows`, `join`, `warnings` and `audits`. Each audit has
    `groups`, and each group has `compared`.
    """

    label: str
    lacking: str
    subject: str
    columns: tuple[str, str]
    measure: Callable[[R], str]
    actions: Callable[[R], Sequence[str]]
    methods: tuple[str, ...]
    limits: tuple[str, ...]

    def names(self, own: Options | None) -> list[str]:
        return [name for role in self.columns for name in as_list(getattr(own, role, None))]

    def read_back(self, own: Options | None, quote: Callable[[str], str] = "`{}`".format) -> str:
        """Returns a phrase such as "the amount `quote` against `cost`"."""
        outcome, truth = (joined(map(quote, as_list(getattr(own, role, None)))) for role in self.columns)
        return self.subject.format(outcome) + f" against {truth}" * bool(truth)


class Opening(NamedTuple):
    """A step's findings, and how much room the report's opening page has for them.

    A `terse` page has room for one short sentence. A `bare` page is terse, and has no room for groups' names.
    """

    findings: Sequence[Finding]
    worst: Finding
    terse: bool
    bare: bool

    def saying(self, headline: str, detail: str = "") -> Finding:
        return Finding(headline, detail, self.worst.tone)


@dataclass(frozen=True, eq=False)
class Step(Generic[Own, R]):
    """A further step. Its function, command, settings, cache key, tab and report section all come from this.

    `name` is its command and its part of the settings file. `tab` and `heading` name it on the page and in
    the report, and `stage` is where the page puts it. `run` sees only its own `options`, the roles, and the
    criteria and ranking options listed in `heeds`. So everything that affects it is in its cache key.

    `needs` lists the roles that it requires, and `ignores` lists the roles that its help leaves out.
    `missing` names anything else that it needs and the file lacks. `roles` returns the roles to read the
    people with, if its options change them. `idle` returns warnings about options that had no effect.
    `status` returns its exit status.

    In the report, `brief` words its finding for the opening page. By default that is its worst headline.
    `on_paper` returns its section, if that is shorter than what it presents.

    A step that `takes_series` accepts a file for each period, and its command can write the report. A step
    that is `by_default` is in every report whose data allow it. A step with an `outcome` needs no yes-or-no
    decision.
    """

    name: str
    function_name: str
    tab: str
    heading: str
    purpose: str
    doc: str
    options: type[Own]
    run: Callable[[AuditCase, Own], R]
    present: Callable[[R], Sequence[Block]]
    stage: Literal["Look closer", "Improve"] = "Look closer"
    heeds: tuple[str, ...] = ()
    needs: tuple[str, ...] = ()
    ignores: tuple[str, ...] = ("tier", "stratum", "fold")
    roles: Callable[[Own, Roles], Roles] = lambda own, roles: roles
    idle: Callable[[AuditCase, Own, Mapping[str, Any]], list[str]] = lambda case, own, given: []
    missing: Callable[[AuditCase], str] = lambda case: ""
    status: Callable[[R], int] = lambda result: 0
    takes_series: bool = False
    by_default: bool = False
    epilog: str = ""
    outcome: Outcome[R] | None = None
    brief: Callable[[R, Opening], Finding | None] = lambda result, opening: None
    on_paper: Callable[[R], Sequence[Block]] | None = None

    def chosen(self, settings: SharedSettings) -> Own | None:
        """Returns the step's options in these settings, or None if the settings leave the step out."""
        stored = getattr(settings, self.name)
        return self.options() if stored is True else stored or None

    def choose(self, settings: S, own: Own | None) -> S:
        """Returns the settings with these options for the step. None leaves the step out."""
        is_plain = self.by_default and own in (None, self.options())
        return settings.model_copy(update={self.name: own is not None if is_plain else own})

    def added_to(self, case: AuditCase, own: Own | None) -> AuditCase:
        return replace(case, settings=self.choose(case.settings, own))

    def lacks(self, roles: Roles) -> list[str]:
        return [role for role in self.needs if not getattr(roles, role)]

    def result(self, case: AuditCase) -> R:
        own, settings = self.chosen(case.settings) or self.options(), case.settings
        criteria, ranking = self._heeded(settings.criteria), self._heeded(settings.ranking)
        heeded = SharedSettings(roles=self.roles(own, case.roles), criteria=criteria, ranking=ranking)
        narrowed = replace(case, settings=heeded)
        key = (criteria.key, ranking.key, own.key)
        return narrowed.remember(self.name, key, lambda: self.run(narrowed, own))

    def _heeded(self, part: Shared) -> Shared:
        return part.model_construct(**{name: value for name, value in part if name in self.heeds})
