import argparse
import json
import math
from dataclasses import dataclass, field

import numpy as np
import pytest

from dashboard import launch
from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed
from fairness_core.result import Result


@pytest.mark.parametrize(
    "value", [-0.1, 1.1, math.nan, math.inf, None, "much", [0.5], pytest.param(10**400, id="vast")]
)
def test_a_bad_number_names_the_argument_and_its_range(value):
    with pytest.raises(InputError, match=r"^alpha is .*at least 0 and at most 1"):
        checks.number("alpha", value, 0, 1)


def test_the_ends_of_a_range_are_in_it_unless_it_is_strict():
    assert [checks.number("alpha", value, 0, 1) for value in (0, "0.5", np.float32(1))] == [0, 0.5, 1]
    with pytest.raises(InputError, match="above 0 and below 1"):
        checks.number("alpha", 1, 0, 1, strict=True)


def test_whole_numbers():
    assert [checks.whole("seed", value) for value in (3.0, "4", 2**63 + 1)] == [3, 4, 2**63 + 1]
    with pytest.raises(InputError, match="whole number"):
        checks.whole("seed", 2.5)


@pytest.mark.parametrize("value", ["c", None, ["a"]])
def test_a_bad_choice_lists_the_good_ones(value):
    with pytest.raises(InputError, match="Choose one of 'a', 'b'"):
        checks.choice("bound", value, {"a": 1, "b": 2})


def test_repeatable_options():
    assert [checks.as_list(value) for value in (None, "ab", 0, ("a", "b"))] == [[], ["ab"], [0], ["a", "b"]]
    assert checks.as_pairs("keep", ["age=>=65", "age=", "g=a"]) == {"age": [">=65", ""], "g": ["a"]}
    assert checks.as_dict("share", {1: 0.5}) == {"1": 0.5}
    with pytest.raises(InputError, match="KEY=VALUE"):
        checks.as_pairs("keep", "age")
    with pytest.raises(InputError, match="2 values for 'fpr'"):
        checks.as_dict("require", ["fpr=80", "fpr=90"])


def test_long_lists_and_values_are_cut_short():
    assert listed(range(1003), most=2) == "'0', '1' and 1,001 more"
    assert len(listed(["x" * 999])) == 62


def test_a_result_is_strict_json():
    @dataclass(frozen=True)
    class Part:
        rates: np.ndarray
        bulk: object = field(repr=False)

    @dataclass(frozen=True)
    class Whole(Result):
        parts: tuple
        by_key: dict

    result = Whole((Part(np.array([0.5, np.nan]), object()),), {1: np.int8(2), "x": np.inf, "y": np.True_})
    expected = {"format": 1, "parts": [{"rates": [0.5, None]}], "by_key": {"1": 2, "x": None, "y": True}}
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False)) == expected


@pytest.mark.parametrize(
    ("host", "shared"), [("127.0.0.1", False), ("localhost", False), ("::1", False), ("0.0.0.0", True)]
)
def test_other_host_names_are_allowed_only_when_the_user_shares_the_dashboard(host, shared):
    flags = launch.streamlit_flags(argparse.Namespace(host=host, port=None, no_browser=False))
    assert flags == [f"--server.address={host}", *["--server.allowedHosts=*"] * shared]


def test_the_dashboard_is_always_given_an_address(monkeypatch):
    started = []
    monkeypatch.setattr("streamlit.web.cli.main", lambda arguments, **_: started.append(arguments))
    monkeypatch.setattr("dashboard.tutor.room.set_up", lambda *_: None)
    launch.main(["--port", "8600", "--no-browser"])
    flags = ["--server.address=127.0.0.1", "--server.port=8600", "--server.headless=true"]
    assert started == [["run", str(launch.APP), *flags]]


def test_bad_input_is_a_few_plain_lines_and_status_2(evenhand, tmp_path):
    status, output, errors = evenhand("audit", tmp_path / "a\x1b[2J.csv", "--group", "g", "--prediction", "p")
    assert (status, output, len(errors.splitlines())) == (2, "", 2)
    assert "cannot be read" in errors
    assert "\x1b" not in errors
