"""The JSON fields in fields.txt, recorded from c1982c3 and never regenerated, and the results' attributes."""

import re
from collections.abc import Mapping
from pathlib import Path

import pytest

from tests.release.calls import FUNCTIONS, call, changes_to

TYPES = {"number": (int, float), "text": (str,), "bool": (bool,), "list": (list,), "object": (dict,)}
RECORD = re.sub(r"#.*", "", Path(__file__).with_name("fields.txt").read_text(encoding="utf-8"))
SHAPES = {
    name: dict(field.split(":") for field in fields.split())
    for name, fields in re.findall(r"^(\w+) *=(.*(?:\n .*)*)", RECORD, re.MULTILINE)
}
ONLY_IN_JSON = {"format", "states", "if_it_knew", "scenario"}
# No call here has a value for these.
EMPTY = {"Requirement.missing"}


def check(value, kind, where):
    """Asserts that `value` is of `kind`, and gives each `Shape.field` under it that holds something."""
    if value is None:
        return
    if kind in SHAPES:
        assert isinstance(value, dict), f"{where} was an object"
        for field, inner in SHAPES[kind].items():
            assert field in value, f"{where}.{field} is gone"
            yield from check(value[field], inner, f"{where}.{field}")
            if value[field] not in (None, [], {}):
                yield f"{kind}.{field}"
    elif kind[0] in "[{":
        assert isinstance(value, list if kind[0] == "[" else dict), f"{where} was {kind}"
        for key, item in enumerate(value) if kind[0] == "[" else value.items():
            yield from check(item, kind[1:-1], f"{where}[{key!r}]")
    else:
        assert any(type(value) in TYPES[one] for one in kind.split("|")), f"{where} was {kind}: {value!r}"


def check_attributes(result, kind):
    """What is a field in JSON is an attribute in Python, as in `result.audits[0].parity["tpr"].verdict`."""
    if result is None or kind == "Experiment":  # a dict in Python too
        return
    if kind in SHAPES:
        for field in SHAPES[kind].keys() - ONLY_IN_JSON:
            check_attributes(getattr(result, field), SHAPES[kind][field])
    elif kind[0] == "[":
        for place in range(len(result)):
            check_attributes(result[place], kind[1:-1])
    elif kind[0] == "{":
        assert isinstance(result, Mapping)
        for item in result.values():
            check_attributes(item, kind[1:-1])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_field_is_there_with_its_type_and_as_an_attribute(name):
    for change in changes_to(name):
        result = call(name, change)
        assert f"{name}.format" in set(check(result.to_dict(), name, name))
        check_attributes(result, name)


def test_every_field_holds_a_value_in_some_call():
    """A field that has become null or empty everywhere is as good as gone."""
    filled = {
        field
        for name in FUNCTIONS
        for change in changes_to(name)
        for field in check(call(name, change).to_dict(), name, name)
    }
    recorded = {f"{shape}.{field}" for shape, fields in SHAPES.items() for field in fields}
    assert recorded - filled - EMPTY == set()
