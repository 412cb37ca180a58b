"""`monitor`: periods, late labels, several files, the alarm and the report."""

import json

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import demographic_parity_ratio

from evenhand import InputError, audit, monitor, sample
from fairness_core.audit.monitoring import reading
from fairness_core.audit.monitoring.guessing import guess_period
from fairness_core.audit.monitoring.step import MONITOR
from fairness_core.tables import open_table
from tests.audit.reporting import case_of, first_page, report_of

ROLES = {"group": "race", "prediction": "decision"}
DATED = ROLES | {"period": "date"}


def decisions(fall=0.5, size=6000):
    """A year, in the second half of which B is selected `fall` times as often."""
    random = np.random.default_rng(0)
    days = pd.date_range("2023-01-01", "2023-12-31")
    date, race = days[np.sort(random.integers(365, size=size))], random.choice(["A", "B", "C"], size)
    label = random.random(size) < 0.5
    chance = (0.3 + 0.4 * label) * np.where((race == "B") & (date.month > 6), fall, 1)
    columns = {"date": date.strftime("%Y-%m-%d"), "race": race, "sex": random.choice(["F", "M"], size)}
    return pd.DataFrame(columns | {"decision": (random.random(size) < chance) * 1, "label": label * 1})


ROWS = decisions()
MONTH = ROWS.date.str[:7]
WHOLE = monitor(ROWS, **DATED)


def evidence_of(result):
    return [[point.evidence for point in watch.points] for watch in result.watches]


def names(result):
    return [period.name for period in result.periods]


def warned(result, words):
    return any(words in warning for warning in result.warnings)


def at(*times, **options):
    rows = pd.DataFrame([(time, race, 5, 10) for time in times for race in "AB"], columns=list("trsn"))
    return monitor(rows, group="r", selected="s", total="n", period="t", **options)


def test_the_alarm_says_when_and_for_whom():
    alarm = WHOLE.alarm
    assert alarm.since == "2023-07" <= alarm.period <= "2023-10"
    assert (alarm.metric, alarm.lowest) == ("selection_rate", ("B",))
    assert (alarm.lowest_rate, alarm.highest_rate) == pytest.approx((0.25, 0.5), abs=0.06)
    assert next(period.name for period in WHOLE.periods if period.evidence >= 20) == alarm.period
    assert monitor(decisions(fall=1), **DATED).alarm is None
    assert monitor(ROWS, **DATED, target=40).alarm is None


def test_each_months_score_is_fairlearns():
    theirs = [
        100 * demographic_parity_ratio(rows.label, rows.decision, sensitive_features=rows.race)
        for _, rows in ROWS.groupby(MONTH)
    ]
    assert list(WHOLE.to_frame().bps) == pytest.approx(theirs)


@pytest.mark.parametrize("options", [{"alpha": 0.01, "target": 5}, {"min_size": 4, "min_share": 0.12}])
def test_points_and_audits_equal_the_plain_audit_of_each_period_even_in_tiny_groups(options):
    rows = decisions(size=130).assign(decision=lambda rows: rows.decision.mask(rows.date < "2023-04", 1))
    options = options | {
        "group": ["race", "sex"],
        "prediction": "decision",
        "label": "label",
        "adverse": True,
    }
    result = monitor(rows, period="date", every="quarter", lead=["selection_rate", "fpr", "ppv"], **options)
    for place, (_, own) in enumerate(rows.groupby(pd.to_datetime(rows.date).dt.quarter)):
        plain = {one.by: one.judged for one in audit(own, **options).audits}
        assert [one.judged["tpr"].high for one in result.periods[place].audits] == [
            judged["tpr"].high for judged in plain.values()
        ]
        for watch in result.watches:
            ours, theirs = watch.points[place], plain[watch.by][watch.metric]
            for field in ("verdict", "bps", "low", "high", "lowest", "highest"):
                assert getattr(ours, field) == getattr(theirs, field)


@pytest.mark.parametrize("until", ["2023-01-31", "2023-04-17", "2023-08-31"])
def test_later_rows_and_later_groups_change_no_earlier_evidence(until):
    rows = ROWS.assign(race=ROWS.race.mask((MONTH > "2023-08") & (ROWS.index % 5 == 0), "A new group"))
    options = DATED | {"group": ["race", "sex"], "label": "label", "min_share": 0.1}
    early, late = monitor(rows[rows.date <= until], **options), monitor(rows, **options)
    months = sum(period.complete for period in early.periods)
    assert early.alarm_level == late.alarm_level == 9 / 0.05
    for before, after in zip(evidence_of(early), evidence_of(late), strict=True):
        assert before[:months] == pytest.approx(after[:months], rel=1e-9)
        assert before[months:] == [None] * (until == "2023-04-17")


