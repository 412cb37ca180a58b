"""Values that are not groups: refusals, totals, and counts that are not whole."""

from pathlib import Path

import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.audit import audit, certify, compare
from fairness_core.audit.comparison import present as comparison
from fairness_core.audit.findings import words

CASES = Path(__file__).parent.parent / "cases"
PUBLISHED = {"selected": "selected", "total": "applicants"}
HEADER = ["race", "sex", "selected", "applicants"]


def sizes(result):
    return {" ".join(group.key): group.n for group in result.audits[-1].groups}


@pytest.mark.parametrize("group", ["derived_race", "derived_ethnicity"])
def test_race_not_available_is_not_a_race(group):
    result = audit(CASES / "race_not_available.csv", group=group, prediction="action_taken", positive=1)
    (found,) = result.audits
    assert found.unknown == 200
    if group == "derived_race":
        parity = found.parity["selection_rate"]
        assert (round(parity.bps, 1), parity.verdict) == (97.5, "meets")


def test_every_wording_of_a_refusal_is_unknown_or_doubted():
    result = audit(CASES / "refusal_wordings.csv", group="race", prediction="hired")
    kept = set(sizes(result)) - {"White", "Black"}
    assert kept == {"Not applicable", "Other/Unknown", ".", "<NA>", "\\N"}
    (doubt,) = (warning for warning in result.warnings if "may mean missing" in warning)
    assert all(f"'{name}'" in doubt for name in kept)
    assert result.audits[0].unknown == 19


@pytest.mark.parametrize(
    "answer",
    [
        *(
            "Not Hispanic or Latino",
            "No religion",
            "I am not a protected veteran",
            "Not listed",
            "Non-binary",
        ),
        *("I don't have a disability", "I do not identify as Hispanic", "Prefer to self-describe", "Other"),
        *("Asian, not specified", "Black (origin unknown)", "Not available (full time)", "Joint"),
    ],
)
def test_a_real_answer_stays_a_group(answer):
    assert answer in sizes(audit(pd.DataFrame({"g": ["a", answer], "p": [0, 1]}), group="g", prediction="p"))


def test_a_refusal_is_a_real_value_of_a_column_that_is_not_about_people():
    frame = pd.DataFrame({"g": list("abab"), "t": ["Candidate declined", "Hired", "Opt out", "Hired"]})
    result = audit(frame, group="g", tier="t", positive="Hired")
    assert {table.tier for table in result.selection.local_law_144} == {None, *frame.t}


def test_a_code_for_missing_is_not_put_in_a_band_unremarked():
    frame = pd.DataFrame({"age": [20, 30, 70, 8888, -9], "p": [0, 1, 0, 1, 1]})
    options = {"group": "age", "prediction": "p", "bands": "age=25,65"}
    assert any("'-9', '8888' may mean missing" in warning for warning in audit(frame, **options).warnings)
    assert not any("may mean" in warning for warning in audit(frame, **options, unknown=[-9, 8888]).warnings)


def test_a_tiny_group_that_sets_a_score_is_named_with_the_score_without_it():
    frame = pd.DataFrame({"g": [*"aabb", "Ask later"], "p": [1, 0, 1, 0, 0], "n": [500, 500, 450, 550, 2]})
    options = {"group": "g", "prediction": "p", "count": "n"}
    result = audit(frame, **options)
    parity = result.audits[0].parity["selection_rate"]
    alone = audit(frame.head(4), **options).audits[0].parity["selection_rate"]
    assert (parity.bps, alone.without_small) == (0, None)
    assert vars(parity.without_small) == {"groups": 1, "bps": alone.bps, "low": alone.low, "high": alone.high}
    assert "Without that group, the BPS is 90.0" in words.finding(result.audits[0], 0.05).detail
    assert any(
        "a BPS depends on a group with very few people: “Ask later”" in warning for warning in result.warnings
    )
    assert (
        "Without very small groups, the BPS is 90.0"
        in comparison.finding(compare(frame, **options).choice).detail
    )


