"""Keywords, flags, defaults and exit statuses, recorded from c1982c3 and never regenerated."""

import json
import zipfile

import pandas as pd
import pytest

from benchmarks.driving import EVENHAND, serving
from fairness_core import InputError, __version__
from fairness_core.audit import audit, compare, counts_query
from fairness_core.rescue import to_prism
from fairness_core.tutor import class_log
from tests.release.calls import (
    CHANGES,
    FUNCTIONS,
    PLAIN,
    SAFE_OPTIONS_TOGETHER,
    TEXT,
    call,
    changes_to,
    command_line,
    options_of,
    outcome,
)


def each(changes_of):
    cases = [(name, change) for name in FUNCTIONS for change in changes_of(name)]
    return pytest.mark.parametrize(
        ("name", "change"), cases, ids=["-".join([name, *change]) for name, change in cases]
    )


def run(name, **change):
    options = options_of(name, change)
    return FUNCTIONS[name](options.pop("source"), **options)


@each(changes_to)
def test_the_flags_print_what_the_keywords_return(command, name, change):
    status, output, errors = command(*command_line(name, change), "--json")
    assert status == 0, errors
    assert json.loads(output, parse_constant=pytest.fail) == call(name, change).to_dict()


@each(lambda name: CHANGES[name])
def test_an_option_is_heeded(name, change):
    without_the_last = dict(list(change.items())[:-1])
    assert outcome(name, change) not in (outcome(name, without_the_last), "refused")


@pytest.mark.parametrize("change", SAFE_OPTIONS_TOGETHER, ids="-".join)
def test_the_bandits_heed_the_options_of_the_safe_learner(change):
    unworded = {"warnings": None}  # an option can matter to the bandits and not to the safe learner
    assert (
        call("bandits", change).to_dict()["safe"] | unworded
        == call("safe", {"rows": 120} | change).to_dict() | unworded
    )


@pytest.mark.parametrize("wrong", [{"delimiter": "pipe"}, {"header_row": 3}, {"decimal": "point"}], ids=str)
@pytest.mark.parametrize("name", ["audit", "compare", "certify", "subgroups", "history", "safe", "bandits"])
def test_a_layout_that_is_given_wins_over_the_guess(name, wrong):
    right = {"source": PLAIN[name]["source"].replace(".csv", ".txt"), **TEXT}
    assert outcome(name, right) not in (outcome(name, right | wrong), "refused")


_LAYOUT = dict.fromkeys(["sheet", "encoding", "delimiter", "header_row", "decimal"])
_ROLES = _LAYOUT | dict.fromkeys(["count", "weight", "person", "join", "join_on", "settings", "positive"])
_CRITERIA = {"alpha": 0.05, "target": 80, "min_share": 0, "require": None}
_AUDIT = _ROLES | _CRITERIA | {"min_size": 0, "adverse": False, "selection": False, "report": None}
_RANKING = {"tolerance": 0.02, "metric": ["accuracy", "selection_rate", "fpr", "fnr", "tpr", "tnr"]}
_SAFE = _LAYOUT | {"reward_range": (0, 1), "delta": 0.05, "bound": "bet", "margin": 0, "per_group": False}
_SAFE |= {"preset": "default", "seed": 0, "protect": (), "unknown": ()}
_SAFE |= dict.fromkeys(["propensity", "min_propensity", "share", "rows"])
DEFAULTS = {
    "audit": _AUDIT | {"save_settings": None},
    "compare": _AUDIT | _RANKING,
    "certify": _ROLES | {"delta": 0.05, "per_group": False, "seed": 0, "min_size": 0, "adverse": False},
    "subgroups": _ROLES | {"metric": "accuracy", "alpha": 0.05, "adverse": False, "seed": 0},
    "query": {"dialect": "standard", "threshold": None, "settings": None},
    "history": _LAYOUT
    | _CRITERIA
    | _RANKING
    | {"outcome": "column", "last": "drop", "wide": False, "model": "logistic", "repeats": 10}
    | {"split": "person", "seed": 0, "predictions": None},
    "safe": _SAFE,
    "bandits": _SAFE
    | {"epsilon": 0.1, "tau": 0.1, "runs": 500, "horizon": None}
    | {"estimator": "self-normalised", "interval": "paired"},
    "rescue": {"norms": None, "rulings": None, "budget": 30, "seed": 0, "report": None},
}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_defaults_the_name_of_the_source_and_progress(name):
    bare = options_of(name, dict.fromkeys(DEFAULTS[name]))
    source, steps = bare.pop("source"), []
    spelled_out = FUNCTIONS[name](
        **{"table" if name == "query" else "source": source},
        **bare,
        **DEFAULTS[name],
        progress=lambda done, task: steps.append((float(done), str(task))),
    )
    assert outcome(name, dict.fromkeys(DEFAULTS[name])) == spelled_out.to_dict() | {
        "warnings": None,
        "settings": None,
    }
    assert steps or name == "query"


def test_the_default_windows_are_the_papers_as_far_as_the_longest_history():
    assert [model.name for model in run("history", window=None).models] == [
        *("0", "1", "3", "5", "7", "10", "15", "20")
    ]


@pytest.mark.parametrize("name", ["audit", "compare", "certify", "subgroups", "history", "safe", "bandits"])
def test_a_source_may_be_a_frame(name):
    frame = pd.read_csv(PLAIN[name]["source"])
    assert run(name, source=frame).to_dict() == call(name, {}).to_dict()


