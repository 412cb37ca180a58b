"""The sentences of the summary that explain its data and its tables."""

from collections.abc import Iterator

from fairness_core.audit.case import AuditCase
from fairness_core.audit.findings.words import people
from fairness_core.audit.impact.local_law_144 import SMALL_PER_CENT
from fairness_core.audit.summary.categories import HISPANIC, official
from fairness_core.audit.summary.compute import OFFICIAL, RACE, SEX, Figures, TableSet, Tool
from fairness_core.base.prose import counted, joined, quoted
from fairness_core.render.labels import exactly
from fairness_core.tables.values.spelling import bare

INDEPENDENCE = (
    "I am able to judge this tool objectively and impartially. I have had no part in using, developing or "
    "distributing it. At no time during this audit have I had an employment relationship with an employer "
    "or employment agency that uses it or seeks to use it, or with a vendor that developed or distributes "
    "it. At no time during this audit have I had a direct financial interest, or a material indirect "
    "financial interest, in any of them."
)
RATES = {"selection": "selection rate", "scoring": "scoring rate", "tier": "selection rate"}
_MOST_NAMED = 30


def is_synthetic(case: AuditCase) -> bool:
    """Says whether a file's name contains "synthetic", or the stated source starts with that word."""
    is_stated = case.settings.details.data_source.strip().lower().startswith("synthetic")
    return is_stated or any("synthetic" in table.name.lower() for table in case.files)


def is_test_data(case: AuditCase) -> bool:
    details = case.settings.details
    return is_synthetic(case) or bool(details.test_data_reason.strip() or details.test_data_method.strip())


def scope(case: AuditCase, figures: Figures) -> str:
    """Says what the tables cover."""
    text = f"The summary gives {RATES[figures.basis]}s and impact ratios"
    if len(figures.tools) > 1:
        text += f" for {len(figures.tools)} tools ({quoted(tool.name for tool in figures.tools)}),"
    text += f" by {SEX}, by {RACE}, and by both together."
    each = [f"each value of {quoted([case.roles.stratum])}"] if case.roles.stratum else []
    each += ["each tier"] * (figures.basis == "tier")
    return f"{text} It has separate tables for {joined(each)}." if each else text


def assessed(figures: Figures) -> str:
    def count(tool: Tool) -> str:
        total = sum({one.job: one.n for one in tool.sets}.values()) + tool.without_job
        return f"{total:,}" + f" for {tool.name}" * (len(figures.files) > 1)

    return joined(map(count, figures.tools if len(figures.files) > 1 else figures.files), _MOST_NAMED)


def how_to_read(case: AuditCase, figures: Figures) -> list[str]:
    rate, adverse = RATES[figures.basis], case.criteria.adverse
    scored = [tool.has_scores for tool in figures.tools]
    if figures.basis == "tier":
        meaning = "whom the tool placed in that tier."
    elif figures.basis == "selection":
        meaning = "whom the tool selected to move forward."
        if adverse:
            meaning = "who avoided the tool’s adverse decision."
    else:
        side = "above" if not adverse else "below" if all(scored) else "no higher than"
        meaning = f"whose score was {side} the median score."
        meaning += " A high score is the adverse outcome." * adverse
        if any(scored):
            meaning += (
                " The median includes people of unknown category. A score equal to the median does not count."
            )
            if case.roles.stratum:
                meaning += (
                    f" Each value of {quoted([case.roles.stratum])} is measured against its own median."
                )
        if not all(scored):
            meaning += " If no median is given, the data say only who scored above the median."
    lines = [
        f"A category’s {rate} is the share of its people {meaning}",
        f"A category’s impact ratio is its {rate} divided by the highest {rate} in the same table, so the "
        "highest category has a ratio of 1. Rates and ratios of small categories can vary widely by "
        "chance. The rule sets no minimum impact ratio.",
    ]
    if any(c.ratio is None and not c.excluded for table in figures.tables for c in table.categories):
        lines.append("An impact ratio is undefined where the highest rate in its table is zero.")
    return lines


def about_set(case: AuditCase, tool: Tool, one: TableSet) -> str:
    count = counted(one.n, "record") if one.repeats else people(one.n)
    text = f"These tables cover {count}."
    if one.tables and one.tables[0].median is not None:
        return f"{text} The median score is {one.tables[0].median:.12g}."
    if tool.cut is not None:
        outcome = "is the adverse decision" if case.criteria.adverse else "counts as selected"
        return f"{text} A score of {exactly(tool.cut)} or more {outcome}."
    return text


