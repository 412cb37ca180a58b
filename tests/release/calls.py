"""Every command's options, each in a call of its function that is also a command line."""

import json
from functools import cache
from typing import Any

from fairness_core import InputError
from fairness_core.audit import audit, certify, compare, counts_query, find_subgroups
from fairness_core.bandit import compare_learners, safe_policy
from fairness_core.history import compare_windows
from fairness_core.rescue import analyse
from sample_data import path

FUNCTIONS = {
    "audit": audit,
    "compare": compare,
    "certify": certify,
    "subgroups": find_subgroups,
    "query": counts_query,
    "history": compare_windows,
    "safe": safe_policy,
    "bandits": compare_learners,
    "rescue": analyse,
}
LENDING = str(path("lending_synthetic.csv"))

LOANS = {"source": "people.csv", "group": "sex", "score": "established_score", "label": "repaid"}
LOG = {"source": "log.csv", "group": "gender", "action": "tutorial", "reward": "share"}
PLAIN: dict[str, dict[str, Any]] = {
    "audit": LOANS | {"threshold": 0.5},
    "compare": LOANS | {"score": ["established_score", "revised_score"], "threshold": 0.5},
    "certify": LOANS | {"require": {"tpr": 50}},
    "subgroups": LOANS | {"group": ["sex", "ethnicity"], "threshold": 0.5},
    "query": LOANS | {"source": "bank.loans"},
    "history": {
        "source": "events.csv",
        "person": "person",
        "time": "arrested",
        "group": "group",
        "label": "convicted",
        "outcome": "next",
        "feature": ["age", "court", "office", "risk"],
        "window": 1,
        "repeats": 1,
        "jobs": 1,
    },
    "safe": LOG,
    "bandits": LOG | {"runs": 5, "rows": 120},
    "rescue": {"source": "scenario.json", "budget": 2},
}


_KNOWN = {"known": ["Decline to state", "Prefer not to say"]}
_PEOPLE = [
    {"group": ["ethnicity", "sex", "job"]},
    {"label": "ending", "positive": ["early", "on time"]},
    {"count": "copies"},
    {"weight": "survey"},
    {"person": "client"},
    {"group": ["sex", "district"], "unknown": ["North", "East"]},
    _KNOWN,
    {"keep": {"district": ["North", "East"], "job": ["clerk"]}},
    {"group": ["age", "copies"], "bands": {"age": [30, 45], "copies": [2]}},
    {"group": ["sex", "district"], "rename": {"district": {"North": "Upper", "East": "Upper"}}},
    {"settings": "roles.json"},
]
_JOIN = {"group": ["sex", "home"], "join": "homes.csv", "join_on": "id"}
_DECISIONS = {"score": None, "threshold": None, "prediction": "approved"}
_TOTALS = {"score": None, "threshold": None, "label": None, "selected": "offers", "total": "applications"}
_SIZES = [{"group": "ethnicity", "min_share": 0.2}, {"group": "ethnicity", "min_size": 250}]
_CRITERIA = [{"alpha": 0.2}, {"target": 95}, {"require": {"tpr": 10, "fpr": 20}}]
_REFERENCE = {"group": ["sex", "ethnicity"], "reference": {"sex": "Female", "ethnicity": "Black"}}
_RANKING = [{"metric": ["fpr", "npv"]}, {"tolerance": 0.3}]
_SAFETY = [
    {"reward": "score", "reward_range": (0, 20)},
    {"min_propensity": 0.1, "propensity": "uneven"},
    {"propensity": "uneven", "min_propensity": 0.1},
    {"group": "school", "unknown": ["hill", "lake"]},
    {"group": "club"},
    {"rows": 200},
    {"group": "school", "share": {"hill": 0.1, "lake": 0.2}},
    {"delta": 0.2},
    {"bound": "t"},
    {"bound": "hoeffding"},
    {"margin": 0.05},
    {"per_group": True},
    {"preset": "thesis"},
    {"preset": "thesis", "protect": ["men", "women"]},
    {"seed": 1},
]
TEXT = {"delimiter": "semicolon", "header_row": 2, "decimal": "comma", "encoding": "cp1251"}


def _layouts(name):
    return [{"source": f"{name}.xlsx", "sheet": "Second"}, {"source": f"{name}.txt", **TEXT}]


