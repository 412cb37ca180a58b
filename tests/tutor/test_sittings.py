import json
import sqlite3
from contextlib import closing
from itertools import product
from pathlib import Path

import pytest

from fairness_core.bandit.class_log import identity
from fairness_core.tutor import class_log
from fairness_core.tutor.attempts import Policy
from fairness_core.tutor.sittings import ABANDONED_AFTER_SECONDS, STAGES, Sitting, next_sitting, resumed

POLICY = Policy()


def at(stage):
    return next_sitting(None, "spring", POLICY, 0).moved_to(stage, 0)


@pytest.mark.parametrize(("stage", "is_retake"), list(product(STAGES, (False, True))))
def test_a_reload_gives_the_same_sitting(stage, is_retake):
    sitting = at(stage).updated(0, is_retake=is_retake, answers=(12.4, -3.0, *[None] * 8))
    assert resumed(Sitting.read(sitting.model_dump_json()), "spring", POLICY, 60) == sitting


def test_nobody_who_saw_a_tutorial_gets_a_new_attempt_before_the_debrief():
    later = (60, ABANDONED_AFTER_SECONDS + 1)
    for stage, log, now in product(("tutorial", "quiz"), ("spring", "autumn", ""), later):
        shown = resumed(sitting := at(stage), log, POLICY, now)
        assert shown.attempt == sitting.attempt
        assert shown.stage == (stage if (log, now) == ("spring", 60) else "debrief")


def test_a_browser_counts_once_in_each_class_log():
    first = at("quiz").handed_in([None] * 10, 0)
    assert not first.why_not_logged("spring", POLICY)
    retake = next_sitting(first, "spring", POLICY, 0)
    assert "retake" in resumed(retake, "spring", POLICY, 10**8).why_not_logged("spring", POLICY)
    for stored in (first, retake):
        next_term = resumed(stored, "autumn", POLICY, 10**8)
        assert (next_term.stage, next_term.why_not_logged("autumn", POLICY)) == ("consent", "")
        assert next_term.attempt.id != stored.attempt.id and next_term.revision > stored.revision


def test_an_attempt_is_logged_only_with_the_probability_that_the_server_gives_its_tutorial():
    changed = Policy.of(["code=0.5", "math=0.5"])
    assert "settings changed" in at("quiz").why_not_logged("spring", changed)
    assert not resumed(at("consent"), "spring", changed, 0).why_not_logged("spring", changed)


def test_damaged_storage_is_ignored():
    good = json.loads(at("quiz").model_dump_json())
    changes = [{"stage": "end"}, {"answers": [1]}, {"answers": [float("inf")] * 10}, {"attempt": None}]
    changes += [{"attempt": good["attempt"] | {name: "other"}} for name in good["attempt"]]
    assert Sitting.read(json.dumps(good))
    for text in (None, 5, "", "{", "[]", *(json.dumps(good | change) for change in changes)):
        assert Sitting.read(text) is None, text


def test_a_log_keeps_its_identity_and_a_new_log_in_its_place_has_another(tmp_path):
    path = tmp_path / "class.db"
    class_log.prepare(path)
    first = identity(path)
    class_log.prepare(moved := path.rename(tmp_path / "spring.db"))
    class_log.prepare(path)
    assert identity(moved) == first != identity(path)


def test_a_released_log_has_an_identity_and_the_same_columns_as_a_new_one(tmp_path):
    old, new = tmp_path / "old.db", tmp_path / "new.db"
    old.write_bytes(content := (Path(__file__).parents[1] / "release/stored/class.db").read_bytes())
    class_log.prepare(new)
    assert identity(old) == identity(str(old)) != identity(new)
    assert old.read_bytes() == content
    with closing(sqlite3.connect(old)) as one, closing(sqlite3.connect(new)) as other:
        assert list(one.execute("PRAGMA table_info(attempts)")) == list(
            other.execute("PRAGMA table_info(attempts)")
        )