def test_other_forms_that_an_argument_may_take():
    as_texts = {"require": ["tpr=10", "fpr=20"]}
    assert outcome("audit", as_texts) == outcome("audit", {"require": {"tpr": 10, "fpr": 20}})
    in_one_text = {"window": "2,3"}
    assert outcome("history", in_one_text) == outcome("history", {"window": [2, 3]})
    stored = {"roles": {"keep": {"district": ["North", "East"]}}}
    assert outcome("audit", {"settings": stored}) == outcome("audit", {"settings": "roles.json"})
    named = compare({"old": "people.csv", "new": "later.csv"}, group="sex", prediction="approved")
    assert [model.name for model in named.models] == ["old", "new"]


def test_the_query_hands_on_the_criteria_to_the_audit():
    criteria = {"alpha": 0.1, "target": 90, "min_size": 5, "min_share": 0.1, "adverse": True}
    criteria |= {"selection": True, "require": {"tpr": 80}, "reference": {"sex": "Male"}}
    roles = {"group": "sex", "prediction": "approved", "label": "repaid", "fold": "fold"}
    options = counts_query("loans", **roles, **criteria).options
    assert {name: options[name] for name in [*criteria, "fold"]} == criteria | {"fold": "fold"}


def test_an_audit_takes_the_fields_of_its_report(tmp_path):
    names = "title tool organisation auditor audit_date first_use data_source exclusion_reason remarks"
    details = {name: f"Typed text {place}" for place, name in enumerate(names.split())}
    run("audit", group="ethnicity", min_size=250, report=tmp_path / "report.html", **details)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert [name for name, text in details.items() if text not in report] == []


def _is_html(file):
    return "<html" in file.read_text(encoding="utf-8")


def _repeats_the_audit(file):
    return audit("people.csv", settings=file).to_dict() == call("audit", {}).to_dict()


def _holds_predictions(file):
    return {"person", "arrested", "group", "repeat", "outcome", "window_1", "score_1"} <= {*pd.read_csv(file)}


@pytest.mark.parametrize(
    ("name", "option", "suffix", "is_right"),
    [
        ("audit", "report", ".html", _is_html),
        ("audit", "report", ".xlsx", zipfile.is_zipfile),
        ("audit", "save_settings", ".json", _repeats_the_audit),
        ("compare", "report", ".htm", _is_html),
        ("compare", "report", ".xlsx", zipfile.is_zipfile),
        ("history", "predictions", ".csv", _holds_predictions),
        ("rescue", "report", ".html", _is_html),
    ],
)
def test_the_files_that_are_written(command, tmp_path, name, option, suffix, is_right):
    by_keyword, by_flag = tmp_path / f"keyword{suffix}", tmp_path / f"flag{suffix}"
    run(name, **{option: by_keyword})
    assert command(*command_line(name, {option: by_flag}))[0] == 0
    assert is_right(by_keyword)
    assert is_right(by_flag)


def test_the_prism_flag_writes_what_to_prism_gives(command, tmp_path):
    file = tmp_path / "world.prism"
    assert command(*command_line("rescue", {"prism": file}))[0] == 0
    assert file.read_text(encoding="utf-8") == to_prism("scenario.json")
    for label in ("over", "found_a", "found_b", "uav_lost"):
        assert f'label "{label}"' in to_prism("scenario.json")


@pytest.mark.parametrize(
    ("bps", "verdict", "status"), [(20, "meets", 0), (80, "inconclusive", 1), (99, "below", 1)]
)
def test_a_gate_exits_with_1_unless_it_is_shown_to_be_met(command, bps, verdict, status):
    change = {"group": "ethnicity", "require": {"tpr": bps}}
    assert call("audit", change).audits[0].parity["tpr"].verdict == verdict
    assert command(*command_line("audit", change))[0] == status


@pytest.mark.parametrize(
    ("name", "change", "answer"),
    [
        ("compare", {"require": {"tpr": 99.9}}, "selected"),
        ("certify", {"require": {"tpr": 99, "fpr": 99}}, "thresholds"),
        ("safe", {"rows": 30}, "policy"),
    ],
)
def test_no_solution_is_a_result(command, name, change, answer):
    assert call(name, change).to_dict()[answer] is None
    assert command(*command_line(name, change))[0] == 0


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_command_is_listed_has_help_and_prints_text(command, name):
    assert name in command("--help")[1].split()
    for line in ([name, "--help"], command_line(name, {})):
        status, output, _ = command(*line)
        assert status == 0
        assert output.strip()


@pytest.mark.parametrize("name", FUNCTIONS)
def test_bad_input_is_an_input_error_and_exits_with_2(command, name):
    bad = {"settings" if name == "query" else "source": "absent.json"}
    with pytest.raises(InputError):
        run(name, **bad)
    for line in (command_line(name, bad), [*command_line(name, {}), "--no-such-flag"]):
        status, output, errors = command(*line)
        assert (status, output) == (2, "")
        assert errors


def test_the_version(command):
    status, output, _ = command("--version")
    assert (status, output.split()) == (0, ["evenhand", __version__])


def test_the_launcher_starts_with_every_flag(tmp_path):
    flags = ["--host", "127.0.0.1", "--no-browser", "--class-log", str(tmp_path / "new.db")]
    flags += ["--tutor-policy", "code=0.6", "--tutor-policy", "math=0.4", "--tutor-minority", "0.5"]
    with serving([*EVENHAND, *flags], port_flag="--port"):
        assert class_log.read(tmp_path / "new.db").empty
