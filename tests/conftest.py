import base64
import gc
import json
from copy import deepcopy
from pathlib import Path

import numpy as np
import plotly.graph_objects as go
import plotly.io as pio
import pytest

from dashboard import launch
from fairness_core.render.blocks import Chart

ROOT = Path(__file__).parent.parent
_VALIDATED = set()


def pytest_collection_finish():
    """The collector would look through every library and every test again on each of its passes."""
    gc.freeze()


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


@pytest.fixture(autouse=True)
def validated_figures(monkeypatch):
    """The product skips plotly's validation, so each figure that a test builds must not have needed it."""

    def drawn(chart):
        figure = chart.draw()
        if hash(written := pio.to_json(figure, validate=False)) not in _VALIDATED:
            validated = go.Figure(deepcopy(figure)).to_json()
            assert _comparable(json.loads(written)) == _comparable(json.loads(validated))
            _VALIDATED.add(hash(written))
        return figure

    monkeypatch.setattr(Chart.drawn, "func", drawn)


def _comparable(value):
    """Without the empty options, which validation drops, and with the arrays that it packs as lists again."""
    if isinstance(value, dict) and "bdata" in value:
        array = np.frombuffer(base64.b64decode(value["bdata"]), value["dtype"])
        shape = [int(size) for size in value.get("shape", "-1").split(",")]
        return np.where(np.isfinite(array), array, None).reshape(shape).tolist()
    if isinstance(value, dict):
        return {key: item for key in value if (item := _comparable(value[key])) not in (None, {}, [])}
    return list(map(_comparable, value)) if isinstance(value, list) else value
