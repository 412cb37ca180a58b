"""The Local Law 144 summary's figures, and the paper itself."""

import json
import re

import pandas as pd
import pytest

from fairness_core import InputError
from fairness_core.audit import audit, compare
from fairness_core.audit.summary.categories import RACES, SEXES, official
from sample_data import path
from tests.audit.applicants import STATED, applicants, missing, tables, words

PEOPLE = applicants()
RULE = pd.read_csv(path("ll144_rule_examples.csv"), dtype={"printed_ratio": str})
SCORED = {"prediction": None, "score": "score"}


@pytest.fixture
def written(tmp_path):
    """The paper and the result of a call in which nothing is missing, unless the options change that."""

    def write(source=PEOPLE, step=audit, **options):
        usual = {"group": ["sex", "race"], "prediction": "hired", **STATED}
        result = step(source, **usual | options, summary=tmp_path / "summary.html")
        return (tmp_path / "summary.html").read_text(encoding="utf-8"), result

    return write


def by_pandas(frame, is_counted):
    frame = frame.assign(counted=is_counted).replace({"Decline to state": None, "": None})
    rows = {}
    for by in (["sex"], ["race"], ["sex", "race"]):
        found = frame.groupby(by).counted.agg(["size", "sum", "mean"])
        for key, size, total, rate in found.itertuples():
            cells = [f"{size:,}", f"{total:,}", f"{rate:.1%}", f"{rate / found['mean'].max():.3f}"]
            rows[key if by[1:] else (key,)] = cells
    return rows


@pytest.mark.parametrize("example", ["selection", "scoring"])
@pytest.mark.parametrize("by", [["sex"], ["race"], ["sex", "race"]], ids="-".join)
def test_the_rules_worked_examples_reproduce(written, example, by):
    rows = RULE[(RULE.example == example) & (RULE.table == ("intersectional" if by[1:] else by[0]))]
    page, result = written(rows, group=by, prediction=None, selected="selected", total="n", rates=example)
    for row in rows.to_dict("records"):
        people, _, rate, ratio = tables(page)[""][tuple(official(row[name], RACES | SEXES) for name in by)]
        decimals = len(row["printed_ratio"].partition(".")[2])
        assert people == f"{row['n']:,}"
        assert float(ratio) == pytest.approx(float(row["printed_ratio"]), abs=0.55 * 10**-decimals)
        assert float(rate[:-1]) == pytest.approx(row["printed_rate_pct"], abs=0.5)
    assert {table.basis for table in result.selection.local_law_144} == {example}
    assert set(re.findall(r"(selection|scoring) rate", page.lower())) == {example}


def test_a_complete_summary_has_all_that_the_rule_asks_and_no_verdict(written):
    page, result = written(PEOPLE.assign(age=PEOPLE.index % 3), group=["age", "race", "sex"])
    text = words(page)
    assert tables(page) == {"": by_pandas(PEOPLE, PEOPLE.hired)}
    assert all(stated in text for stated in STATED.values() if stated is not True)
    unknown = [PEOPLE.sex == "Decline to state", PEOPLE.race == ""]
    counts = [mask.sum() for mask in (*unknown, unknown[0] | unknown[1])]
    assert list(map(int, re.findall(r"not in this table: (\d+)", text))) == counts
    assert "I have had no part in using" in text and "Signature of the auditor" in text
    assert not re.search(r"draft|missing|complian|bps|four-fifths|target|\bage\b", text, re.IGNORECASE)
    assert not [warning for warning in result.warnings if "draft" in warning]
    assert "leaves out “age”" in " ".join(result.warnings)


def test_each_job_is_as_if_audited_alone_against_its_own_median(written):
    frame = PEOPLE.assign(job=PEOPLE.job.mask(PEOPLE.index < 7, ""))
    page, _ = written(frame, **SCORED, stratum="job")
    jobs = dict(iter(frame[7:].groupby("job")))
    assert tables(page) == {
        f"Job: {job}": by_pandas(r, r.score > r.score.median()) for job, r in jobs.items()
    }
    assert tables(page)["Job: Nurse"] == tables(written(jobs["Nurse"], **SCORED)[0])[""]
    assert all(f"The median score is {rows.score.median():g}." in page for rows in jobs.values())
    assert "its own median" in page and "leave out 7 people whose “job” is not known" in page


