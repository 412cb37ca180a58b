import numpy as np
import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.history import records as reading
from fairness_core.history.guessing import first_design, guess_events, looks_wide
from fairness_core.history.options import Design
from fairness_core.history.records import read_records
from fairness_core.history.wide import families
from fairness_core.tables import Upload, open_table
from sample_data import histories, path


def records(source, roles, **changes):
    return read_records(open_table(source), Design().replaced(roles | changes))


def assert_same(one, other):
    for part in ("own", "events", "outcome", "person"):
        np.testing.assert_array_equal(getattr(one, part), getattr(other, part))
    np.testing.assert_array_equal(one.timeline.time, other.timeline.time)
    np.testing.assert_array_equal(one.groups[0].codes, other.groups[0].codes)


def widened(frame, name="{}_{}"):
    cycles = frame.assign(cycle=frame.groupby("id").cumcount() + 1)
    wide = cycles.pivot(index=["id", "g"], columns="cycle", values=["t", "x", "kind", "y"])
    wide.columns = [name.format(*column) for column in wide.columns]
    return Upload("wide.csv", wide.reset_index().to_csv(index=False).encode())


def test_the_order_of_rows_changes_nothing_even_among_ties(events, roles):
    frame = events().assign(t=lambda f: f.t // 2)
    found = records(frame, roles)
    assert_same(found, records(frame.sample(frac=1, random_state=0), roles))
    assert any("have the same time as another event" in note for note in found.warnings)


def test_dates_are_ordered_as_dates_and_not_as_text(events, roles):
    frame = events().assign(t=lambda f: pd.Timestamp("2019-12-20") + pd.to_timedelta(f.t * 20, "D"))
    assert_same(records(frame, roles), records(frame.assign(t=frame.t.dt.strftime("%d/%m/%Y")), roles))


@pytest.mark.parametrize(("name", "stem"), [("{}_{}", "{}"), ("{}{}", "{}"), ("J{1:03}{0}", "J#{}")])
def test_the_wide_layout_gives_the_records_of_the_long(events, roles, name, stem):
    frame = events().sample(frac=0.7, random_state=0).sort_values(["id", "t"])
    named = {
        "time": stem.format("t"),
        "label": stem.format("y"),
        "feature": [*map(stem.format, ["x", "kind"])],
    }
    assert_same(
        records(frame, roles, outcome="next"), records(widened(frame, name), roles, outcome="next", **named)
    )


def test_wide_rows_need_no_person_or_time_and_cycle_10_follows_9(events, roles):
    frame = events(length=12)
    found = records(widened(frame), roles, person=None, time=None, feature=None)
    assert found.design.feature == ("t", "x", "kind")
    assert found.own[:12, 0].tolist() == list(range(12))
    assert (found.people, found.longest) == (60, 11)


def test_the_cycle_is_told_from_other_numbers_in_a_name():
    columns = ["id", *(f"A{c:03}{part}" for c in (1, 2, 3) for part in ("YR", "OF1", "OF2")), "age18"]
    assert {name: len(cycles) for name, cycles in families(columns).items()} == {
        "A#YR": 3,
        "A#OF1": 3,
        "A#OF2": 3,
    }


def test_numbered_features_do_not_make_a_table_of_events_wide(events, roles):
    frame = events().assign(y1=1, y2=2, t_1=3, t_2=4)
    assert_same(records(frame, roles), records(events(), roles))


def test_every_row_is_accounted_for_and_unlabelled_events_stay_as_history(events, roles):
    frame = events().astype({"id": str, "t": str, "y": str})
    frame.loc[0, "id"], frame.loc[7, "t"], frame.loc[13, "t"], frame.loc[20, "y"] = "", "", "soon", ""
    found = records(frame, roles, outcome="next")
    assert found.rows.left_out == {
        "no value in 'id'": 1,
        "no value in 't'": 1,
        "something other than a time in 't'": 1,
        "a person's last event, whose future is unknown": 60,
        "no value in 'y' at the next event (still used as history)": 1,
    }
    assert (found.rows.read, found.rows.used, len(found), len(found.own)) == (360, 296, 296, 357)


def test_a_row_of_units_and_other_spellings_of_an_id_change_nothing(events, roles):
    frame = events().astype(str)
    frame.loc[[6, 7, 8], "id"] = ["1.0", " 1", "１"]
    units = pd.DataFrame([{"id": "no.", "t": "(days)", "g": "", "x": "kg", "kind": "colour", "y": ""}])
    assert_same(records(pd.concat([units, frame]), roles), records(events(), roles))


def test_last_events_can_count_as_negative(events, roles):
    frame = events()
    found = records(frame, roles, outcome="next", last="negative")
    assert (
        found.outcome.tolist()
        == frame.groupby("id")
        .y.shift(-1, fill_value=0)
        .sort_index(key=lambda rows: frame.id.astype(str)[rows], kind="stable")
        .tolist()
    )
    assert any("60 last events" in note for note in found.warnings)
    returns = records(frame, roles, label=None, outcome="next", last="negative")
    assert returns.outcome.tolist() == [1, 1, 1, 1, 1, 0] * 60


def test_categories_gaps_and_codes_become_columns(events, roles):
    frame = events().assign(code=lambda f: f.t % 3 + 10, band=lambda f: np.where(f.x > 0, "18-24", "25-34"))
    frame.loc[0, ["x", "kind"]] = np.nan
    found = records(frame, roles, feature=["x", "kind", "band"], category="code")
    assert found.own.shape[1] == (1 + 1) + (3 + 1) + 2 + 3
    np.testing.assert_array_equal(found.own[0, :6], [np.nan, 1, 0, 0, 0, 1])


def test_the_group_does_not_reach_the_features(events, roles):
    frame = events().assign(race_code=lambda f: (f.g == "a") + 1, release="2020-01-01")
    found = records(frame, roles, feature=None)
    assert found.design.feature == ("x", "kind")
    assert sum("not used as a feature" in note for note in found.warnings) == 2
    np.testing.assert_array_equal(found.own, records(frame.assign(g=frame.g[::-1].to_numpy()), roles).own)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"feature": ["x", "G"]}, "is a group column"),
        ({"feature": "is_a"}, "under another name"),
        ({"feature": "y"}, "lies in the future"),
        ({"category": "y"}, "lies in the future"),
        ({"feature": "id"}, "identifier"),
        ({"feature": "release"}, "holds dates"),
        ({"feature": "nothing"}, "is blank"),
        ({"feature": "note"}, "limit is 100"),
        ({"feature": "huge"}, "over 10"),
        ({"time": "id"}, "two roles"),
        ({"time": None}, "time="),
        ({"time": "kind", "feature": "x"}, "does not hold dates"),
        ({"label": None}, "No label"),
        ({"label": "kind", "feature": "x"}, "which is positive"),
        ({"label": "one"}, "nothing to predict"),
        ({"person": "one"}, "too few people"),
        ({"person": "note", "outcome": "next"}, "360 for a person's last event"),
        ({"wide": True}, "numbered by cycle"),
    ],
)
def test_bad_designs_are_refused_with_the_cause(events, roles, changes, message):
    frame = events().assign(is_a=lambda f: f.g == "a", release="2020-01-01", nothing="", one=1, huge=1e40)
    with pytest.raises(InputError, match=message):
        records(frame.assign(note=[f"note {row}" for row in frame.index]), roles, **changes)


def test_too_many_cells_are_refused(events, roles, monkeypatch):
    monkeypatch.setattr(reading, "MAX_CELLS", 1000)
    with pytest.raises(InputError, match="4 columns"):
        records(events(), roles)


def test_guesses(events):
    table = open_table(path(histories.FILE))
    assert not looks_wide(table)
    assert first_design(table, guess_events(table, {}).sure) == Design().replaced(
        histories.ROLES | {"outcome": "next", "last": "drop"}
    )
    wide = open_table(widened(events()))
    assert looks_wide(wide)
    guess = first_design(wide, guess_events(wide, {}).sure)
    assert (guess.person, guess.label, guess.outcome) == ("id", "y", "column")


def test_the_sample_is_what_its_generator_makes():
    pd.testing.assert_frame_equal(pd.read_csv(path(histories.FILE)), histories.arrests(), check_dtype=False)
