"""Amounts, against statsmodels, scikit-learn, Fairlearn and NumPy."""

import html

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from fairlearn.metrics import MetricFrame
from sklearn.metrics import mean_absolute_error, root_mean_squared_error

import evenhand
from fairness_core.audit.amounts import step
from fairness_core.audit.amounts.words import findings
from fairness_core.audit.case import AuditCase
from fairness_core.audit.report import audit_report
from fairness_core.audit.settings import Settings
from fairness_core.tables import open_table
from tests.audit.outcomes import payroll

PAY = {"group": "gender", "amount": "salary"}


def women(result):
    return result.audits[0].group("Female")


def finding(result):
    return findings(result, result.audits[0])[0]


@pytest.mark.parametrize(
    ("person", "raw_error", "adjusted_error"), [(None, 0.00621, 0.00569), ("idcode", 0.01343, 0.01182)]
)
def test_the_wage_gap_in_the_nls_panel(outside_data, person, raw_error, adjusted_error):
    result = evenhand.audit_amounts(
        outside_data("nls_women_panel.csv.gz"),
        group="race",
        keep={"race": [1, 2]},
        reference={"race": 1},
        amount="ln_wage",
        control=["age", "tenure", "south"],
        person=person,
    )
    found = result.audits[0].group("2")
    assert result.rows.used == 27_792
    figures = [found.gap.value, found.gap.error, found.adjusted.value, found.adjusted.error]
    assert figures == pytest.approx([-0.14323, raw_error, -0.09634, adjusted_error], abs=5e-6)
    assert (found.adjusted.high - found.adjusted.low) / 2 == pytest.approx(1.96 * adjusted_error, rel=0.02)
    assert result.audits[0].parity == {}  # a ratio of logarithms means nothing


@pytest.mark.parametrize("person", [None, "id"])
@pytest.mark.parametrize("weight", [None, "w"])
def test_gaps_and_errors_are_statsmodels(person, weight):
    """Some people are in two groups, and one control repeats another."""
    random, rows = np.random.default_rng(1), payroll()
    rows = rows.assign(
        id=random.integers(150, size=600), w=random.lognormal(0, 0.5, 600), days=rows.tenure * 365
    )
    roles = {"group": "department", "reference": "department=Sales", "person": person, "weight": weight}
    controls = {"control": ["gender", "tenure", "days"], "category": "job_level"}
    audit = evenhand.audit_amounts(rows, amount="salary", **roles, **controls).audits[0]
    errors = {"cov_type": "cluster", "cov_kwds": {"groups": rows.id}} if person else {"cov_type": "HC3"}
    for kind, terms in {"gap": "", "adjusted": " + gender + tenure + C(job_level)"}.items():
        model = smf.wls(
            f"salary ~ C(department, Treatment('Sales')){terms}", rows, weights=rows.w if weight else 1.0
        )
        theirs = model.fit(**errors)
        ours = [getattr(audit.group(name), kind) for name in ("Design", "Support")]
        assert [gap.value for gap in ours] == pytest.approx(theirs.params.filter(like="department").tolist())
        assert [gap.error for gap in ours] == pytest.approx(theirs.bse.filter(like="department").tolist())


def test_errors_are_fairlearns_and_quantiles_numpys_where_some_actual_values_are_missing():
    rows = payroll()
    rows["quote"] = rows.salary + np.random.default_rng(2).normal(-900 * (rows.gender == "Female"), 1000)
    rows.loc[:49, "salary"] = np.nan
    result, known = (
        evenhand.audit_amounts(rows, group="gender", amount="quote", actual="salary"),
        rows.dropna(),
    )
    metrics = {
        "mae": mean_absolute_error,
        "rmse": root_mean_squared_error,
        "mean": lambda y, q: (q - y).mean(),
    }
    theirs = MetricFrame(
        metrics=metrics, y_true=known.salary, y_pred=known.quote, sensitive_features=known.gender
    )
    for group in (audit := result.audits[0]).groups:
        assert {name: getattr(group.errors, name).value for name in metrics} == pytest.approx(
            theirs.by_group.loc[group.key[0]].to_dict()
        )
        own = rows.quote[rows.gender == group.key[0]]
        assert [*group.quantiles.values()] == pytest.approx(np.quantile(own, [0.1, 0.25, 0.5, 0.75, 0.9]))
    assert [audit.parity[name].bps for name in ("mae", "rmse")] == pytest.approx(
        100 * theirs.ratio()[["mae", "rmse"]].to_numpy(float)
    )
    assert result.rows.used == 600 and "50 of 600 rows have no number in 'salary'" in result.warnings[0]
    assert (
        "when quote is compared with salary, the mean error is" in finding(result).headline
        and finding(result).tone == "bad"
    )


def test_a_row_of_counts_is_that_many_rows():
    rows = payroll(150).assign(n=np.resize([1, 3, 2], 150))
    counted = evenhand.audit_amounts(rows, **PAY, control="tenure", count="n").to_frame()
    repeated = evenhand.audit_amounts(rows.loc[rows.index.repeat(rows.n)], **PAY, control="tenure").to_frame()
    pd.testing.assert_frame_equal(counted, repeated)