def test_counts_give_the_same_tables_as_rows_and_weights_change_nothing(written):
    counts = PEOPLE.groupby(["sex", "race", "job", "score"]).size().reset_index(name="n")
    page, _ = written(counts.assign(w=counts.score.abs() + 1), **SCORED, stratum="job", count="n", weight="w")
    assert tables(page) == tables(written(**SCORED, stratum="job")[0])
    assert "survey weights in the data are not used" in page


@pytest.mark.parametrize(
    ("options", "is_counted", "header", "elsewhere"),
    [
        (SCORED, PEOPLE.score > PEOPLE.score.median(), "Above median", {"scoring"}),
        (SCORED | {"threshold": 70}, PEOPLE.score > PEOPLE.score.median(), "Above median", None),
        (SCORED | {"threshold": 70, "rates": "selection"}, PEOPLE.score >= 70, "Selected", {"selection"}),
        (SCORED | {"adverse": True}, PEOPLE.score < PEOPLE.score.median(), "Below median", {"scoring"}),
        ({"rates": "scoring"}, PEOPLE.hired, "Above median", {"scoring"}),
        ({"adverse": True}, 1 - PEOPLE.hired, "Favourable outcome", {"selection"}),
        ({"purpose": "hiring"}, PEOPLE.hired, "Selected", {"selection"}),
    ],
)
def test_one_kind_of_rate_which_the_other_tables_agree_with(written, options, is_counted, header, elsewhere):
    page, result = written(**options)
    assert tables(page) == {"": by_pandas(PEOPLE, is_counted)}
    assert page.count(f'<th scope="col">{header}</th>') == 3
    assert {table.basis for table in result.selection.local_law_144} == (
        elsewhere or {"scoring", "selection"}
    )
    assert ("not the threshold" in " ".join(result.warnings)) == (elsewhere is None)


def test_each_tier_has_its_tables(written):
    frame = PEOPLE.assign(tier=pd.cut(PEOPLE.score, [-99, 50, 65, 999], labels=["C", "B", "A"]).astype(str))
    page, _ = written(frame, prediction=None, tier="tier", positive="A")
    assert tables(page) == {f"Tier: {tier}": by_pandas(frame, frame.tier == tier) for tier in "ABC"}
    assert "People assessed 3,000" in words(page)


def test_several_tools_as_columns_or_files(written):
    frame = PEOPLE.assign(other=PEOPLE.score[::-1].to_numpy())
    options = {"step": compare, "prediction": None, "score": ["score", "other"]}
    assert tables(written(frame, **options)[0]) == {
        f"Tool: {name}": by_pandas(frame, frame[name] > frame[name].median()) for name in options["score"]
    }
    page, _ = written(frame, **options, threshold=[60, 70], rates="selection")
    assert tables(page)["Tool: other"] == by_pandas(frame, frame.other >= 70)
    page, _ = written({"old": PEOPLE[:1000], "new": PEOPLE[1000:]}, compare, stratum="job")
    rows = PEOPLE[1000:].query("job == 'Driver'")
    assert len(tables(page)) == 6 and tables(page)["Tool: new; Job: Driver"] == by_pandas(rows, rows.hired)
    assert "1,000 for old and 2,000 for new" in words(page)


def test_decisions_beside_scores_share_selection_rates(written):
    page, _ = written(step=compare, score="score", threshold=60)
    assert tables(page)["Tool: score"] == by_pandas(PEOPLE, PEOPLE.score >= 60)
    assert "scoring rate" not in page.lower()


def test_an_excluded_category_keeps_its_count_and_rate(written):
    page, _ = written(min_share=0.02, exclusion_reason="Too few to compare.")
    small = ("American Indian or Alaska Native",)
    assert tables(page)[""][small] == [*by_pandas(PEOPLE, PEOPLE.hired)[small][:3], "excluded"]
    assert "Too few to compare." in page and not missing(page)


@pytest.mark.parametrize(
    ("column", "answers"),
    [("Ethnicity", ["Not Hispanic or Latino", "Hispanic or Latino"]), ("is_hispanic", ["No", "Yes"])],
)
def test_hispanic_in_a_column_of_its_own_comes_before_race(written, column, answers):
    is_hispanic = PEOPLE.race == "Hispanic or Latino"
    race = PEOPLE.race.mask(is_hispanic, pd.Series(["White", "Asian", ""] * 1_000))
    frame = PEOPLE.assign(race=race, **{column: [answers[one] for one in is_hispanic]})
    page, _ = written(frame, group=[column, "sex", "race"])
    assert tables(page) == {"": by_pandas(PEOPLE, PEOPLE.hired)}
    assert "whatever their race" in page and not missing(page)
    assert f"do not use the column “{column}”" in missing(written(frame)[0])
    coded = frame.assign(**{column: is_hispanic + 1})
    assert "values are unclear" in missing(written(coded, group=["sex", "race", column])[0])


