"""Small files with a column for every role, cut from the synthetic samples with no randomness."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd

from sample_data import path

STORED = Path(__file__).with_name("stored")


def write_inputs(folder):
    # Copies, since opening a class log can write to it.
    shutil.copytree(STORED, folder, dirs_exist_ok=True)
    people, events, log = _people(), _events(), _log()
    for name, frame in {"people": people, "events": events, "log": log}.items():
        frame.to_csv(folder / f"{name}.csv", index=False)
        _write_layouts(frame, folder, name)
    people.tail(500).to_csv(folder / "later.csv", index=False)
    homes = pd.DataFrame({"id": people.id, "home": _cycle(people, ["own", "rent", "rent"])})
    homes.head(-20).to_csv(folder / "homes.csv", index=False)
    _wide(events).to_csv(folder / "wide.csv", index=False)
    (folder / "roles.json").write_text('{"format": 1, "roles": {"keep": {"district": ["North", "East"]}}}')
    (folder / "impossible.json").write_text(
        '{"rulings": [{"verdict": "must", "event": "save_everyone", "probability": 1}]}'
    )


def _cycle(frame, values):
    return np.resize(values, len(frame))


def _people():
    people = pd.read_csv(path("lending_synthetic.csv"), nrows=1200)
    people.loc[::31, "sex"] = "Decline to state"
    people.loc[::37, "sex"] = "Prefer not to say"
    return people.assign(
        id=[f"p{row}" for row in people.index],
        client=[f"c{row // 2}" for row in people.index],
        approved=(people.established_score >= 0.5).astype(int),
        approved_later=(people.revised_score >= 0.5).astype(int),
        ending=np.where(people.repaid, _cycle(people, ["early", "on time"]), "default"),
        band=np.where(people.established_score >= 0.6, "upper", "lower"),
        job=_cycle(people, ["clerk", "driver", "driver", "clerk", "clerk"]),
        fold=_cycle(people, [1, 2, 3]),
        copies=_cycle(people, [1, 2, 3, 1]),
        offers=(people.established_score * 5).astype(int),
        applications=5,
        survey=_cycle(people, [0.5, 1.25, 2.0]),
    )


def _events():
    events = pd.read_csv(path("histories_synthetic.csv"), nrows=700)
    events.loc[events.person % 11 == 0, "group"] = "Decline to state"
    events.loc[events.person % 13 == 0, "group"] = "Prefer not to say"
    visit = events.groupby("person").cumcount()
    return events.assign(
        # Day-first and month-first put these in different orders.
        seen=[f"{n % 12 + 1:02}/{12 - n % 12:02}/{2000 + n // 12}" for n in visit],
        ending=np.where(events.convicted, _cycle(events, ["fine", "prison"]), "acquitted"),
        court=_cycle(events, [1, 2, 3, 4, 5]),
        office=_cycle(events, [7, 8, 9]),
        risk=events.age / 8,
    )


def _wide(events):
    first = events.assign(cycle=events.groupby("person").cumcount() + 1).query("cycle <= 4")
    wide = first.pivot(index=["person", "group"], columns="cycle", values=["arrested", "convicted", "age"])
    return wide.set_axis([f"{name}_{cycle}" for name, cycle in wide.columns], axis="columns").reset_index()


def _log():
    log = pd.read_csv(path("tutoring_synthetic.csv"))
    return log.assign(
        share=log.score / 10,
        club=_cycle(log, ["chess", "Chess", "choir", "Decline to state", "choir"]),
        school=_cycle(log, ["hill", "lake", "park", "vale"]),
        uneven=_cycle(log, [0.3, 0.35, 0.32, 0.36, 0.34]),
    )


def _write_layouts(frame, folder, name):
    """A workbook of two sheets, and text that shows in the result how it was decoded."""
    with pd.ExcelWriter(folder / f"{name}.xlsx") as workbook:
        frame.head(400).to_excel(workbook, sheet_name="First", index=False)
        frame.tail(300).to_excel(workbook, sheet_name="Second", index=False)
    accented = frame.replace({"Female": "Fémale", "women": "wömen", "B": "Bé"})
    text = "An export\n" + accented.to_csv(index=False, sep=";", decimal=",", lineterminator="\n")
    (folder / f"{name}.txt").write_bytes(text.encode("cp1252"))