def test_a_gap_in_rates_is_a_finding_though_their_bps_meets_the_target():
    random, group = np.random.default_rng(3), np.resize(["a", "b"], 4000)
    rows = pd.DataFrame({"race": group, "interest_rate": random.normal(6.5 + 0.87 * (group == "b"), 1)})
    result = evenhand.audit_amounts(rows, group="race", amount="interest_rate")
    assert result.audits[0].parity["mean"].verdict == "meets" and finding(result).tone == "bad"
    split = evenhand.audit(rows, group="race", score="interest_rate", threshold="median")
    assert any("the command `amounts`" in warning for warning in split.warnings)
    scored = evenhand.audit(
        rows.rename(columns={"interest_rate": "risk"}), group="race", score="risk", threshold=7
    )
    assert not scored.warnings


@pytest.mark.parametrize(
    ("most", "verdict"), [(0, "below"), (1000, "below"), (3000, "inconclusive"), (5000, "meets")]
)
def test_the_verdict_is_on_the_adjusted_gap_against_the_acceptable_one(most, verdict):
    result = evenhand.audit_amounts(payroll(), **PAY, control="job_level", max_gap=most)
    assert result.audits[0].verdict == verdict
    assert finding(result).tone != "good"  # the raw gap is wider than any of these


def test_a_gap_that_the_controls_account_for_is_not_called_fine():
    rows = payroll().assign(salary=lambda rows: 1000.1 * rows.job_level)
    result = evenhand.audit_amounts(rows, **PAY, control="job_level")
    assert (women(result).adjusted.value, women(result).adjusted.differs) == (0, False)
    assert "is not statistically significant after allowing for job_level" in finding(result).headline
    assert finding(result).tone == "unsure" and "reflects discrimination" in finding(result).detail


@pytest.mark.parametrize("control", ["wing", "height"])
def test_groups_that_do_not_overlap_get_a_warning_and_no_adjusted_verdict(control):
    rows = payroll()
    rows = rows.assign(wing=rows.gender.str[0] + " wing", height=rows.tenure + 100 * (rows.gender == "Male"))
    result = evenhand.audit_amounts(rows, **PAY, control=control)
    assert (women(result).adjusted.verdict, women(result).adjusted.low) == ("undefined", None)
    assert (women(result).adjusted.value is None) == (control == "wing")
    assert any(f"values of '{control}' that do not occur in “Male”" in one for one in result.warnings)
    assert "cannot say how much of that remains" in finding(result).headline


def test_the_verdict_is_withheld_for_a_small_group_of_skewed_amounts_and_logarithms_restore_it():
    group = np.repeat(["few", "many"], [40, 2000])
    amount = np.random.default_rng(4).lognormal(10 - (group == "few"), 1.2)
    plain, logged = (evenhand.audit_amounts(group=group, amount=amount, log=log) for log in (False, True))
    assert plain.audits[0].verdict == "undefined" and plain.audits[0].group("few").gap.low is None
    assert finding(plain).tone == "unsure" and "try `log=True`" in plain.warnings[0]
    assert logged.audits[0].verdict == "below"
    assert logged.audits[0].group("few").gap.value == pytest.approx(
        np.log(amount[:40]).mean() - np.log(amount[40:]).mean()
    )


def test_every_row_is_accounted_for(evenhand_json, tmp_path):
    rows = payroll().astype({"salary": object, "tenure": object})
    rows.loc[:2, "salary"], rows.loc[2:6, "tenure"], rows.loc[10:11, "gender"] = None, None, "Not stated"
    rows.to_csv(file := tmp_path / "pay.csv", index=False)
    printed = evenhand_json("amounts", file, "--group=gender", "--amount=salary", "--control=tenure")
    left_out = {"no value in 'salary'": 3, "no value in 'tenure'": 4}
    assert printed["rows"] == {"read": 600, "used": 593, "left_out": left_out}
    (audit,) = printed["audits"]
    assert (audit["unknown"], sum(group["n"] for group in audit["groups"])) == (2, 591)
    assert all(
        {"value", "low", "high"} <= audit["groups"][0][name].keys() for name in ("mean", "gap", "adjusted")
    )


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"amount": None}, "No column holds the amounts"),
        ({"amount": "department"}, "department"),
        ({"control": "gender"}, "'gender' has more than one role"),
        ({"control": "salary"}, "'salary' has more than one role"),
        ({"control": "rank"}, "rank"),
        ({"category": "employee_id"}, "the limit is 100"),
        ({"amount": "change", "log": True}, "no logarithm"),
        ({"max_gap": -1}, "at least 0"),
        ({"threshold": 5}, "no option 'threshold'"),
    ],
)
def test_bad_input_is_refused(options, problem):
    rows = payroll(200).assign(change=lambda rows: rows.tenure - 5)
    with pytest.raises(evenhand.InputError, match=problem):
        evenhand.audit_amounts(rows, **PAY | options)


