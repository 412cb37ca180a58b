"""The step and the option of docs/developing.md, applied to a copy of the project."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from sample_data import path

ROOT = Path(__file__).parents[2]
USE = """
import contextlib, inspect, io, json
from pathlib import Path
import evenhand
from dashboard import launch
from fairness_core.audit.case import AuditCase
from fairness_core.audit.mistakes.step import MISTAKES, Counting
from fairness_core.audit.settings import Settings
from fairness_core.tables import open_table
from tests.app.wandering import Visitor

assert Path(evenhand.__file__).is_relative_to(Path.cwd())
file, seen = evenhand.sample("lending_synthetic"), {}
roles = {"group": "sex", "score": "revised_score", "threshold": 0.5, "label": "repaid"}
result = evenhand.count_mistakes(file, **roles, errors="fp")
seen["python"] = result.to_dict(), repr(result), evenhand.count_mistakes.__doc__
seen["default"] = inspect.signature(evenhand.count_mistakes).parameters["errors"].default

flags = [f"--{name}={value}" for name, value in roles.items()]
with contextlib.redirect_stdout(io.StringIO()) as output, contextlib.redirect_stderr(io.StringIO()) as errors:
    launch.main(["mistakes", str(file), *flags, "--errors", "fp", "--json"])
    launch.main(["mistakes", str(file), *flags, "--errors", "some"])
seen["command"] = json.loads(output.getvalue()), errors.getvalue()

chosen = {"mistakes": {"errors": "fn"}}
evenhand.audit(file, **roles, settings=chosen, save_settings="a.json", report="a.html")
seen["saved"] = evenhand.count_mistakes(file, settings="a.json").wrong

case = AuditCase(open_table(file), Settings.load("a.json", "settings"))
first = MISTAKES.result(case)
seen["kept"] = [
    MISTAKES.result(changed) is first
    for changed in (
        case.changed(criteria=case.criteria.replaced({"alpha": 0.1})),
        case.changed(criteria=case.criteria.replaced({"threshold": 0.6})),
        case.changed(mistakes=Counting(errors="fp")),
    )
]

seen["page"] = Visitor("audit", {"step": "Mistakes"}).give("Count", "fp").findings
print(json.dumps(seen))
"""


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("extended")
    for package in ("evenhand", "fairness_core", "dashboard", "sample_data", "tests/app"):
        shutil.copytree(ROOT / package, folder / package)
    guide = (ROOT / "docs/developing.md").read_text(encoding="utf-8")
    for kind, name, text in re.findall(
        r'^```(\w+) title="(.*?)"\n(.*?)^```', guide, re.DOTALL | re.MULTILINE
    ):
        file = folder / name
        if kind == "diff":
            lines = text.splitlines(keepends=True)
            old, new = ("".join(line[1:] for line in lines if line[0] != sign) for sign in "+-")
            text = file.read_text(encoding="utf-8")
            assert text.count(old) == 1, old
            text = text.replace(old, new)
        file.parent.mkdir(exist_ok=True)
        file.write_text(text, encoding="utf-8")
    return folder


@pytest.fixture(scope="module")
def seen(copy):
    environment = os.environ | {"PYTHONPATH": str(copy)}
    run = subprocess.run(
        [sys.executable, "-c", USE], cwd=copy, env=environment, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    return json.loads(run.stdout)


def wrong(selected):
    loans = pd.read_csv(path("lending_synthetic.csv"))
    return loans[((loans.revised_score >= 0.5) == selected) & (loans.repaid != selected)].sex.value_counts()


def test_in_python(seen):
    fields, printed, documented = seen["python"]
    assert fields["wrong"] == wrong(selected=True).to_dict()
    assert printed.startswith(f"{wrong(selected=True).sum():,} people")
    assert "errors : {'both', 'fp', 'fn'}, default 'both'\n    The kind of error to count." in documented
    assert seen["default"] == "both"


def test_as_a_command(seen):
    printed, errors = seen["command"]
    assert printed == seen["python"][0]
    assert "--errors is 'some'.\nChoose one of 'both', 'fp', 'fn'." in errors


def test_in_the_settings_file_and_the_report(seen, copy):
    assert json.loads((copy / "a.json").read_text(encoding="utf-8"))["mistakes"] == {"errors": "fn"}
    assert seen["saved"] == wrong(selected=False).to_dict()
    report = (copy / "a.html").read_text(encoding="utf-8")
    assert f"{wrong(selected=False).sum():,} people in these groups" in report
    assert "<td>Mistakes: errors</td><td>fn</td>" in report


def test_in_the_cache_key(seen):
    assert seen["kept"] == [True, False, False]


def test_on_the_page(seen):
    """ProPublica counted 805 and 349 false positives in the two groups that the page opens on."""
    assert seen["page"] == [f"{805 + 349:,} people in these groups get a wrong decision."]
