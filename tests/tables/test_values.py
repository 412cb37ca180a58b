import math
import pickle

import numpy as np
import pandas as pd
import pytest

from fairness_core.base.errors import InputError
from fairness_core.tables import Ledger, PositiveNeeded, bands, binary, categories, numbers, open_table
from tests.tables.reading import column, read


@pytest.mark.parametrize(
    ("texts", "positive", "codes"),
    [
        ("yes no yes yes", (), [1, 0, 1, 1]),
        ("1 -1 1 1", (), [1, 0, 1, 1]),
        ("TRUE False true TRUE", (), [1, 0, 1, 1]),
        ("1.0 0.0 1,00 +1", (), [1, 0, 1, 1]),
        ("Y no 1 F WAHR", (), [1, 0, 1, 0, 1]),
        ("0 0", (), [0, 0]),
        ("yes yes", (), [1, 1]),
        ("1 NA 0 null #N/A ?", (), [1, -1, 0, -1, -1, -1]),
        ("0 0 0 1", "0", [1, 1, 1, 0]),
        ("0.0 1.0", [0], [1, 0]),
        ("1 1", ["0"], [0, 0]),
        ("no N 0 yes", ["No"], [1, 1, 1, 0]),
        ("Advance Reject advance", ["Hired", "ADVANCE"], [1, 0, 1]),
        ("1 0", ["Advance"], [1, 0]),
        ("1 2 2", [2], [0, 1, 1]),
        ("0.9 0.2", ["0.90"], [1, 0]),
        ("Low Medium High NA", ["High", "Medium"], [0, 1, 1, -1]),
        ("Approved Declined Refused Unknown", ["Approved"], [1, 0, 0, -1]),
        ("Offer None", ["Offer"], [1, 0]),
        ("Offer Reject None", ["Offer"], [1, 0, -1]),
        ("NA EU", ["NA"], [1, 0]),
    ],
)
def test_classes(texts, positive, codes):
    assert binary(column(*texts.split()), positive=positive).codes.tolist() == codes


@pytest.mark.parametrize("texts", ["Advance Reject", "1 2", "0.2 0.9", "-1 0 1", "2", "maybe no yes"])
@pytest.mark.parametrize("positive", [(), ["Hired"]])
def test_classes_that_do_not_speak_for_themselves_are_asked_about(texts, positive):
    with pytest.raises(PositiveNeeded, match="positive=") as caught:
        binary(column(*texts.split(), ""), positive=positive)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.column, error.values) == ("x", tuple(texts.split()))


def test_another_columns_negatives_settle_a_column_with_no_positive():
    assert binary(column("Reject"), positive="Advance", negative=["Reject"]).codes.tolist() == [0]
    assert binary(column("0", "1"), positive="2", negative=["0", "1"]).codes.tolist() == [0, 0]
    assert binary(column("0", "1"), positive="2", negative=["1"]).codes.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("texts", "positive", "note"),
    [
        ("1 0 NA NA", (), "'NA' is read as missing (2 rows)"),
        ("yes no", "0", "there is no '0', so 'yes' is taken as positive"),
        ("a b c", "a", "'a' is positive, and all the other values are negative: 'b', 'c'"),
        ("1 2", ["1", "2"], "every value is named as positive"),
    ],
)
def test_doubtful_classes_get_a_note(texts, positive, note):
    (found,) = binary(column(*texts.split()), positive=positive).notes
    assert note in found


def test_plain_classes_get_no_note():
    found = binary(column("Yes", "no", "", "yes"), positive=["Advance"])
    assert (found.positive, found.negative, found.notes) == (("Yes",), ("no",), ())


def test_scores_are_not_classes():
    rows = open_table(pd.DataFrame({"p": np.linspace(0, 1, 9000)})).read(["p"])
    with pytest.raises(InputError, match="score with a threshold"):
        binary(rows["p"], positive=[1])


