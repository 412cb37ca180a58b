"""The examples in the README and the docs run, and their links lead somewhere."""

import ast
import json
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from docs.make_reference import PAGE, reference

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(
        rf"^ *```{language}\n(.*?)^ *```", page.read_text(encoding="utf-8"), re.DOTALL | re.MULTILINE
    )


def having(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@having("python")
def test_python_examples(page, tmp_path):
    """In a process of their own, since some add to the tables of metrics and learners."""
    run = subprocess.run(
        [sys.executable, "-c", "\n".join(blocks(page, "python"))],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stderr


@having("console")
def test_commands(page, tmp_path, monkeypatch, evenhand):
    (tmp_path / "sample_data").symlink_to(ROOT / "sample_data")
    monkeypatch.chdir(tmp_path)
    lines = re.findall(
        r"^ *\$ evenhand (.*)", "".join(blocks(page, "console")).replace("\\\n", " "), re.MULTILINE
    )
    assert lines
    for line in lines:
        status, output, errors = evenhand(*shlex.split(line, comments=True))
        assert status == 0, (line, errors)
        assert output


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [
                re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings
            ]


def test_the_reference_is_current():
    assert PAGE.read_text(encoding="utf-8") == reference(), "An option has changed. Run `make docs`."


def test_the_tour_runs_and_shows_what_its_text_says():
    """As a notebook does, this displays the last expression of each cell."""
    cells = json.loads((ROOT / "docs" / "tour.ipynb").read_text(encoding="utf-8"))["cells"]
    names, shown = {}, []
    for cell in cells:
        if cell["cell_type"] == "code":
            *statements, last = ast.parse("".join(cell["source"])).body
            is_shown = isinstance(last, ast.Expr)
            exec(compile(ast.Module(statements + [last] * (not is_shown), []), cell["id"], "exec"), names)
            if is_shown:
                shown.append(repr(eval(compile(ast.Expression(last.value), cell["id"], "eval"), names)))
    assert all(text != "None" for text in shown)
    assert names["parity_on"](300)["verdict"] == "inconclusive" != names["parity_on"](20_000)["verdict"]
    assert names["trained"].certified
