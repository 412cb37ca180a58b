import pytest

from fairness_core.base.errors import InputError
from fairness_core.base.stored import MAX_BYTES, Part, Stored


class Boat(Part):
    speed: float = 1.0


class Fleet(Stored):
    name: str = ""
    boats: tuple[Boat, ...] = ()


FLEET = Fleet(name="Île", boats=(Boat(speed=2),))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_saved_file_loads_again(encoding, tmp_path):
    path = tmp_path / "fleet.json"
    path.write_text(FLEET.to_json(), encoding=encoding)
    for source in (path, str(path), path.read_bytes(), FLEET.model_dump(), FLEET):
        assert Fleet.load(source, "fleet") == FLEET
    assert '"format": 1' in FLEET.to_json()


FAULTS = {
    "'format' is '2'.*upgrade": b'{"format": 2}',
    "nmae: there is no such field": b'{"nmae": "x"}',
    "boats.0.speed": b'{"boats": [{"speed": "fast"}]}',
    "finite": b'{"boats": [{"speed": NaN}]}',
    "'name' twice": b'{"name": "a", "name": "b"}',
    "not a JSON object": b"[]",
    "not JSON.*line 2": b'{\n"name"}',
    "nested too deeply": b"[" * 200_000,
    "over 5 MB": b" " * (MAX_BYTES + 1),
    "cannot be read": "no such fleet.json",
    "too long": b'{"name": ' + b"9" * 5000 + b"}",
    "is a list": [],
}


@pytest.mark.parametrize("message", FAULTS)
def test_a_bad_file_names_its_fault(message):
    with pytest.raises(InputError, match=f"fleet.*{message}"):
        Fleet.load(FAULTS[message], "fleet")


def test_a_changed_copy_is_checked():
    assert Boat().replaced({"speed": 3, "colour": "red"}) == Boat(speed=3)
    with pytest.raises(InputError, match="speed"):
        Boat().replaced({"speed": "fast"})
