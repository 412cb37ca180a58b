import json
from pathlib import Path

import pytest

from dashboard import launch

ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="session")
def outside_data():
    """The path of a file of other people's rows, which the project may not hold."""

    def find(name):
        path = ROOT.parent / "shared" / "data" / name
        if not path.exists():
            pytest.skip(f"{name} is not part of the project and was not found beside it")
        return path

    return find


@pytest.fixture
def evenhand(capsys):
    """Runs the command in this process: its exit status, standard output and standard error."""

    def run(*arguments):
        status = launch.main([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def evenhand_json(evenhand):
    def run(*arguments):
        status, output, errors = evenhand(*arguments, "--json")
        assert status == 0, errors
        return json.loads(output, parse_constant=pytest.fail)

    return run
