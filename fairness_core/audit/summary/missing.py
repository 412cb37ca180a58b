"""What a summary still lacks before it can be signed, and what else its auditor should know."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from fairness_core.audit.case import AuditCase
from fairness_core.audit.comparison.step import COMPARE
from fairness_core.audit.impact.local_law_144 import SMALL_PER_CENT
from fairness_core.audit.labels import group_name
from fairness_core.audit.options import Details
from fairness_core.audit.report import carried_over
from fairness_core.audit.summary.categories import HISPANIC, RACES, may_be_ethnicity, official
from fairness_core.audit.summary.compute import OFFICIAL, RACE, SEX, Figures
from fairness_core.audit.summary.words import is_test_data
from fairness_core.base.errors import Message, option
from fairness_core.base.prose import counted, joined, quoted
from fairness_core.tables.values.spelling import bare

_REQUIRED = {
    "organisation": "The employer or employment agency is not named.",
    "tool": "The tool is not named.",
    "first_use": "The distribution date, when the tool was first used, is not stated.",
    "audit_date": "The date of the audit is not stated.",
    "data_source": "The source of the data is not stated and explained.",
    "data_period": "The period of the data is not stated.",
    "auditor": "The auditor is not named.",
}
_REQUIRED_OF_TEST_DATA = {
    "test_data_reason": "These are test data, but the reason for not using historical data is not stated.",
    "test_data_method": "These are test data, but the way they were made and obtained is not stated.",
}


@dataclass(frozen=True)
class Gap:
    """Something missing.

    The summary prints only the `problem`. If `is_blank`, filling in a field fixes it.
    """

    problem: str
    cure: str
    is_blank: bool = False

    @property
    def message(self) -> Message:
        return Message(f"{self.problem} {self.cure}")


def gaps_in(case: AuditCase, figures: Figures) -> list[Gap]:
    """Returns what is missing. Faults in the tables come first, because fixing them changes the figures."""
    found = [*_of_columns(case, figures), *_of_people(case, figures), *_of_exclusions(case, figures)]
    return list(dict.fromkeys([*found, *_of_statements(case), *unconfirmed(case)]))


def unconfirmed(case: AuditCase) -> list[Gap]:
    if not case.carried:
        return []
    cure = f"To confirm or correct the text, give {joined(map(option, case.carried), len(case.carried))}."
    return [Gap(carried_over(case.carried), cure, is_blank=True)]


def for_the_report(case: AuditCase) -> AuditCase:
    """Drops the unconfirmed statements that the full report does not print."""
    return replace(case, carried=tuple(name for name in case.carried if name not in Details.only_in_summary))


def _of_statements(case: AuditCase) -> Iterator[Gap]:
    details = case.settings.details
    for name, problem in (_REQUIRED | (_REQUIRED_OF_TEST_DATA if is_test_data(case) else {})).items():
        if not getattr(details, name).strip():
            yield Gap(problem, f"Give {option(name)}.", is_blank=True)
    if not (details.independent or details.independence_statement.strip()):
        cure = (
            f"The auditor can adopt the standard wording with {option('independent', True)}, or give "
            f"{option('independence_statement')}."
        )
        yield Gap("The auditor has made no statement of independence.", cure, is_blank=True)


def _of_columns(case: AuditCase, figures: Figures) -> Iterator[Gap]:
    for tool in figures.files:
        for by, place in ((SEX, tool.columns.sex), (RACE, tool.columns.race)):
            if place is None:
                cure = (
                    f"Add that column to {option('group')}. If it is there already, give its values the "
                    f"EEO-1 names with {option('rename')}."
                )
                if by == RACE and tool.columns.ethnicity is not None:
                    cure = f"Ethnicity alone is not enough. Add the column of race to {option('group')}."
                yield Gap(f"No group column gives {by}, so two of the three tables are missing.", cure)
    for by, categories in OFFICIAL.items():
        for tool in figures.files:
            groups = figures.of(tool).groups(by)
            meant = {name: official(name, categories) for name in groups}
            if groups and not any(meant.values()):
                problem = f"None of the groups of {by} is an EEO-1 category: they are {quoted(groups)}."
                yield Gap(problem, f"Give them the EEO-1 names with {option('rename')}.")
            for category in categories:
                if len(alike := [name for name in groups if meant[name] == category]) > 1:
                    problem = f"{quoted(alike)} are one EEO-1 category, but are counted separately."
                    yield Gap(problem, f"Give them one name with {option('rename')}.")
    both = [table for table in figures.tables if len(table.by) == 2]
    if both and not any(table.categories for table in both):
        problem = f"Nobody has both a known {SEX} and a known {RACE}, so the third table is empty."
        yield Gap(problem, "Use data in which each row gives both.")
    yield from _of_ethnicity(case, figures)


def _of_ethnicity(case: AuditCase, figures: Figures) -> Iterator[Gap]:
    """Finds a race column with no Hispanic category, when another column seems to hold that category."""
    races, tool = figures.groups(RACE), figures.tools[0]
    if not races or tool.columns.ethnicity is not None or any(official(r, RACES) == HISPANIC for r in races):
        return
    problem = f"{HISPANIC} is an EEO-1 category whatever a person's race, but the tables do not use "
    if unclear := tool.column_at(tool.columns.unclear):
        cure = f"Name its values “{HISPANIC}” and “Not {HISPANIC}” with {option('rename')}."
        yield Gap(f"{problem}the column {quoted([unclear.name])}, whose values are unclear.", cure)
        return
    used = {bare(column.name) for column in tool.people.attributes}
    names = [name for table in case.files for name in table.columns]
    if idle := [name for name in names if may_be_ethnicity(name) and bare(name) not in used]:
        yield Gap(f"{problem}the column {quoted(idle[:1])}.", f"Add it to {option('group')}.")


def _of_people(case: AuditCase, figures: Figures) -> Iterator[Gap]:
    joins = [tool.people.join for tool in figures.files if tool.people.person is None]
    if any(one.repeats for one in figures.sets) or any(join and join.repeated_in_main for join in joins):
        yield Gap(
            "Some people have several records, and each record is counted. The rule counts individuals.",
            f"Keep one row for each person. If the rows are for different jobs, give {option('stratum')} "
            f"and {option('person')}.",
        )
    for role in ("label", "weight"):
        column = bare(getattr(case.roles, role) or "")
        for account in filter(None, (tool.people.rows for tool in figures.files if column)):
            if rows := sum(n for reason, n in account.left_out.items() if f"'{column}'" in bare(reason)):
                problem = (
                    f"The tables leave out {counted(rows)} with no {role} in "
                    f"{quoted([getattr(case.roles, role)])}. The rule does not need that column."
                )
                yield Gap(problem, f"Make the summary without {option(role)}.")
    if not all(tool.sets for tool in figures.tools):
        problem = f"Nobody has a value of {quoted([case.roles.stratum or ''])}, so there are no tables."
        yield Gap(problem, f"Make the summary without {option('stratum')}.")
    rivals = COMPARE.chosen(case.settings)
    if rivals and (absent := rivals.other_files - len(case.others)) > 0:
        problem = f"The saved settings also cover the tools in {counted(absent, 'other file')}."
        yield Gap(problem, "Give all the files again.")


def _of_exclusions(case: AuditCase, figures: Figures) -> Iterator[Gap]:
    excluded = [category for table in figures.tables for category in table.categories if category.excluded]
    if large := dict.fromkeys(group_name(category.key) for category in excluded if not category.small):
        yield Gap(
            "The rule allows a category to be excluded from the impact ratios only if it is under "
            f"{SMALL_PER_CENT}% of the data. These excluded categories are larger: {quoted(large)}.",
            f"Set {option('min_share')} to {SMALL_PER_CENT}% ({SMALL_PER_CENT / 100:g}) or less, and lower "
            f"or drop {option('min_size')}.",
        )
    tool = figures.tools[0]
    tabled = {bare(column.name) for column in map(tool.column_at, tool.columns.used) if column}
    filtered = [column for column in case.roles.keep if _drops_rows(figures, column)]
    if hidden := [column for column in filtered if bare(column) in tabled]:
        problem = (
            f"Some groups of {quoted(hidden)} are removed from the data. The rule asks for the count and "
            "the rate of every category, and for the number of people of unknown category."
        )
        yield Gap(problem, "Keep all the groups of sex and of race or ethnicity.")
    has_reason = bool(case.settings.details.exclusion_reason.strip())
    accounts = filter(None, (tool.people.rows for tool in figures.files))
    if has_reason and not (excluded or any(account.left_out for account in accounts)):
        cure = f"Leave those people out again with {option('keep')}, or clear {option('exclusion_reason')}."
        yield Gap("A reason for exclusions is given, but nobody is excluded.", cure)
    if not has_reason:
        cure = f"Give {option('exclusion_reason')}."
        if excluded:
            yield Gap("No reason is given for excluding categories from the ratios.", cure, is_blank=True)
        if filtered:
            problem = f"No reason is given for using only some values of {quoted(filtered)}."
            yield Gap(problem, cure, is_blank=True)


def _drops_rows(figures: Figures, column: str) -> bool:
    reasons = (reason for tool in figures.files if tool.people.rows for reason in tool.people.rows.left_out)
    return any(f"'{bare(column)}'" in bare(reason) and "not chosen" in reason for reason in reasons)


def advice_on(case: AuditCase, figures: Figures) -> list[Message]:
    """Returns advice for the auditor. It is not published, and it does not make the summary a draft."""
    tool, criteria, advice = figures.tools[0], case.criteria, []
    names = [column.name for column in tool.people.attributes]
    if extra := [name for place, name in enumerate(names) if place not in tool.columns.used]:
        advice.append(f"The summary is only by {SEX} and {RACE}, so it leaves out {quoted(extra)}.")
    cuts = {criteria.threshold, *case.settings.ranking.thresholds.values()} - {None, "median"}
    if figures.basis == "scoring" and tool.has_scores and cuts:
        advice.append(
            "The summary gives scoring rates, which use the median and not the threshold. For selection "
            f"rates at the threshold, give {option('rates', 'selection')}."
        )
    if case.roles.tier and case.roles.models and figures.basis != "tier":
        why = "another kind of rate is chosen" if criteria.rates else "they do not apply to every tool"
        advice.append(f"The summary leaves out the tiers in {quoted([case.roles.tier])}, because {why}.")
    marked = [one for tool in figures.tools if not tool.has_scores for one in tool.sets if one.tables]
    if (
        figures.basis == "scoring"
        and not criteria.adverse
        and any(2 * sum(category.selected for category in one.tables[0].categories) > one.n for one in marked)
    ):
        advice.append(
            "More than half of the people in a table are marked as above the median. Check that these are "
            "scoring rates, and that the median was computed from these people."
        )
    return list(map(Message, advice))