def test_a_tiny_group_that_blocks_a_certificate_is_named():
    rows = [(g, s, s, n) for g, n in (("a", 900), ("b", 900), ("c", 8)) for s in (0, 1)]
    frame = pd.DataFrame(rows, columns=["g", "s", "y", "n"])
    result = certify(frame, group="g", score="s", label="y", count="n", require="selection_rate=80")
    assert "“c” has very few people" in result.reason


@pytest.mark.parametrize(
    ("group", "expected"),
    [("sex", {"Female": 1_000, "Male": 200}), ("race", {"Asian": 350, "Black": 380, "White": 420})],
)
def test_total_is_not_a_group(group, expected):
    result = audit(CASES / "total_in_group.csv", group=group, **PUBLISHED)
    assert sizes(result) == expected
    assert (result.overall.n, result.rows.left_out) == (
        sum(expected.values()),
        {"totals row": 5 - len(expected)},
    )
    assert ["marks totals" in warning for warning in result.warnings] == [True, True]


def test_two_sets_of_totals_that_add_up_to_each_other_both_survive():
    frame = pd.read_csv(CASES / "total_in_group.csv")
    frame.loc[4, ["selected", "applicants"]] = [220, 470]
    assert sizes(audit(frame, group="sex", **PUBLISHED)) == {"Female": 1_000, "Male": 200}
    assert sum(sizes(audit(frame, group="race", **PUBLISHED)).values()) == 1_200


def test_totals_alone_cannot_give_an_intersection():
    with pytest.raises(InputError, match="one of these columns at a time"):
        audit(CASES / "total_in_group.csv", group=["race", "sex"], **PUBLISHED)


def test_totals_beside_their_details_count_each_person_once():
    details = [("A", "F", 10, 40), ("A", "M", 20, 50), ("B", "F", 30, 60), ("B", "M", 35, 70)]
    totals = [("All", "F", 45, 111), ("All", "M", 61, 133), ("A", "Total", 31, 93), ("B", "Total", 67, 135)]
    frame = pd.DataFrame(totals + details, columns=HEADER)
    assert sizes(audit(frame, group="sex", **PUBLISHED)) == {"F": 111, "M": 133}
    assert sizes(audit(frame, group=["race", "sex"], **PUBLISHED)) == {
        "A F": 40,
        "A M": 50,
        "B F": 60,
        "B M": 70,
    }


def test_the_user_can_still_choose_or_keep_the_totals():
    source = CASES / "total_in_group.csv"
    assert sizes(audit(source, group="sex", keep="race=Total", **PUBLISHED)) == {"Female": 1_000, "Male": 200}
    assert "Total" in sizes(audit(source, group="sex", known="Total", **PUBLISHED))
    losses = pd.DataFrame(
        {"loss": ["Total", "None", "Partial"], "selected": [5, 50, 20], "applicants": [30, 200, 90]}
    )
    assert "Total" in sizes(audit(losses, group="loss", **PUBLISHED))


def test_counts_rebuilt_from_published_rates_are_rounded_with_a_note():
    result = audit(CASES / "fractional_selected.csv", group="sex", **PUBLISHED)
    assert [f"{g.metrics['selection_rate'].value:.1%}" for g in result.audits[0].groups] == ["48.2%", "47.1%"]
    assert any("120400.6" in warning and "rounded" in warning for warning in result.warnings)


def test_rates_given_as_counts_are_refused():
    frame = pd.DataFrame({"sex": ["F", "M"], "selected": [0.482, 0.471], "applicants": [900, 800]})
    with pytest.raises(InputError, match="rates, multiply"):
        audit(frame, group="sex", **PUBLISHED)


def test_rows_whose_id_is_null_are_not_one_person():
    frame = pd.DataFrame({"g": list("abab"), "p": [1, 0, 0, 1], "id": ["1", "2", "NULL", "NULL"]})
    assert audit(frame, group="g", prediction="p", person="id").rows.left_out == {"no value in 'id'": 2}


