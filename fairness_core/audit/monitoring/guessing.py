"""Which column says when each decision was made."""

import re

from fairness_core.audit.monitoring.periods import MAX_PERIODS
from fairness_core.tables import Table
from fairness_core.tables.guessing.profiles import Profile
from fairness_core.tables.values.dates import holds_dates

_WHEN = "date|datetime|timestamp|period|month|quarter|year|week|wave|cycle|yyyymm"
_DECIDED = "decision|decided|application|applied|action|scored|screening|period"
_ANOTHER_DATE = "birth|dob|born|birthdate|birthday|death|expiry|maturity|due|since|recid|built"
_MAY_BE_A_DATE = re.compile(r"\d[-/.]\d+[-/.]\d|\d{4} ?[-/qm年]|[-/ ](19|20)\d\d\b|\d-[a-z]{3}-\d", re.I)
_MOST_TRIED = 8
"""Reading a column as dates is slow, and a file may have thousands."""


def guess_period(table: Table) -> str | None:
    head = table.head()
    profiles = [Profile(name, head[name]) for name in table.columns]
    likely = [one for one in profiles if not one.is_called(_ANOTHER_DATE) and _may_be_when(one)]
    likely.sort(key=lambda one: (not one.is_called(_DECIDED), not one.is_called(_WHEN)))
    dated = (one.name for one in likely[:_MOST_TRIED] if holds_dates(one.column))
    return next(dated, None) or next((one.name for one in likely if _names_periods(one)), None)


def _may_be_when(profile: Profile) -> bool:
    first_values = profile.column.distinct[:3].to_pylist()
    return profile.is_called(_WHEN) or any(map(_MAY_BE_A_DATE.search, first_values))


def _names_periods(profile: Profile) -> bool:
    """Returns whether the column names periods, as "wave" or "tax year" does and "hours per week" does
    not.
    """
    is_year = profile.is_called(_WHEN) and profile.is_whole and profile.finite.min() > 1900
    return bool(is_year or re.fullmatch(_WHEN, profile.words)) and profile.has_few(MAX_PERIODS)