@pytest.mark.parametrize(
    ("spelling", "category"),
    [
        ("White (Not Hispanic or Latino)", "White"),
        ("Black or African American (Not Hispanic or Latino) (United States of America)", "Black or"),
        ("Non-Hispanic Black", "Black or"),
        ("HISPANIC/LATINO", "Hispanic or"),
        ("Hispanic or Latino (United States of America)", "Hispanic or"),
        ("Native Hawaiian or Pacific Islander", "Native Hawaiian"),
        ("American Indian/Alaskan Native", "American Indian"),
        ("Native American or Alaska Native", "American Indian"),
        ("two_or_more_races", "Two or"),
        ("F", "Female"),
        ("Not Hispanic or Latino", None),
        ("Asian or Pacific Islander", None),
        ("White Hispanic", None),
        ("Non-binary", None),
    ],
)
def test_the_usual_spellings_of_the_categories(spelling, category):
    found = official(spelling, RACES | SEXES)
    assert found.startswith(category) if category else found is None


def test_categories_are_printed_under_their_official_names(written):
    frame = PEOPLE.replace({"Female": "F", "White": "White (Not Hispanic or Latino)"})
    assert tables(written(frame)[0]) == {"": by_pandas(PEOPLE, PEOPLE.hired)}


def test_other_and_empty_categories_are_noted_and_columns_are_found_by_their_values(written):
    frame = PEOPLE.replace({"Asian": "Middle Eastern"}).rename(columns={"sex": "q1", "race": "q2"})
    page, result = written(frame, group=["q2", "q1"])
    for note in (
        "“Middle Eastern” is not an EEO-1 category",
        "Nobody in the data is in the EEO-1 category “Asian”",
    ):
        assert note in page and note in " ".join(result.warnings)
    assert ("Male", "Middle Eastern") in tables(page)[""] and not missing(page)


