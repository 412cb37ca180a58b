"""What commit c1982c3 released: names, arguments, flags, JSON fields, stored files and samples.

Every expected value in this folder was recorded from that commit, and is never regenerated. Additions pass.
A failure means that someone's script or file has stopped working: mend the product, not the record.

The tests reach the product only by its released names and its command, so they hold wherever the code moves.
They hold no wording, no SQL text, and no interval or verdict on weighted or repeated rows.
"""

import pytest

from tests.release.inputs import write_inputs


@pytest.fixture(scope="session")
def inputs_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    write_inputs(folder)
    return folder


@pytest.fixture(autouse=True)
def among_the_inputs(inputs_folder, monkeypatch):
    monkeypatch.chdir(inputs_folder)


@pytest.fixture
def command(evenhand, capsys):
    """The exit status, output and errors, whether the command returns or exits."""

    def run(*arguments):
        try:
            return evenhand(*arguments)
        except SystemExit as stop:
            return stop.code, *capsys.readouterr()

    return run