@pytest.mark.parametrize(
    ("texts", "names", "codes", "unknown", "note"),
    [
        (["a", "a", "b", "b", ""], ("a", "b"), [0, 0, 1, 1, -1], {"": 1}, ""),
        (["1", "1", "2", "2"], ("1", "2"), [0, 0, 1, 1], {}, ""),
        (["01", "1"], ("01", "1"), [0, 1], {}, "separate groups"),
        (["F", "F"], ("F",), [0, 0], {}, ""),
        (["NA", "None", "EU", " "], ("EU", "NA", "None"), [1, 2, 0, -1], {"": 1}, "'NA', 'None' may mean"),
        (["a", "Decline to state"], ("a",), [0, -1], {"Decline to state": 1}, ""),
        (["a", "I don’t wish to answer"], ("a",), [0, -1], {"I don’t wish to answer": 1}, ""),
        (["female", " FEMALE ", "Female"], ("Female",), [0, 0, 0], {}, "counted as one group"),
        (["Ma\u0304ori", "Māori\u200b"], ("Māori",), [0, 0], {}, "counted as one group"),
        (["Male", "Male.", "Ｍａｌｅ"], ("Male",), [0, 0, 0], {}, "counted as one group"),
        (["Non binary", "Non-binary"], ("Non binary", "Non-binary"), [0, 1], {}, "separate groups"),
        (["10", "9", "b10", "B9"], ("9", "10", "B9", "b10"), [1, 0, 3, 2], {}, ""),
        ([">=65", "25-64", "<25"], ("<25", "25-64", ">=65"), [2, 1, 0], {}, ""),
        (["<b>x</b>", "$50k-$75k"], ("<b>x</b>", "$50k-$75k"), [0, 1], {}, ""),
    ],
)
def test_groups(texts, names, codes, unknown, note):
    found = categories(column(*texts))
    assert (found.names, found.codes.tolist(), found.unknown) == (names, codes, unknown)
    assert note in " ".join(found.notes)
    assert bool(note) == bool(found.notes)


def test_the_user_has_the_last_word_on_groups():
    texts = column("0", "1", "-9.0", "Decline to state", "NA", "2")
    found = categories(texts, unknown=-9, known=["decline to state", "NA"], rename={0: "Men", "2": "Men"})
    assert [[*found.names, None][code] for code in found.codes] == [
        *("Men", "1", None, "Decline to state", "NA", "Men")
    ]
    assert (found.unknown, found.notes) == ({"-9.0": 1}, ())


def test_finding_a_group():
    found = categories(column("01", "1", "2.0", "Female", "Unknown"))
    assert [found.names[found.find(value)] for value in ("01", 1, 2, " female")] == [
        "01",
        "1",
        "2.0",
        "Female",
    ]
    with pytest.raises(InputError, match=r"'Male' is not a value.*'Female'"):
        found.find("Male")
    with pytest.raises(InputError, match="counts as unknown"):
        found.find("unknown")


@pytest.mark.parametrize("size", [501, 50_000])
@pytest.mark.parametrize(("make", "cure"), [("P{}".format, "identifier"), (int, "bands"), (float, "bands")])
def test_an_identifier_is_not_a_group(size, make, cure):
    rows = open_table(pd.DataFrame({"id": list(map(make, range(size)))})).read(["id"])
    with pytest.raises(InputError, match=f"'id'.*limit is 500.*{cure}"):
        categories(rows["id"])


def test_taking_rows_drops_the_values_that_no_longer_occur():
    taken = column("Reject", "1", "0", "1").take(np.array([3, 2]))
    assert (taken.texts(), binary(taken).codes.tolist()) == (["1", "0"], [1, 0])


@pytest.mark.parametrize(
    ("texts", "values"),
    [
        (["1", " 0.6 ", "-.5", "+2.", "1E3"], [1, 0.6, -0.5, 2, 1000]),
        (["0,125", "1,234"], [0.125, 1.234]),
        (["1,234", "1,234,567", "12,34,567"], [1234, 1234567, 1234567]),
        (["1.234", "5,5", "1.234.567,8"], [1234, 5.5, 1234567.8]),
        (["1.234", "12"], [1.234, 12]),
        (["1\u00a0234\u00a0567\u00a0890", "1'234", "−3"], [1234567890, 1234, -3]),
        (["$1,200.50", "-$3", "($4)", "$ -5"], [1200.5, -3, -4, -5]),
        (["12,50 €", "7-"], [12.5, -7]),
        (["０．５", "８９"], [0.5, 89]),
        (["45.1%", "7 %", "0"], [0.451, 0.07, 0]),
        (['="007"', "'8"], [7, 8]),
    ],
)
def test_numbers(texts, values):
    assert numbers(column(*texts)).values.tolist() == values


