import datetime

import numpy as np
import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.tables import Column, open_table
from fairness_core.tables.values.dates import DateOrderNeeded, holds_dates, times

EPOCH = datetime.datetime(1970, 1, 1)


def read(*texts, order=None):
    return times(Column.from_texts("when", texts), order=order)


def days(*moments):
    return pytest.approx(
        [(pd.Timestamp(moment) - EPOCH).total_seconds() / 86_400 for moment in moments], abs=1e-8
    )


@pytest.mark.parametrize(
    "spelling",
    [
        *("%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%Y%m%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d. %m. %Y"),
        *("%d/%m/%y", "%m-%d-%y", "%d %B %Y", "%d-%b-%y", "%d%b%Y", "%B %d, %Y", "%b. %d %Y", "%Y-%b-%d"),
        *("%A, %d %B %Y", "%Y年%m月%d日", " %Y-%m-%d ", "%Y-%m-%d %H:%M", "%Y-%m-%dT%H:%M:%S.%fZ"),
        *("%m/%d/%Y %I:%M:%S %p", "%d%b%Y:%H:%M:%S", "%Y%m%dT%H%M%S", "%B %d, %Y at %I:%M%p"),
        *("%d%m%Y", "%m%d%Y"),
    ],
)
def test_dates_read_as_strptime_reads_them(spelling):
    seconds = np.random.default_rng(0).integers(55 * 365 * 86_400, size=300).tolist()
    texts = [(EPOCH + datetime.timedelta(seconds=second)).strftime(spelling) for second in seconds]
    found = read(*texts)
    assert found.dated
    assert found.values.tolist() == days(*(datetime.datetime.strptime(text, spelling) for text in texts))


@pytest.mark.parametrize(
    ("text", "moment"),
    [
        ("3rd of April 2020", "2020-04-03"),
        ("Sept 21st, 2020", "2020-09-21"),
        ("2020-4-3", "2020-04-03"),
        ("2020-04", "2020-04-01"),
        ("04/2020", "2020-04-01"),
        ("April 2020", "2020-04-01"),
        ("2020Q2", "2020-04-01"),
        ("2020-04-03T01:00:00+02:00", "2020-04-02 23:00"),
        ("2020-04-03 01:00 -0530", "2020-04-03 06:30"),
        ("1899-12-31", "1899-12-31"),
    ],
)
def test_other_spellings(text, moment):
    assert read(text).values.tolist() == days(moment)


def test_day_and_month_that_could_be_swapped_are_asked_about():
    with pytest.raises(DateOrderNeeded, match=r"03/04/2020.*dates=.day-first"):
        read("03/04/2020", "05/05/2020", "2020-01-13")
    assert read("03/04/2020", order="day-first").values.tolist() == days("2020-04-03")
    assert read("03/04/2020", order="month-first").values.tolist() == days("2020-03-04")
    assert read("03/04/20", order="year-first").values.tolist() == days("2003-04-20")


def test_one_telling_date_settles_the_column_and_that_is_said():
    found = read("03/04/2020", "04/13/2020")
    assert found.values.tolist() == days("2020-03-04", "2020-04-13")
    assert "month first" in found.notes[0]
    assert read("05/05/2020").values.tolist() == days("2020-05-05")
    assert read("94/04/03", "01/02/03").values.tolist() == days("1994-04-03", "2001-02-03")


def test_contradictions_are_refused():
    with pytest.raises(InputError, match="mixes"):
        read("13/04/2020", "04/13/2020")
    with pytest.raises(InputError, match=r"13/04/2020.*cannot be month first"):
        read("13/04/2020", "03/04/2020", order="month-first")


def test_two_digit_years_keep_their_order_across_any_century():
    found = read("25/12/55", "25/12/75", "25/12/99", "25/12/03")
    assert found.values.tolist() == days("1955-12-25", "1975-12-25", "1999-12-25", "2003-12-25")
    assert "1955 to 2003" in found.notes[-1]
    assert read("1930-01-01", "25 Dec 31").values.tolist() == days("1930-01-01", "1931-12-25")


def test_blank_and_impossible_dates_are_told_apart():
    found = read("2020-02-29", "2020-03-01", "2020-03-02", "", "N/A", "2021-02-29", "soon")
    assert np.isnan(found.values).tolist() == [False] * 3 + [True] * 4
    assert found.blank.tolist() == [False] * 3 + [True] * 2 + [False] * 2
    assert "not a date in 2 rows" in found.notes[0]


def test_numbers_are_times_too():
    found = read("70", "1988", "1988.5", "43831", "-3", "20000000")
    assert not found.dated
    assert found.values.tolist() == [70, 1988, 1988.5, 43831, -3, 20_000_000]
    assert not holds_dates(Column.from_texts("price", ["1,200.50", "12.5", "3"]))
    with pytest.raises(InputError, match="does not hold dates"):
        read("spring", "autumn")


def test_typed_columns():
    stamps = pd.to_datetime(["2020-04-03 10:30", "2020-04-04 00:00"])
    frame = pd.DataFrame({"naive": stamps, "zoned": stamps.tz_localize("UTC").tz_convert("Asia/Tokyo")})
    rows = open_table(frame.assign(date=stamps.date)).read(["naive", "zoned", "date"])
    assert times(rows["naive"]).values.tolist() == times(rows["zoned"]).values.tolist() == days(*stamps)
    assert times(rows["date"]).values.tolist() == days("2020-04-03", "2020-04-04")