def test_each_table_of_a_published_audit_keeps_its_own_people():
    details = [("A", "F", 10, 40), ("A", "M", 20, 50), ("B", "F", 30, 60), ("B", "M", 35, 70)]
    totals = [("All", "F", 45, 111), ("All", "M", 61, 133), ("A", "Total", 31, 93), ("B", "Total", 67, 135)]
    result = audit(pd.DataFrame(totals + details, columns=HEADER), group=["race", "sex"], **PUBLISHED)
    found = [([c.n for c in table.categories], table.unknown) for table in result.selection.local_law_144]
    assert found == [([93, 135], 24), ([111, 133], 8), ([40, 50, 60, 70], 32)]


@pytest.mark.parametrize("size", [110, 900])
def test_a_site_without_a_subtotal_is_counted_once_beside_one_with(size):
    rows = [("NY", job, sex, 250, 500) for job in "ab" for sex in "FM"]
    rows += [("NY", "Total", "F", 510, 1_030), ("NY", "Total", "M", 520, 1_025)]
    rows += [("NJ", "a", "F", 0, size), ("NJ", "a", "M", 105, size)]
    result = audit(pd.DataFrame(rows, columns=["site", "job", *HEADER[1:]]), group="sex", **PUBLISHED)
    assert [(g.counts["selected"], g.n) for g in result.audits[0].groups] == [
        (510, 1_030 + size),
        (625, 1_025 + size),
    ]


def test_a_real_value_called_all_replaces_nobody():
    rows = [("All", "F", 500, 1_000), ("All", "M", 510, 1_000), ("Day", "F", 60, 500), ("Day", "M", 300, 500)]
    rows += [("Night", "F", 40, 400), ("Night", "M", 210, 400)]
    frame = pd.DataFrame(rows, columns=["shift", *HEADER[1:]])
    for known, doubted in (([], True), ("All", False)):
        result = audit(frame, group="sex", known=known, **PUBLISHED)
        assert sizes(result) == {"F": 1_900, "M": 1_900}
        assert any("counted twice" in warning for warning in result.warnings) or not doubted
        assert not any("no effect" in warning for warning in result.warnings)


@pytest.mark.parametrize("label", ["All applicants", "Everyone", "Combined"])
def test_other_wordings_of_a_total(label):
    frame = pd.DataFrame([("F", 400, 1_000), (label, 530, 1_250), ("M", 110, 200)], columns=HEADER[1:])
    result = audit(frame, group="sex", **PUBLISHED)
    assert (sizes(result), result.audits[0].unknown) == ({"F": 1_000, "M": 200}, 50)


@pytest.mark.parametrize("last", [(130, 720), (340, 700)], ids=["towering", "adding up"])
def test_a_real_group_that_stands_where_a_total_would_is_kept_when_it_is_known(last):
    frame = pd.DataFrame([("None", 200, 400), ("Partial", 140, 300), ("Total", *last)], columns=HEADER[1:])
    assert audit(frame, group="sex", **PUBLISHED).rows.left_out == {"totals row": 1}
    result = audit(frame, group="sex", known=["total", "None"], **PUBLISHED)
    assert (sizes(result), result.warnings) == ({"None": 400, "Partial": 300, "Total": last[1]}, ())
    result = audit(frame.assign(g=["a", "b", "a"]), group="g", known="Total", **PUBLISHED)
    assert (sizes(result), result.warnings) == ({"a": 400 + last[1], "b": 300}, ())


def test_a_code_for_missing_is_not_a_group_unremarked():
    options = {"group": [1, 2, -9] * 2, "prediction": [1, 1, 1, 0, 0, 0]}
    assert "'-9' may mean missing" in audit(**options).warnings[0]
    for said in ({"unknown": -9}, {"known": -9}, {"rename": "group=-9=Other"}):
        assert not any("may mean" in warning for warning in audit(**options, **said).warnings)
