"""The product as a newcomer gets it: from a wheel, from a git URL, and from a bare clone."""

import json
import os
import shutil
import site
import subprocess
import sysconfig
import venv
from pathlib import Path

import psutil
import pytest

from benchmarks.driving import ROOT, serving

PACKAGES = ("dashboard", "evenhand", "fairness_core", "sample_data")
OFFLINE = ("--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir")
# Runs a command up to the point where it would open a port, and prints the settings that it has by then.
DRY_START = """
import json, runpy, sys
from streamlit import config
from streamlit.web import bootstrap
names = "server.address browser.gatherUsageStats client.showErrorDetails theme.light.primaryColor".split()
bootstrap.run = lambda script, *_, **__: print(json.dumps([script, *map(config.get_option, names)]))
sys.argv = sys.argv[1:]
runpy.run_module(sys.argv[0], run_name="__main__")
"""
PRIVATE = ["127.0.0.1", False, "none"]
OPEN_PAGES = """
import sys
from streamlit.testing.v1 import AppTest
app = AppTest.from_file(sys.argv[1], default_timeout=120).run()
assert not app.exception, app.exception
app.switch_page("audit/page.py").run()
assert not app.exception and not app.error and app.get("plotly_chart"), (app.exception, app.error)
import fairness_core
print(fairness_core.__file__)
"""


def run(*command, cwd):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


class Environment:
    """A new virtual environment that borrows this one's libraries, but not its copy of Evenhand."""

    def __init__(self, folder):
        venv.create(folder, symlinks=os.name == "posix")
        paths = sysconfig.get_paths("venv", vars={"base": folder, "platbase": folder})
        self.libraries, self.scripts = Path(paths["purelib"]), Path(paths["scripts"])
        self.python = self.scripts / "python"
        (self.libraries / "borrowed.pth").write_text("\n".join(site.getsitepackages()))

    def install(self, what):
        run(
            self.python,
            "-m",
            "pip",
            "install",
            *OFFLINE,
            "--ignore-installed",
            "--no-compile",
            what,
            cwd=self.scripts,
        )


def files(folder):
    found = (path for package in PACKAGES for path in (folder / package).rglob("*"))
    return {path.relative_to(folder) for path in found if path.is_file() and "__pycache__" not in path.parts}


def assert_starts_privately(environment, module, *arguments, app, cwd):
    script, *settings, colour = json.loads(
        run(environment.python, "-c", DRY_START, module, *arguments, cwd=cwd).splitlines()[-1]
    )
    assert (cwd / script).samefile(app)
    assert settings == PRIVATE
    assert f'primaryColor = "{colour}"' in (ROOT / "dashboard/.streamlit/config.toml").read_text()


def listening_addresses(server):
    sockets = psutil.Process(server.pid).net_connections()
    return {socket.laddr.ip for socket in sockets if socket.status == psutil.CONN_LISTEN}


@pytest.fixture
def clone(tmp_path):
    folder = tmp_path / "clone"
    for package in PACKAGES:
        shutil.copytree(ROOT / package, folder / package, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "requirements.txt", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    return folder


@pytest.fixture
def environment(tmp_path):
    return Environment(tmp_path / "environment")


def test_from_a_wheel(clone, environment, tmp_path):
    run(environment.python, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", tmp_path, clone, cwd=tmp_path)
    environment.install(next(tmp_path.glob("evenhand-*.whl")))
    assert files(environment.libraries) == files(clone)
    shutil.rmtree(clone)

    app, evenhand = environment.libraries / "dashboard/app.py", environment.scripts / "evenhand"
    assert_starts_privately(environment, "dashboard.launch", "--no-browser", app=app, cwd=tmp_path)
    with serving([str(evenhand), "--no-browser"], cwd=tmp_path) as server:
        assert listening_addresses(server) == {"127.0.0.1"}
    assert run(environment.python, "-c", OPEN_PAGES, app, cwd=tmp_path).startswith(str(environment.libraries))

    sample = environment.libraries / "sample_data/berkeley_1973.csv"
    roles = ("--group", "sex", "--selected", "admitted", "--total", "applicants")
    run(evenhand, "audit", sample, *roles, "--report", "report.html", cwd=tmp_path)
    assert "Female" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.skipif(not shutil.which("git"), reason="git is not on PATH")
def test_from_a_git_url(clone, environment, tmp_path):
    expected = files(clone)
    git = (
        "git",
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.invalid",
        "-c",
        "commit.gpgsign=false",
    )
    for step in (["init"], ["add", "."], ["commit", "--no-verify", "-m", "Everything"]):
        run(*git, *step, cwd=clone)
    environment.install(f"git+{clone.as_uri()}")
    assert files(environment.libraries) == expected

    app = environment.libraries / "dashboard/app.py"
    assert_starts_privately(environment, "dashboard.launch", "--no-browser", app=app, cwd=tmp_path)
    with serving([str(environment.scripts / "evenhand"), "--no-browser"], cwd=tmp_path) as server:
        assert listening_addresses(server) == {"127.0.0.1"}


def test_from_a_clone_with_nothing_installed(clone, environment, tmp_path):
    app, arguments = clone / "dashboard/app.py", ("run", "dashboard/app.py", "--server.headless=true")
    assert_starts_privately(environment, "streamlit", *arguments, app=app, cwd=clone)
    command = [str(environment.python), "-m", "streamlit", *arguments]
    with serving(command, port_flag="--server.port", cwd=clone) as server:
        assert listening_addresses(server) == {"127.0.0.1"}
    assert run(environment.python, "-c", OPEN_PAGES, app, cwd=tmp_path).startswith(str(clone))