TWICE = PEOPLE.assign(id=PEOPLE.index // 2)
APART = PEOPLE.assign(sex=PEOPLE.sex.mask(PEOPLE.race != "", ""))


@pytest.mark.parametrize(
    ("options", "item"),
    [
        ({"organisation": " "}, "employer or employment agency is not named"),
        ({"tool": None}, "tool is not named"),
        ({"first_use": None}, "distribution date"),
        ({"audit_date": None}, "date of the audit"),
        ({"data_source": None}, "source of the data"),
        ({"data_period": None}, "period of the data"),
        ({"auditor": None}, "auditor is not named"),
        ({"independent": None}, "no statement of independence"),
        ({"test_data_method": "Invented."}, "the reason for not using historical data"),
        ({"test_data_reason": "The tool is new."}, "the way they were made"),
        ({"min_share": 0.02}, "No reason is given for excluding"),
        ({"min_size": 200, "exclusion_reason": "Few."}, "categories are larger: “Two or More Races”"),
        ({"keep": {"job": "Nurse"}}, "only some values of “job”"),
        ({"keep": {"race": ["White", "Asian"]}, "exclusion_reason": "x"}, "groups of “race” are removed"),
        ({"group": "race"}, "No group column gives sex"),
        ({"group": ["sex", "job"]}, "No group column gives race/ethnicity"),
        ({"rename": {"race": {"Asian": "Black"}}}, "are one EEO-1 category"),
        ({"rename": {"sex": {"Male": "1", "Female": "2"}}}, "None of the groups of sex"),
        ({"source": APART}, "third table is empty"),
        ({"source": TWICE, "person": "id"}, "each record is counted"),
        ({"source": PEOPLE.assign(y=PEOPLE.hired[9:]), "label": "y"}, "9 rows with no label"),
        ({"settings": {"compare": {"other_files": 1}}}, "1 other file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_missing_item_makes_a_draft(written, options, item):
    page, result = written(**options)
    assert item in missing(page) and "<h1>Draft: " in page
    (warning,) = [warning for warning in result.warnings if "is a draft" in warning]
    assert item in warning


def test_one_application_for_each_of_two_jobs_is_no_repeat(written):
    frame = TWICE.assign(job=["Driver", "Nurse"] * 1_500)
    assert not missing(written(frame, person="id", stratum="job")[0])


def test_independence_is_never_asserted_unasked(written):
    assert "I have had no part" not in written(independent=None)[0]
    page, _ = written(independent=None, independence_statement="We are unrelated.")
    assert "We are unrelated." in page and "I have had no part" not in page and not missing(page)


def test_statements_saved_for_another_file_must_be_confirmed(written, tmp_path):
    saved, unsaid = tmp_path / "saved.json", dict.fromkeys(STATED)
    first, _ = written(save_settings=saved)
    assert written(settings=saved, **unsaid)[0] == first
    page, _ = written(PEOPLE[1:], settings=saved, **unsaid)
    assert "Period of the data" in missing(page) and "statement of independence" in missing(page)
    assert not missing(written(PEOPLE[1:], settings=saved)[0])


def test_users_text_stays_text_in_a_small_accessible_page(written):
    attack = '</style><script>alert("x")</script><img src=x>'
    frame = PEOPLE.replace({"Asian": attack, "Nurse": attack, "Male": attack})
    typed = [*STATED.keys() - {"independent"}, "title", "remarks", "exclusion_reason", "test_data_reason"]
    page, _ = written(frame, stratum="job", **dict.fromkeys([*typed, "independence_statement"], attack))
    assert attack in words(page) and (attack, attack) in tables(page)[f"Job: {attack}"]
    assert not re.search(r"<script|<img|<link|https?:", page) and page.count("</style>") == 1
    assert '<html lang="en">' in page and page.count("<h1") == 1 and len(page) < 30_000
    assert page.count("<table") == page.count("<caption") == 9
    assert not re.search(r"<th(?!ead| scope=)", page)
    assert all(len(set(colour)) == 1 or colour[:2] * 3 == colour for colour in re.findall(r" #(\w+)", page))


def test_the_command_warns_with_flags_and_calls_synthetic_data_synthetic(evenhand, tmp_path):
    flags = ["--group", "sex", "--group", "ethnicity", "--score", "revised_score", "--json"]
    file = tmp_path / "summary.html"
    status, output, _ = evenhand("audit", path("lending_synthetic.csv"), *flags, "--summary", file)
    assert status == 0 and any("is a draft" in warning for warning in json.loads(output)["warnings"])
    assert "The data are synthetic" in file.read_text(encoding="utf-8")
    errors = evenhand("audit", path("lending_synthetic.csv"), *flags[:-1], "--summary", file)[2]
    assert "Give --test-data-reason" in " ".join(errors.split())


@pytest.mark.parametrize("step", [audit, compare])
def test_the_destination_is_checked_before_the_work(tmp_path, step):
    same = tmp_path / "paper.html"
    for options, message in (
        ({"summary": tmp_path / "summary.pdf"}, "name that ends in"),
        ({"summary": tmp_path / "absent" / "summary.html"}, "no folder"),
        ({"summary": same, "report": same}, "its own name"),
    ):
        with pytest.raises(InputError, match=message):
            step("absent.csv", group="sex", prediction="hired", **options)


def test_too_many_jobs_are_refused_and_nothing_is_written(written, tmp_path):
    with pytest.raises(InputError, match="limit is 100"):
        written(PEOPLE.assign(job=PEOPLE.index % 101), stratum="job", report=tmp_path / "report.html")
    assert not list(tmp_path.iterdir())


def test_a_job_with_nobody_selected_or_nobody_known(written):
    frame = PEOPLE.assign(hired=PEOPLE.hired * (PEOPLE.job != "Nurse"))
    page, _ = written(frame.assign(race=frame.race.mask(frame.job == "Driver", "")), stratum="job")
    assert tables(page)["Job: Nurse"]["Male",][2:] == ["0.0%", "undefined"]
    assert list(tables(page)["Job: Driver"]) == [("Male",), ("Female",)]


@pytest.mark.parametrize(
    ("step", "options"),
    [
        (audit, {"data_period": "2024"}),
        (audit, {"independent": True}),
        (audit, {"rates": "scoring", "purpose": "lending"}),
        (compare, {"rates": "scoring"}),
    ],
)
def test_the_summarys_options_are_not_ignored_in_silence(step, options):
    warnings = step(PEOPLE, group="sex", prediction="hired", **options).warnings
    assert f"'{next(iter(options))}' has no effect" in " ".join(warnings)


def test_a_reason_for_exclusions_that_are_gone_makes_a_draft(written):
    page, _ = written(exclusion_reason="Withdrew before screening")
    assert "nobody is excluded" in missing(page)