@pytest.mark.parametrize(
    "rows",
    [
        {"group": ["a"] * 12, "amount": range(12)},
        {"group": ["a", "b"], "amount": [1.5, 2], "actual": [None, 3], "control": [1, 2]},
        {"group": ["a", "b"] * 20, "amount": [0] * 40, "actual": [0] * 40, "control": [7] * 40},
        {
            "group": [f"g{n % 70}" for n in range(1400)],
            "amount": range(-700, 700),
            "person": [*range(700)] * 2,
        },
    ],
)
def test_odd_data_still_give_a_report(rows, tmp_path):
    result = evenhand.audit_amounts(**rows, report=tmp_path / "odd.html")
    assert finding(result).tone != "bad"


def test_the_sliders_never_go_back_to_the_rows(monkeypatch):
    settings = Settings.load({"roles": {"group": "gender"}, "amounts": {"amount": "salary"}}, "settings")
    case = AuditCase(open_table(payroll()), settings)
    first = women(step.AMOUNTS.result(case)).gap
    monkeypatch.setattr(step, "read_amounts", None)
    criteria = case.criteria.replaced({"alpha": 0.2, "target": 90, "min_size": 5})
    moved = case.changed(criteria=criteria, amounts=settings.amounts.replaced({"max_gap": 9}))
    assert first.low < women(step.AMOUNTS.result(moved)).gap.low < first.value


def test_the_report_opens_with_the_finding_and_saved_settings_repeat_it(tmp_path):
    rows = payroll().replace({"Female": "<b>F</b>"})
    files = {"report": tmp_path / "pay.html", "save_settings": tmp_path / "pay.json"}
    result = evenhand.audit_amounts(rows, **PAY, control="job_level", auditor="A. Jones", **files)
    body = files["report"].read_text(encoding="utf-8").partition("<body>")[2]
    opening, _, rest = html.unescape(body).partition("What was audited")
    assert finding(result).headline in opening and "<b>F</b>" not in body
    assert all(part in rest for part in ("HC3", "Row summary", "A. Jones", "Amounts: control"))
    assert evenhand.audit_amounts(rows, settings=files["save_settings"]).to_dict() == result.to_dict()
    case = AuditCase(open_table(rows), Settings.load(files["save_settings"], "settings"))
    assert audit_report(case).xlsx()
    with pytest.raises(evenhand.InputError, match="Use the command `amounts`"):
        evenhand.audit(rows, settings=files["save_settings"])


@pytest.mark.parametrize("sign", ["$", "£", "USD "])
def test_whole_sums_with_a_currency_sign_are_thousands(sign):
    rows = payroll().assign(sales=lambda rows: 1000 + (rows.tenure * 1000).round())
    written = rows.assign(**{name: rows[name].map(f"{sign}{{:,.0f}}".format) for name in ("salary", "sales")})
    found, plain = (evenhand.audit_amounts(one, **PAY, control="sales") for one in (written, rows))
    assert women(found) == women(plain)
    assert evenhand.guess(written, "amounts")["amount"] == "salary"


def test_a_comma_with_no_currency_sign_is_still_asked_about():
    rows = payroll()
    with pytest.raises(evenhand.InputError, match="thousands or decimals"):
        evenhand.audit_amounts(rows.assign(salary=rows.salary.map("{:,.0f}".format)), **PAY)


def test_an_acceptable_gap_in_money_is_not_applied_to_logarithms():
    with pytest.raises(evenhand.InputError, match="not a number of its units"):
        evenhand.audit_amounts(payroll(), **PAY, log=True, max_gap=1000)
    result = evenhand.audit_amounts(payroll(), **PAY, log=True, max_gap=0.5)
    assert "within the limit of 0.5 (about 64.9%)" in finding(result).headline


def test_a_panel_is_noticed_and_a_branch_is_not_taken_for_a_person():
    def is_noticed(rows, **options):
        result = evenhand.audit_amounts(rows, **PAY, **options)
        return any("several rows each" in warning for warning in result.warnings)

    once = payroll(200).assign(branch_id=np.arange(200) % 40)
    panel = pd.concat([once, once.assign(salary=once.salary + 500)])
    assert is_noticed(panel) and evenhand.guess(panel, "amounts")["person"] == "employee_id"
    assert not is_noticed(panel, person="employee_id")
    assert not is_noticed(once) and "person" not in evenhand.guess(once, "amounts")


def test_the_printed_result_accounts_for_a_few_blank_amounts():
    rows = payroll()
    rows.loc[:1, "salary"] = np.nan
    said = step.present(evenhand.audit_amounts(rows, **PAY))[-1].text
    assert "uses 598 of 600 rows" in said and "no value in 'salary'" in said


@pytest.mark.parametrize("flags", [["--probable", "p"], ["--probable=p"]])
def test_another_commands_flag_is_refused_with_that_commands_name(evenhand, flags):
    status, _, errors = evenhand("amounts", "pay.csv", "--amount", "pay", *flags)
    assert status == 2 and "no option --probable, which belongs to 'audit'" in errors