def test_counts_shuffled_rows_and_several_files_give_the_same_evidence(tmp_path):
    counts = ROWS.assign(date=MONTH).groupby(["date", "race"]).decision.agg(["sum", "size"]).reset_index()
    files = dict(list(ROWS.groupby(MONTH)))
    files["2023-05"] = files["2023-05"].assign(race=lambda rows: rows.race.str.lower())
    for result in (
        monitor(counts, group="race", selected="sum", total="size", period="date"),
        monitor(ROWS.value_counts().reset_index(), **DATED, count="count"),
        monitor(ROWS.assign(date=pd.to_datetime(ROWS.date)).sample(frac=1, random_state=0), **DATED),
        monitor(files, **ROLES),
        monitor([ROWS[MONTH > "2023-06"], ROWS[MONTH <= "2023-06"]], **DATED),
    ):
        assert names(result) == names(WHOLE) and not result.warnings
        assert evidence_of(result)[0] == pytest.approx(evidence_of(WHOLE)[0])
    assert warned(monitor([ROWS, ROWS], **DATED), "are copies of one another")
    assert warned(monitor([ROWS, ROWS.tail(5)], **DATED), "has rows for 1 month")


def test_gaps_and_rows_without_a_date_are_said():
    rows = ROWS[~MONTH.isin(["2023-03", "2023-04", "2023-09"])].copy()
    rows.iloc[:3, 0] = ["", "soon", "2023-02-30"]
    result = monitor(rows, **DATED)
    assert warned(result, "no rows for 2023-03 to 2023-04 and 2023-09") and len(result.periods) == 9
    assert result.rows.left_out == {"no date or period in 'date'": 3}
    assert sum(period.n for period in result.periods) == result.rows.used


@pytest.mark.parametrize(
    ("times", "options", "expected", "is_complete"),
    [
        (["2023-11", "2023-12", "2024-01"], {}, "2023-11 2023-12 2024-01", True),
        (["2023-11", "2023-12", "2024-01"], {"every": "quarter"}, "2023-Q4 2024-Q1", False),
        (["2023Q3", "2023Q4"], {}, "2023-Q3 2023-Q4", True),
        (["2023Q3", "2023Q4"], {"every": "year"}, "2023", True),
        ([202312, 202401], {}, "2023-12 2024-01", True),
        ([45292, 45323], {}, "2024-01 2024-02", True),
        ([2021, 2019, 2020], {}, "2019 2020 2021", True),
        (["Wave 10", "wave 9"], {}, "wave 9 Wave 10", True),
        (["Jan", "Feb"], {}, "Jan Feb", True),
        (["03/04/2024", "05/04/2024"], {"dates": "month-first"}, "2024-03 2024-05", False),
        (pd.bdate_range("2024-02-01", "2024-03-29"), {}, "2024-02 2024-03", True),
        (pd.bdate_range("2024-02-01", "2024-03-28"), {}, "2024-02 2024-03", False),
        (pd.date_range("2024-02-01", "2024-03-29"), {}, "2024-02 2024-03", False),
        (pd.date_range("2024-02-01", "2024-03-29"), {"complete": True}, "2024-02 2024-03", True),
        ([1, 2, 3], {"start": "2"}, "2 3", True),
    ],
)
def test_periods_as_people_write_them(times, options, expected, is_complete):
    result = at(*times, **options)
    assert " ".join(names(result)) == expected
    assert result.periods[-1].complete is is_complete is (result.periods[-1].evidence is not None)
    assert warned(result, "does not count towards an alarm") is not is_complete


def test_late_labels_leave_selection_rates_and_every_row():
    rows = ROWS.assign(label=ROWS.label.mask((MONTH > "2023-10") | (ROWS.index % 100 == 0)))
    rows.loc[(MONTH == "2023-10") & (rows.label == 1), "label"] = np.nan
    result = monitor(rows, **DATED, label="label", lead=["selection_rate", "tpr"])
    assert result.rows.used == len(ROWS) and evidence_of(result)[0] == evidence_of(WHOLE)[0]
    assert [one is None for one in evidence_of(result)[1]] == [False] * 9 + [True] * 3
    assert warned(result, "In 2023-10 to 2023-12,") and warned(result, "count only in selection rates")
    first, last = result.periods[0].audits[0], result.periods[-1].audits[0]
    assert list(last.parity) == ["selection_rate"]
    assert [first.parity[name].bps for name in ("selection_rate", "tpr")] == [
        watch.points[0].bps for watch in result.watches
    ]
    for later in (ROWS.tail(900).drop(columns="label"), ROWS.tail(900).assign(label=None)):
        files = monitor([ROWS.head(900), later], **ROLES, label="label")
        assert [period.labelled for period in files.periods] == [True, False]


