"""The files in stored/ were written by c1982c3. They and their results here are never regenerated."""

import json
from pathlib import Path

import pytest

from fairness_core.audit import audit, certify, compare, find_subgroups
from fairness_core.bandit import safe_policy
from fairness_core.rescue import analyse, load_scenario
from fairness_core.tutor import class_log
from fairness_core.tutor.attempts import Policy, deal
from tests.release.calls import call
from tests.release.inputs import STORED

FILES = {"source": "people.txt", "join": "homes.csv"}


def written(name):
    return json.loads((STORED / name).read_text(encoding="utf-8"))


def keywords(part, *, without=()):
    fields = written("settings.json")[part].items()
    return {name: value for name, value in fields if value not in (None, []) and name not in without}


def holds(whole, part):
    """Whether `whole` is `part`, or that with fields added."""
    if isinstance(part, dict):
        return all(key in whole and holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return len(whole) == len(part) and all(map(holds, whole, part))
    return whole == part


def findings(result):
    return result.to_dict() | {"warnings": None}


def test_settings_repeat_the_audit(tmp_path):
    again = tmp_path / "again.json"
    result = audit(**FILES, settings="settings.json", save_settings=again)
    spelled_out = audit(**FILES, **keywords("roles"), **keywords("layout"), **keywords("criteria"))
    assert findings(result) == findings(spelled_out)
    groups = [group for one in result.audits[:3] for group in one.groups]
    assert {group.key[0]: (group.n, round(group.metrics["tpr"].value, 4)) for group in groups} == {
        "Decline to state": (39, 0.806),
        "Fйmale": (641, 0.8037),  # the settings name an encoding that would not be guessed
        "Male": (688, 0.7869),
        "under 40": (719, 0.7305),
        "40 and over": (693, 0.8454),
        "Owner": (448, 0.7424),
        "Tenant": (941, 0.7973),
    }
    assert holds(json.loads(again.read_text(encoding="utf-8")), written("settings.json"))


def test_settings_repeat_the_comparison():
    result = compare(**FILES, settings="settings.json")
    models = [(model.name, round(model.accuracy, 4), len(model.folds)) for model in result.models]
    assert models == [("established_score", 0.769, 3), ("revised_score", 0.7658, 3)]
    assert (list(result.choice.metrics), result.choice.tolerance) == (["fnr", "ppv"], 0.05)


def test_settings_repeat_the_certificate():
    asked = {"by": ["home"], "required": {"fpr": 40}, "delta": 0.1, "per_group": True, "seed": 3}
    assert holds(certify(**FILES, settings="settings.json").to_dict(), asked | {"adverse": True})


def test_settings_repeat_the_search():
    roles = keywords("roles", without=["tier", "stratum", "rename"])
    roles |= {"group": ["ethnicity", "age"], "bands": {"age": [30, 50]}}
    criteria = {"threshold": 0.45, "alpha": 0.1, "adverse": True, "metric": "fnr", "seed": 2}
    spelled_out = find_subgroups(**FILES, **roles, **keywords("layout"), **criteria)
    assert findings(find_subgroups(**FILES, settings="settings.json")) == findings(spelled_out)


def test_settings_fill_in_the_report(command, tmp_path):
    file = tmp_path / "report.html"
    command("audit", "people.txt", "--join", "homes.csv", "--settings", "settings.json", "--report", file)
    report = file.read_text(encoding="utf-8")
    assert [text for text in [*keywords("details").values(), "revised_score"] if text not in report] == []


def test_a_scenario():
    assert holds(json.loads(load_scenario("scenario.json").to_json()), written("scenario.json"))
    result = call("rescue", {})
    assert holds(result.to_dict()["scenario"], written("scenario.json"))
    assert result.policy.found == pytest.approx({"Ana": 0.9264, "Bo": 0}, abs=1e-4)
    assert result.policy.value == pytest.approx(0.8184, abs=1e-4)
    assert [finding.key for finding in result.findings] == ["forced_choice", "mishap_conflict"]


@pytest.mark.parametrize(
    ("kind", "found", "lost"),
    [("rulings", {"Ana": 0.5178, "Bo": 0.3}, 0.4), ("norms", {"Ana": 0.5565, "Bo": 0.2721}, 0.3648)],
)
def test_rulings_and_a_norm_set(kind, found, lost):
    ruled = call("rescue", {kind: f"{kind}.json"}).to_dict()["ruled"]
    assert holds([one["ruling"] for one in ruled["rulings"]], written(f"{kind}.json")["rulings"])
    assert ruled["policy"]["found"] == pytest.approx(found, abs=1e-4)
    assert ruled["policy"]["lost"] == pytest.approx(lost, abs=1e-4)


def test_a_norm_set_keeps_its_name():
    compared = analyse("scenario.json", norms=Path("norms.json"), budget=1).norm_sets
    assert ("Even odds", "Each keeps part of their best chance.") in [
        (one.name, one.description) for one in compared
    ]


def test_a_class_log_is_read():
    cells = class_log.read("class.db").groupby(["role", "tutorial", "propensity"]).score
    assert {cell: (len(scores), scores.sum()) for cell, scores in cells} == {
        ("majority", "code", 0.5): (20, 139),
        ("majority", "discriminatory", 0.25): (9, 67),
        ("majority", "math", 0.25): (12, 33),
        ("minority", "code", 0.5): (6, 41),
        ("minority", "discriminatory", 0.25): (6, 4),
        ("minority", "math", 0.25): (7, 21),
    }


def test_a_class_log_needs_no_column_flags(evenhand_json):
    result = evenhand_json("safe", "class.db")
    assert result == safe_policy(class_log.read("class.db"), **class_log.ROLES).to_dict()
    assert result["policy"] is None
    baselines = {name: group["baseline"] for name, group in result["groups"].items()}
    assert baselines == pytest.approx({"majority": 239 / 410, "minority": 66 / 190})
    assert evenhand_json("bandits", "class.db", "--runs", 5)["safe"] == result


def test_a_class_log_is_added_to(tmp_path):
    log, attempt = tmp_path / "class.db", deal(Policy())
    log.write_bytes((STORED / "class.db").read_bytes())
    class_log.prepare(log)
    assert [class_log.record(log, attempt, score=7) for _ in range(2)] == [True, False]
    assert (len(class_log.read(log)), class_log.read(log).score.sum()) == (61, 312)
