"""Which rules are in force, which rules give way in a conflict, and which rule decides each finding."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import Literal

from fairness_core.base.progress import Progress, silent
from fairness_core.base.prose import joined
from fairness_core.rescue.coverage import Norm
from fairness_core.rescue.findings import Finding
from fairness_core.rescue.lottery import Limit, can_be_met, minimal_conflict
from fairness_core.rescue.problem import Problem
from fairness_core.rescue.rules import Rule, demands, in_notation, in_words, why_not_applying

Status = Literal["in force", "does not apply", "gave way", "overridden", "unresolved", "waiting"]
_WAITING = "This rule is not used until the conflict is resolved."


@dataclass(frozen=True)
class RuleOutcome:
    """What became of one rule. `against` numbers the rules that it gave way to, or that it is tied with."""

    number: int
    rule: Rule
    words: str
    notation: str
    status: Status
    against: tuple[int, ...]
    text: str


@dataclass(frozen=True)
class FindingDecision:
    """How one finding was decided. `rules` numbers the rules that decided it, or that a ruling overrode."""

    finding: str
    verdict: Literal["must change", "acceptable", "ruled", "open"]
    rules: tuple[int, ...]
    text: str


def named(numbers: Iterable[int]) -> str:
    """Returns "rule 2", or "rules 1 and 3"."""
    texts = [str(number) for number in sorted(numbers)]
    return f"rule{'s' * (len(texts) > 1)} {joined(texts, len(texts))}"


@dataclass
class Resolution:
    """Takes the rules from the highest priority down. Rulings come before every rule.

    `ruled` holds the limits of the rulings in force, and `answered` the findings that those rulings answer.
    If there is a `conflict` that priority cannot resolve, the rules that are left wait for a person.
    """

    problem: Problem
    ruled: list[Limit]
    answered: Collection[Finding]
    progress: Progress = silent
    conflict: list[Limit] = field(default_factory=list)
    outcomes: dict[int, RuleOutcome] = field(default_factory=dict)
    norms: list[Norm] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._known = [self.problem.stated]

    def resolve(self, rules: Sequence[Rule]) -> None:
        if not can_be_met(self.problem, self.ruled, self._known):
            self.conflict = minimal_conflict(self.problem, self.ruled)
        for priority in sorted({rule.priority for rule in rules}, reverse=True):
            level = []
            for number, rule in enumerate(rules, 1):
                if rule.priority == priority:
                    self.progress(len(self.outcomes) / len(rules) / 2, "Tier 3: applying the rules")
                    level += self._admit(number, rule)
            self._enact(level)

    @property
    def binding(self) -> list[Limit]:
        """The limits of the rulings, and of the obligations and prohibitions in force."""
        return [*self.ruled, *_duties(self._having("in force"))]

    def decide(self, found: Sequence[Finding]) -> tuple[FindingDecision, ...]:
        decisions = []
        for done, finding in enumerate(found):
            self.progress((1 + done / len(found)) / 2, "Tier 3: matching the rules to the findings")
            decisions.append(self._decision(finding))
        return tuple(decisions)

    def _admit(self, number: int, rule: Rule) -> list[Norm]:
        """Returns the rule as a norm if no ruling or higher rule defeats it. Otherwise records the reason."""
        if why := why_not_applying(self.problem, rule):
            self._record(number, rule, "does not apply", f"This rule does not apply, because {why}.")
            return []
        norm = Norm(number, rule, demands(self.problem, rule), self.problem, self._known)
        self.norms.append(norm)
        if defeat := self._defeat(norm):
            self._record(number, rule, *defeat)
            return []
        return [norm]

    def _defeat(self, norm: Norm) -> tuple[Status, str, list[Norm]] | None:
        if titles := [finding.title.lower() for finding in self.answered if norm.objection(finding)]:
            return "overridden", f"The ruling on {joined(titles)} overrides this rule.", []
        if norm.permits_breaking(self.ruled):
            return "overridden", "A ruling overrides this rule, because it limits what this rule permits.", []
        higher = self._having("in force")
        if winners := [other for other in higher if _contradict(norm, other)]:
            why = "one forbids what the other permits"
            return "gave way", f"This rule gave way to {_named(winners)}, because {why}.", winners
        if self.conflict:
            return "waiting", _WAITING, []
        if norm.is_permission or can_be_met(self.problem, [*self.binding, *norm.limits], self._known):
            return None
        clash = minimal_conflict(self.problem, [*self.binding, *norm.limits])
        winners = _owners(clash, higher)
        if any(limit in self.ruled for limit in clash):
            return "overridden", f"A ruling overrides this rule. {_impossible(clash)}", winners
        if winners:
            return "gave way", f"This rule gave way to {_named(winners)}. {_impossible(clash)}", winners
        return None  # The rule contradicts itself, which `_enact` reports.

    def _enact(self, level: list[Norm]) -> None:
        """Puts rules of equal priority in force, unless they conflict. A tie is never broken."""
        pairs = [(first, second) for first, second in permutations(level, 2) if _contradict(first, second)]
        together = [*self.binding, *_duties(level)]
        if pairs:
            tied, why = list(pairs[0]), "One forbids what the other permits."
            self.conflict = [limit for norm in tied for limit in norm.limits]
        elif level and not can_be_met(self.problem, together, self._known):
            self.conflict = minimal_conflict(self.problem, together)
            tied, why = _owners(self.conflict, level), _impossible(self.conflict)
        else:
            for norm in level:
                demanded = " and ".join(limit.text for limit in norm.limits)
                self._record(norm.number, norm.rule, "in force", f"The policy {demanded}.")
            return
        for norm in level:
            others = [other for other in tied if other is not norm]
            if norm not in tied:
                self._record(norm.number, norm.rule, "waiting", _WAITING)
            elif others:
                text = f"This rule conflicts with {_named(others)} at the same priority. {why}"
                self._record(norm.number, norm.rule, "unresolved", text, others)
            else:
                self._record(norm.number, norm.rule, "unresolved", f"This rule cannot be met. {why}")

    def _decision(self, finding: Finding) -> FindingDecision:
        if finding in self.answered:
            numbers = tuple(n.number for n in self._having("in force", "overridden") if n.stance(finding))
            instead = f", instead of {named(numbers)}" if numbers else ""
            return FindingDecision(finding.key, "ruled", numbers, f"A ruling decides this finding{instead}.")
        stances = {norm: stance for norm in self._having("in force") if (stance := norm.stance(finding))}
        undecided = [norm for norm in self._having("unresolved", "waiting") if norm.stance(finding)]
        objecting = [norm for norm, stance in stances.items() if stance.verdict == "must change"]
        if undecided and not objecting:
            text = (
                f"This finding stays open until the conflict is resolved. It depends on {_named(undecided)}."
            )
            return FindingDecision(finding.key, "open", (), text)
        if not stances:
            text = "No rule in force covers this finding, so a person must decide."
            return FindingDecision(finding.key, "open", (), text)
        highest = max(norm.rule.priority for norm in objecting or stances)
        deciding = [norm for norm in objecting or stances if norm.rule.priority == highest]
        text = " ".join(stances[norm].text for norm in deciding)
        numbers = tuple(norm.number for norm in deciding)
        return FindingDecision(finding.key, stances[deciding[0]].verdict, numbers, text)

    def _having(self, *statuses: Status) -> list[Norm]:
        recorded = (norm for norm in self.norms if norm.number in self.outcomes)
        return [norm for norm in recorded if self.outcomes[norm.number].status in statuses]

    def _record(
        self, number: int, rule: Rule, status: Status, text: str, against: Sequence[Norm] = ()
    ) -> None:
        words, notation = in_words(self.problem, rule), in_notation(self.problem, rule)
        numbers = tuple(sorted(norm.number for norm in against))
        self.outcomes[number] = RuleOutcome(number, rule, words, notation, status, numbers, text)


def _contradict(first: Norm, second: Norm) -> bool:
    """Returns whether one of the two is a permission to do what the other is against."""
    return first.permits_breaking(_duties([second])) or second.permits_breaking(_duties([first]))


def _duties(norms: Iterable[Norm]) -> list[Limit]:
    return [limit for norm in norms if not norm.is_permission for limit in norm.limits]


def _owners(limits: Collection[Limit], norms: Iterable[Norm]) -> list[Norm]:
    return [norm for norm in norms if any(limit in limits for limit in norm.limits)]


def _named(norms: Iterable[Norm]) -> str:
    return named(norm.number for norm in norms)


def _impossible(clash: Sequence[Limit]) -> str:
    demanded = joined([f"it {limit.text}" for limit in clash], len(clash))
    return f"No policy can meet these demands together: {demanded}."
