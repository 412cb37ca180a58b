import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from dashboard import launch
from fairness_core import InputError
from fairness_core.tutor import class_log
from fairness_core.tutor.attempts import Attempt, Policy, deal

WRITER = """
import itertools, os, sys, time
from fairness_core.tutor import class_log
from fairness_core.tutor.attempts import Attempt
for number in itertools.count():
    for id in (f"shared-{number}", f"{os.getpid()}-{number}"):
        if class_log.record(sys.argv[1], Attempt(id, "minority", "code", 0.5), 7):
            print(id, flush=True)
    time.sleep(0.01)  # a writer that never pauses would starve the other
"""
# Dies in the middle of a write, with changed pages already in the file.
HALF_WRITER = """
import sqlite3, sys, time
database = sqlite3.connect(sys.argv[1])
database.execute("PRAGMA cache_size = 1")
database.executemany("INSERT INTO attempts VALUES (?, 'x', 'y', 1, 0)", [(f"z{n}",) for n in range(5000)])
print(flush=True)
time.sleep(60)
"""


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "class #1 ? 100%.db"
    class_log.prepare(path)
    return path


def start(script, log):
    return subprocess.Popen(
        [sys.executable, "-c", script, log], stdout=subprocess.PIPE, cwd=Path(__file__).parents[2]
    )


def query(log, sql):
    with closing(sqlite3.connect(log)) as database:
        return [row[0] for row in database.execute(sql)]


def test_an_attempt_is_recorded_once_and_survives_a_restart(log):
    attempt = Attempt("a", "minority", "math", 0.25)
    assert [class_log.record(log, attempt, score) for score in (3, 9)] == [True, False]
    class_log.prepare(log)
    expected = {"role": "minority", "tutorial": "math", "propensity": 0.25, "score": 3}
    assert class_log.read(log).to_dict("records") == [expected]


def test_a_class_hands_in_at_once_and_everyone_clicks_twice(log):
    attempts = [deal(Policy()) for _ in range(60)]
    with ThreadPoolExecutor(30) as pool:
        added = list(pool.map(lambda attempt: class_log.record(log, attempt, 5), np.repeat(attempts, 2)))
    assert sum(added) == 60
    assert sorted(query(log, "SELECT id FROM attempts")) == sorted(attempt.id for attempt in attempts)


def test_writers_that_race_and_are_killed_lose_nothing_that_they_confirmed(log):
    writers = [start(WRITER, log) for _ in range(2)]
    try:
        confirmed = [writer.stdout.readline().decode().strip() for writer in writers for _ in range(10)]
    finally:
        for writer in writers:
            writer.kill()
    confirmed += [line for writer in writers for line in writer.communicate()[0].decode().split()]
    assert len(class_log.read(log)) >= len(confirmed) == len(set(confirmed))
    assert set(confirmed) <= set(query(log, "SELECT id FROM attempts"))
    assert query(log, "PRAGMA integrity_check") == ["ok"]


def test_a_write_cut_short_is_undone_and_the_log_goes_on(log):
    class_log.record(log, Attempt("before", "majority", "code", 1), 10)
    with start(HALF_WRITER, log) as writer:
        writer.stdout.readline()
        writer.kill()
    assert Path(f"{log}-journal").exists()
    assert len(class_log.read(log)) == 1
    assert class_log.record(log, Attempt("after", "majority", "code", 1), 10)


@pytest.mark.parametrize(
    ("sql", "named"),
    [
        ("CREATE TABLE marks (x)", "not a class log"),
        ("PRAGMA user_version = 2", "format 2"),
        (None, "not a database"),
    ],
)
def test_another_file_is_refused_and_left_as_it_was(tmp_path, log, sql, named):
    path = log if sql and "PRAGMA" in sql else tmp_path / "other"
    if sql:
        query(path, sql)
    else:
        path.write_text("name,mark\n" * 100)
    before = path.read_bytes()
    for use in (class_log.prepare, class_log.read):
        with pytest.raises(InputError, match=named):
            use(path)
    assert path.read_bytes() == before


@pytest.mark.parametrize(
    ("flags", "named"),
    [
        (["--class-log", "nowhere/class.db"], "folder"),
        (["--class-log", "c.db", "--tutor-policy", "code=2"], "code"),
    ],
)
def test_bad_flags_stop_the_server_before_it_starts(tmp_path, monkeypatch, capsys, flags, named):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        launch.main(flags)
    assert named in capsys.readouterr().err
    assert not list(tmp_path.iterdir())


def test_the_commands_read_a_class_log(log, evenhand_json):
    rng = np.random.default_rng(0)
    for _ in range(80):
        attempt = deal(Policy(minority_share=0.5), rng)
        class_log.record(log, attempt, 10 * (attempt.tutorial == "code"))
    result = evenhand_json("safe", log, "--delta", 0.3)
    assert result["rows"]["used"] == 80
    assert (result["log"]["groups"], result["log"]["propensities"]) == (["majority", "minority"], "fixed")
    assert evenhand_json("bandits", log, "--delta", 0.3, "--runs", 5)["safe"] == result