def test_no_alarm_is_never_worded_as_a_pass():
    assert "does not prove that the target is met" in " ".join(repr(at(1, 2)).split())
    assert "Nothing could be tested" in repr(at("2024-01-02", "2024-01-03"))
    waiting = monitor(ROWS.assign(label=None), **DATED, label="label", target=30)
    assert "could not be tested" in MONITOR.present(waiting)[0].headline
    rows = ROWS[MONTH.isin(["2023-01", "2023-02"])].assign(
        date=lambda rows: rows.date.mask(MONTH > "2023-01", "2023-02-03")
    )
    short = monitor(
        rows.assign(decision=rows.decision.mask((rows.race == "B") & (MONTH > "2023-01"), 0)), **DATED
    )
    assert short.alarm is None and "the BPS in 2023-02 alone is below" in MONITOR.present(short)[0].headline


def test_a_change_in_the_mix_is_found_and_raises_no_alarm():
    rows = decisions(fall=1)
    result = monitor(rows[(MONTH < "2023-05") | (rows.race != "C") | (rows.index % 3 == 0)], **DATED)
    (shift,) = result.mix
    assert (shift.changed, shift.group, shift.period, result.alarm) == (True, ("C",), "2023-05", None)
    assert (shift.before, shift.after) == pytest.approx((1 / 3, 1 / 7), abs=0.03)
    assert not WHOLE.mix[0].changed


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"period": None}, "period='date'"),
        ({"weight": "label"}, "survey weights"),
        ({"person": "sex"}, "repeats a person"),
        ({"prediction": None, "score": "label", "threshold": "median"}, "The median changes"),
        ({"label": "label", "require": "balanced_error_rate=80"}, "not a simple share"),
        ({"require": "tpr=80"}, "without true labels"),
        ({"start": "2020-01"}, "no period '2020-01'"),
        ({"period": "id"}, "the limit is 400"),
        ({"group": "many"}, "the limit is 60"),
        ({"reference": {"race": "Z"}}, "'Z' is not a value"),
    ],
)
def test_what_would_break_the_guarantee_is_refused(options, said):
    with pytest.raises(InputError) as refusal:
        monitor(ROWS.assign(id=ROWS.index, many=ROWS.index % 61), **DATED | options)
    assert said in str(refusal.value)


def test_options_without_effect_are_said():
    result = at(1, 2, every="year", unlabelled=0.5, require="selection_rate=70", target=90, stratum="t")
    assert all(
        warned(result, f"'{name}' has no effect") for name in ("every", "unlabelled", "target", "stratum")
    )


def test_alpha_and_the_target_never_go_back_to_the_rows(monkeypatch):
    case = MONITOR.added_to(case_of(ROWS, ROLES), MONITOR.options(period="date"))
    first = MONITOR.result(case)
    monkeypatch.setattr(reading, "read_dataset", pytest.fail)
    monkeypatch.setattr("fairness_core.audit.monitoring.step.count_periods", pytest.fail)
    strict = MONITOR.result(case.changed(criteria=case.criteria.replaced({"alpha": 1e-9})))
    assert evidence_of(strict) == evidence_of(first) and strict.alarm != first.alarm
    assert MONITOR.result(case.changed(criteria=case.criteria.replaced({"target": 30}))).alarm is None


def test_the_command_is_a_gate_whose_settings_repeat_it(evenhand, tmp_path):
    ROWS.to_csv(file := tmp_path / "rows.csv", index=False)
    flags = ["--group=race", "--prediction=decision", "--period=date", "--every=quarter"]
    saved, report = tmp_path / "saved.json", tmp_path / "report.xlsx"
    status, output, _ = evenhand(
        "monitor", file, *flags, "--json", "--save-settings", saved, "--report", report
    )
    result = json.loads(output, parse_constant=pytest.fail)
    assert (status, result["alarm"]["period"], report.exists()) == (1, "2023-Q3", True)
    assert result["periods"][3]["audits"][0]["parity"]["selection_rate"]["verdict"] == "below"
    assert "An alarm was raised in 2023-Q3" in evenhand("monitor", file, "--settings", saved)[1]
    assert evenhand("monitor", file, *flags, "--target=30")[0] == 0
    assert evenhand("monitor", file, *flags[:2])[0] == 2


