import os
import stat
import sys

import pytest

from fairness_core import InputError
from fairness_core.base.saving import check_destination, write_file
from fairness_core.rescue import PRESETS, tiers
from fairness_core.rescue import command as rescue
from fairness_core.rescue.sea.scenario import load_scenario
from fairness_core.tables import Table

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="uses Linux's links, limits and /proc")

WRITERS = [
    ("audit", "--report", ".html"),
    ("audit", "--save-settings", ".json"),
    ("compare", "--report", ".xlsx"),
    ("history", "--predictions", ".csv"),
    ("rescue", "--report", ".html"),
    ("rescue", "--prism", ".prism"),
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def source(folder, monkeypatch):
    """An input that nothing may start to work on."""
    for module, work in [
        (Table, "__init__"),
        (tiers, "build"),
        (rescue, "to_prism"),
    ]:
        monkeypatch.setattr(module, work, lambda *_, **__: pytest.fail("the work was started"))
    (folder / "input").write_text(load_scenario(next(iter(PRESETS))).to_json())
    return folder / "input"


@pytest.mark.parametrize(("command", "flag", "suffix"), WRITERS)
@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda target, source: target.hardlink_to(source), "is an input"),
        (lambda target, source: target.symlink_to(source), "is an input"),
        (lambda target, _: target.mkdir(), "is a folder"),
        (lambda target, _: target.symlink_to("/proc/new"), "cannot be written"),
        (lambda target, _: target.symlink_to(target), "cannot be written"),
    ],
    ids=["hard link", "symbolic link", "folder", "unwritable", "loop"],
)
def test_a_bad_destination_is_refused_before_any_work(command, flag, suffix, make, said, source, evenhand):
    make(target := source.with_name(f"output{suffix}"), source)
    status, _, errors = evenhand(command, source, flag, target)
    assert (status, said in errors) == (2, True), errors


def test_rescue_checks_both_destinations_before_it_writes_either(source, evenhand):
    status, _, errors = evenhand("rescue", source, "--prism", "world.prism", "--report", "nowhere/r.html")
    assert (status, "no folder" in errors) == (2, True)


def test_an_input_named_from_the_home_folder_is_recognised(source, monkeypatch):
    monkeypatch.setenv("HOME", str(source.parent))
    with pytest.raises(InputError, match="is an input"):
        check_destination(source, [""], inputs=["~/input"])


def test_a_read_only_file_is_refused(source, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write to anything
    with pytest.raises(InputError, match="Permission denied"):
        check_destination(source, [""])


def test_a_check_leaves_nothing_behind(folder):
    check_destination("report.html", [".html"])
    assert not list(folder.iterdir())


def test_the_earlier_file_survives_a_disk_that_fills(folder):
    import resource

    (report := folder / "report.html").write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(InputError, match="cannot be written"):
            write_file(report, bytes(2000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert report.read_text() == "earlier"
    assert list(folder.iterdir()) == [report]


def test_a_replaced_file_keeps_its_link_and_its_permissions_but_not_its_date(folder):
    (real := folder / "real.html").write_text("earlier")
    real.chmod(0o640)
    os.utime(real, (0, 0))
    (link := folder / "latest.html").symlink_to(real.name)
    write_file(link, b"later")
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("later", 0o640)
    assert real.stat().st_mtime > 0


def test_a_new_file_has_the_usual_permissions(folder):
    (folder / "usual").touch()
    write_file("new", b"")
    assert (folder / "new").stat().st_mode == (folder / "usual").stat().st_mode


def test_a_pipe_is_written_to_and_not_replaced():
    os.mkfifo("pipe.csv")
    reader = os.open("pipe.csv", os.O_RDONLY | os.O_NONBLOCK)
    check_destination("pipe.csv", [".csv"])
    write_file("pipe.csv", b"rows")
    assert os.read(reader, 10) == b"rows"
    os.close(reader)