# Changes to the plain call, in which None takes an option away. The last option of each alters the result.
CHANGES: dict[str, list[dict[str, Any]]] = {
    "audit": [
        *(*_PEOPLE, _JOIN, _DECISIONS, _TOTALS, *_CRITERIA, *_SIZES, _REFERENCE, *_layouts("people")),
        {"threshold": "median"},
        {"selection": True},
        {"selection": True, "adverse": True},
        {"selection": True, "group": ["sex", "ethnicity"], "stratum": "job"},
        {"selection": True, "group": ["sex", "ethnicity"], "tier": "band"},
    ],
    "compare": [
        *(*_PEOPLE, _JOIN, *_CRITERIA, *_SIZES, _REFERENCE, *_RANKING, *_layouts("people")),
        _DECISIONS | {"prediction": ["approved", "approved_later"]},
        {"score": "revised_score", "source": ["people.csv", "later.csv"]},
        {"source": ["people.csv", "later.csv"], **_TOTALS},
        {"fold": "fold"},
        {"require": {"tpr": 99.9}},
    ],
    "certify": [
        *(*_PEOPLE, _JOIN, *_SIZES, *_layouts("people")),
        {"require": {"tpr": 10, "fpr": 20}},
        {"require": {"tpr": 99, "fpr": 99}},
        {"delta": 0.2},
        {"per_group": True},
        {"seed": 1},
        {"adverse": True},
    ],
    "subgroups": [
        *(*_PEOPLE, _JOIN, _DECISIONS, _TOTALS, *_layouts("people")),
        {"source": LENDING, "metric": "fnr"},
        {"threshold": "median"},
        {"alpha": 0.2},
        {"metric": "selection_rate", "adverse": True},
        {"seed": 1},
    ],
    "query": [
        *(*_PEOPLE, _DECISIONS, _TOTALS),
        {"stratum": "job"},
        {"tier": "band"},
        {"threshold": 0.5},
        {"dialect": "mysql"},
        {"dialect": "bigquery"},
        {"dialect": "sqlserver"},
    ],
    "history": [
        *(*_CRITERIA, *_RANKING, _KNOWN, *_layouts("events")),
        {"group": ["group", "district"]},
        {"label": "ending", "positive": ["fine", "prison"]},
        {"outcome": "column"},
        {"outcome": "later"},
        {"last": "negative"},
        {"feature": ["offence", "convicted"]},
        {"category": ["court", "office"]},
        {"time": "seen", "dates": "day-first"},
        {"time": "seen", "dates": "month-first"},
        {"group": ["group", "offence"], "unknown": ["drug", "property"]},
        {"window": [2, 3]},
        {"model": "boosting"},
        {"model": "network"},
        {"repeats": 2},
        {"split": "record"},
        {"seed": 1},
        {"group": "district", "keep": {"district": ["North", "South"]}},
        {"group": "district", "min_share": 0.25},
    ],
    "safe": [*_SAFETY, *_layouts("log"), {"rows": 30}, {"rows": 60, "per_group": True}],
    "bandits": [
        {"epsilon": 0.5},
        {"tau": 2},
        {"runs": 7},
        {"horizon": 60},
        {"estimator": "plain"},
        {"estimator": "doubly-robust"},
        {"interval": "pooled"},
    ],
    "rescue": [
        {"norms": "norms.json"},
        {"norms": "life-first"},
        {"rulings": "rulings.json"},
        {"rulings": "impossible.json"},
        {"source": "calm"},
        {"budget": 5},
        {"seed": 1},
    ],
}
# The bandits are slow, so they take the safe learner's options many at a time.
SAFE_OPTIONS_TOGETHER = [
    {"source": "log.txt", **TEXT, "rows": 1500, "seed": 1, "delta": 0.2, "bound": "t", "margin": 0.05},
    {"source": "log.xlsx", "sheet": "Second", "preset": "thesis", "protect": ["men", "women"]},
    {
        "reward": "score",
        "reward_range": (0, 20),
        "propensity": "uneven",
        "min_propensity": 0.1,
        "group": "club",
    },
    {"group": "school", "unknown": ["hill"], "share": {"lake": 0.1, "park": 0.2}, "per_group": True},
]
# These are taken, but need not alter the result.
ALSO: dict[str, list[dict[str, Any]]] = {
    "compare": [{"stratum": "job", "tier": "band", "adverse": True, "selection": True}],
    "history": [
        {"source": "wide.csv", "feature": ["age"], "wide": True},
        {"dates": "year-first", "jobs": 0},
    ],
    "bandits": SAFE_OPTIONS_TOGETHER,
}


def changes_to(name):
    return [{}, *CHANGES[name], *ALSO.get(name, [])]


def options_of(name, change):
    return {key: value for key, value in (PLAIN[name] | change).items() if value is not None}


def call(name, change):
    """The result of the plain call with `change`, computed once."""
    return _call(name, json.dumps(dict(sorted(options_of(name, change).items()))))


@cache
def _call(name, written):
    options = json.loads(written)
    return FUNCTIONS[name](options.pop("source"), **options)


def outcome(name, change):
    """What a call found, without the parts that only repeat or remark on what was asked."""
    try:
        return call(name, change).to_dict() | {"warnings": None, "settings": None}
    except InputError:
        return "refused"


def command_line(name, change):
    """A list is a repeated flag, a dict is repeated KEY=VALUE, and a tuple is one flag's several values."""
    options = options_of(name, change)
    line = [name, *_texts(options.pop("source"))]
    for key, value in options.items():
        flag = "--" + key.replace("_", "-")
        if value is True:
            line.append(flag)
        elif isinstance(value, tuple):
            line += [flag, *value]
        elif key == "bands":
            line += [f"{flag}={column}={','.join(_texts(edges))}" for column, edges in value.items()]
        else:
            line += [word for text in _texts(value) for word in (flag, text)]
    return line


def _texts(value):
    if isinstance(value, dict):
        return [f"{key}={text}" for key, inner in value.items() for text in _texts(inner)]
    return list(map(str, value)) if isinstance(value, list) else [str(value)]