def test_the_opening_page_has_the_alarm_that_pooling_hides():
    report = report_of(ROWS, ROLES | {"target": 70}, {"monitor": {"period": "date"}})
    assert "raised an alarm in 2023" in report.blocks[0].headline and report.blocks[0].tone == "bad"
    assert first_page(report)["What was found"][0].headline.startswith("An alarm was raised")
    assert "Each month: selection rate by race" in report.html().decode()


def test_the_column_of_dates_is_found_and_no_other():
    assert guess_period(open_table(sample("loan_book_synthetic"))) == "application_date"
    assert guess_period(open_table(sample("lending_synthetic"))) is None
    others = {"date_of_birth": ["1980-03-04"], "term_year": [30], "hours_per_week": [40], "id": [20240101]}
    assert guess_period(open_table(pd.DataFrame(others))) is None
    assert guess_period(open_table(pd.DataFrame(others | {"Year": [2024]}))) == "Year"
    assert guess_period(open_table(pd.DataFrame(others | {"made": ["5 March 2024"]}))) == "made"


def test_a_period_below_the_target_is_said_while_nothing_can_be_tested():
    result = monitor(ROWS[MONTH.between("2023-07", "2023-10")], **DATED, every="year")
    assert "Nothing could be tested yet, so there is no alarm, but the BPS in 2023 alone is below" in str(
        result
    )


@pytest.mark.parametrize(
    ("files", "said"),
    [
        (["loans_2023-11", "loans_2023-12", "loans_2024-02"], ["There are no rows for 2024-01"]),
        (["Apr 2024", "Feb 2024", "March 2024"], ["differs from the order of the months"]),
        (["202403", "202406", "202409"], []),
    ],
)
def test_the_months_in_the_names_of_files_are_checked(files, said):
    result = monitor({name: ROWS[place::3] for place, name in enumerate(files)}, **ROLES)
    assert len(result.warnings) == len(said) and all(warned(result, words) for words in said)


def test_a_month_that_is_missing_from_a_quarter_is_named():
    assert warned(monitor(ROWS[MONTH != "2023-05"], **DATED, every="quarter"), "no rows for 2023-05")


def test_people_who_come_back_are_noticed():
    rows = ROWS.assign(customer_id=ROWS.race + (ROWS.index % 300).astype(str))
    assert warned(monitor(rows, **DATED), "a false alarm is more likely")


def test_the_report_says_which_rows_its_opening_verdict_is_about(tmp_path):
    def opening(source, **options):
        monitor(source, **options, report=tmp_path / "report.html")
        return (tmp_path / "report.html").read_text(encoding="utf-8")

    pooled = opening(decisions(0.55, 12_000), **DATED)
    assert (
        "With all the periods pooled, the data do not show a gap" in pooled
        and "covers 2023-01 to 2023-12" in pooled
    )
    halves = opening({"first": ROWS[MONTH < "2023-07"], "second": ROWS[MONTH >= "2023-07"]}, **ROLES)
    assert "In the first file alone, " in halves and "uses all 2 files" in halves


def test_the_tab_is_offered_for_an_undated_file_that_is_named_for_a_month(tmp_path):
    def missing(name):
        ROWS[:50].drop(columns="date").to_csv(tmp_path / name, index=False)
        return MONITOR.missing(case_of(tmp_path / name, ROLES))

    assert not missing("loans_2024-01.csv") and "Every step" in missing("loans.csv")


@pytest.mark.parametrize(
    ("start", "every", "first", "earliest"),
    [
        ("2023-07", "quarter", "2023-Q3", "2023-07"),
        ("2023-08", "quarter", "2023-Q4", "2023-10"),
        ("2023-Q2", "month", "2023-04", "2023-04"),
        ("2023", "quarter", "2023-Q1", "2023-01"),
    ],
)
def test_a_start_in_another_unit_is_converted_and_lets_in_no_earlier_row(start, every, first, earliest):
    result = monitor(ROWS, **DATED, start=start, every=every)
    assert names(result)[0] == first and warned(result, f"they start from {first}")
    assert result.rows.used == MONTH.ge(earliest).sum()
    assert not warned(monitor(ROWS, **DATED, start=first, every=every), "they start from")