def test_blank_and_unreadable_numbers_are_told_apart():
    found = numbers(column("1", "2", "3", "4", "", "NA", "<5", "inf", "1e999"))
    assert np.isnan(found.values).tolist() == [False] * 4 + [True] * 5
    assert np.flatnonzero(found.blank).tolist() == [4, 5]
    assert "3 rows: '<5', 'inf', '1e999'" in found.notes[0]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["1,234", "12"], "'1,234'.*thousands or decimals.*decimal=.point"),
        (["0.5", "0,5"], "mixes decimal points"),
        (["45%", "45"], "mixes percentages"),
        (["$4", "£4"], "mixes currencies"),
        (["High", "Low", "3"], "should hold numbers.*'High', 'Low'"),
        (["2024-01-02", "01.02.2024", "1 2"], "should hold numbers"),
    ],
)
def test_doubtful_numbers_are_refused(texts, message):
    with pytest.raises(InputError, match=message):
        numbers(column(*texts))


@pytest.mark.parametrize(
    ("content", "layout", "value"),
    [
        ('g,n\na,"1,234"', {"decimal": "point"}, 1234),
        ('g,n\na,"1,234"', {"decimal": ","}, 1.234),
        ('g,n,rate\na,"1,234",0.5', {}, 1234),
        ("g;n;rate\na;1.234;0,5", {}, 1234),
        ("g;n;rate\na;1.234;0.5", {}, 1.234),
        ("g;n\na;1.234", {}, None),
        ('g,n,choices\na,1.234,"1,2"', {}, None),
    ],
)
def test_what_settles_the_decimal_mark(content, layout, value):
    found = read(content, **layout)["n"]
    if value is None:
        with pytest.raises(InputError, match="decimal='point'"):
            numbers(found)
    else:
        assert numbers(found).values.tolist() == [value]


def test_numbers_are_read_to_the_last_bit():
    values = np.random.default_rng(0).normal(size=500) * 10.0 ** np.arange(-250, 250)
    assert numbers(column(*map(str, values))).values.tolist() == values.tolist()


def test_bands_agree_with_pandas():
    ages = np.random.default_rng(0).integers(18, 90, 300)
    found = bands(numbers(column(*map(str, ages), "", "old")), [65, "25", 45, 200])
    expected = pd.cut(ages, [-math.inf, 25, 45, 65, math.inf], right=False).codes
    assert found.codes.tolist() == [*expected, -1, -1]
    assert found.names == ("under 25", "25 to 44", "45 to 64", "65 to 199")
    assert found.unknown == {"": 1, "not a number": 1}


def test_bands_of_fractions_do_not_claim_to_end_at_a_whole_number():
    assert bands(numbers(column("44.5", "45")), [25, 45]).names == ("25 to under 45", "45 and over")


@pytest.mark.parametrize("edges", [[], ["young"], [math.nan], range(600)])
def test_bad_band_edges(edges):
    with pytest.raises(InputError, match="band edge"):
        bands(numbers(column("1")), edges)


def test_the_ledger_gives_each_row_one_reason():
    ledger = Ledger(read("g,p\na,1\n,\nb,0\nb,1\na,0\n"))
    ledger.leave_out(np.array([True, False, False, False]), "first")
    ledger.leave_out(np.array([True, True, False, False]), "second")
    ledger.leave_out(np.array([True, True, False, False]), "third")
    account = ledger.account()
    assert (account.read, account.used) == (5, 2)
    assert account.left_out == {"empty row": 1, "first": 1, "second": 1}
    assert ledger.keep.tolist() == [False, False, True, True]