def exclusions(case: AuditCase, figures: Figures) -> list[str]:
    """Describes the categories that have no ratio, and any rows that the auditor left out."""
    criteria, lines = case.criteria, []
    if any(category.excluded for table in figures.tables for category in table.categories):
        limits = [f"under {100 * criteria.min_share:g}% of the people in its table"] * bool(
            criteria.min_share
        )
        limits += [f"fewer than {people(criteria.min_size)}"] * bool(criteria.min_size)
        lines.append(
            f"A category is excluded from the impact ratios if it has {joined(limits, word='or')}. It is "
            "marked “excluded” beside its count and rate, and its rate is never used as the highest rate. "
            f"The rule allows this for a category under {SMALL_PER_CENT}% of the data."
        )
    else:
        lines.append("No category in the tables is excluded from the impact ratios.")
    lines += [
        f"Only rows whose {quoted([column])} is {quoted(kept, _MOST_NAMED, 'or')} are used."
        for column, kept in case.roles.keep.items()
    ]
    return lines


def rows_left_out(figures: Figures) -> Iterator[str]:
    for tool in figures.files:
        whose = f" for {quoted([tool.name])}" * (len(figures.files) > 1)
        if account := tool.people.rows:
            rest = account.reasons or " None is left out." * (not tool.without_job)
            yield f"The data{whose} have {counted(account.read)}.{rest}"
        if tool.without_job and tool.people.stratum:
            column = quoted([tool.people.stratum.name])
            yield f"The tables{whose} leave out {people(tool.without_job)} whose {column} is not known."


def about_categories(figures: Figures) -> Iterator[str]:
    """Says how the groups differ from the categories of the EEO-1 report, which the rule uses."""
    for by, categories in OFFICIAL.items():
        meant = {name: official(name, categories) for name in figures.groups(by)}
        if others := [name for name, category in meant.items() if category is None]:
            verb = "are not EEO-1 categories" if others[1:] else "is not an EEO-1 category"
            yield f"{quoted(others, _MOST_NAMED)} {verb} of {by}."
        if any(meant.values()) and (empty := [name for name in categories if name not in meant.values()]):
            noun = "categories" if empty[1:] else "category"
            yield f"Nobody in the data is in the EEO-1 {noun} {quoted(empty)}."


def about_counting(case: AuditCase, figures: Figures) -> Iterator[str]:
    """Describes the choices in reading the data that affect the figures."""
    if any(name != category for (_, name), category in figures.official_names.items()):
        yield "Where the data spell a category in another way, the tables give its EEO-1 name."
    pairs = len(figures.groups(SEX)) * len(figures.groups(RACE))
    if any(len(table.by) == 2 and len(table.categories) < pairs for table in figures.tables):
        yield "A category with nobody in it has no row in that table."
    for tool in figures.tools:
        sex, race, ethnicity = map(tool.column_at, tool.columns.used)
        if race and ethnicity:
            yield (
                f"Everyone who is {HISPANIC} in the column {quoted([ethnicity.name])} is counted in that "
                "category, whatever their race. Everyone else is counted under their "
                f"{quoted([race.name])}, even if their ethnicity is not known."
            )
        for column in filter(None, (sex, race, ethnicity)):
            where = f"In the column {quoted([column.name])},"
            if spellings := [f"“{name}”" if name else "a blank" for name in column.unknown]:
                yield f"{where} {joined(spellings, _MOST_NAMED, word='or')} counts as unknown."
            for name, renames in case.roles.rename.items():
                changes = [f"“{old}” as “{new}”" for old, new in renames.items() if new in column.names]
                if changes and bare(name) == bare(column.name):
                    yield f"{where} the tables count {joined(changes, _MOST_NAMED)}."
        if figures.basis != "tier" and (positive := tool.people.positives.get(tool.column)):
            outcome = "an adverse decision" if case.criteria.adverse else "selected"
            outcome = "above the median" if figures.basis == "scoring" else outcome
            yield f"In the column {quoted([tool.column])}, {quoted(positive, word='or')} means {outcome}."
    if case.roles.weight:
        yield "The rule counts individuals, so the survey weights in the data are not used."
