"""The worked examples that the audit page offers."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from dashboard.shared.memory import shared
from fairness_core.audit.amounts.options import Measuring
from fairness_core.audit.classes.options import Classifying
from fairness_core.audit.explanation.options import Explaining
from fairness_core.audit.settings import Settings
from fairness_core.audit.subgroups.options import Searching
from fairness_core.audit.subgroups.step import SUBGROUPS
from fairness_core.audit.training.options import Training
from fairness_core.base.options import Options
from fairness_core.tables import Source, Table, Upload, open_table
from sample_data import path


@dataclass(frozen=True)
class Sample:
    source: Callable[[], Source]
    credit: str
    options: dict[str, Any]
    subgroups: Searching | None = None
    training: Training | None = None
    explaining: Explaining | None = None
    outcomes: dict[str, Options] = field(default_factory=dict, kw_only=True)

    @property
    def settings(self) -> Settings:
        return SUBGROUPS.choose(Settings().model_copy(update=self.outcomes), self.subgroups).overridden(
            self.options | {"data_source": self.credit}
        )


def _hiring() -> Upload:
    examples = pd.read_csv(path("ll144_rule_examples.csv")).query(
        "example == 'selection' and table == 'intersectional'"
    )
    counts = examples[["sex", "race", "n", "selected"]].rename(columns={"n": "applicants"})
    return Upload("ll144_selection_example.csv", counts.to_csv(index=False).encode())


SAMPLES = {
    "COMPAS": Sample(
        lambda: path("compas_decile_counts.csv"),
        "ProPublica's COMPAS risk scores for 7,214 defendants. The true label is a new offence within two "
        "years.",
        {
            "group": ["race", "sex"],
            "score": "decile_score",
            "label": "two_year_recid",
            "count": "count",
            "keep": {"race": ["African-American", "Caucasian"]},
            "threshold": 5,
            "purpose": "risk",
        },
    ),
    "Lending (synthetic)": Sample(
        lambda: path("lending_synthetic.csv"),
        "Synthetic data: 20,000 loan applicants, scored by two models. The true label is repayment.",
        {
            "group": ["ethnicity", "sex"],
            "score": "established_score",
            "label": "repaid",
            "threshold": 0.5,
            "purpose": "lending",
        },
        Searching(attributes=("sex", "age", "ethnicity", "district"), bands={"age": (30, 45, 60)}),
        Training(
            feature=("age", "district", "income", "debt_to_income", "months_of_savings"), require={"tpr": 85}
        ),
    ),
    "Loan book (synthetic)": Sample(
        lambda: path("loan_book_synthetic.csv"),
        "Synthetic data: 32,000 loan applications over three years. It opens without true labels, because "
        "repayment is not yet known for the last six months.",
        {"group": ["ethnicity", "sex"], "prediction": "approved", "purpose": "lending"},
        explaining=Explaining(feature=("credit_score", "loan_to_value", "term_years", "predicted_grade")),
        outcomes={
            "amounts": Measuring(
                amount="interest_rate", control=("credit_score", "loan_to_value", "term_years")
            ),
            "classes": Classifying(prediction=("predicted_grade",), label=("actual_grade",)),
        },
    ),
    "Hiring": Sample(
        _hiring,
        "The worked example in New York City's rule under Local Law 144 (6 RCNY 5-301). It has no true "
        "labels.",
        {"group": ["sex", "race"], "selected": "selected", "total": "applicants", "purpose": "hiring"},
    ),
    "Berkeley": Sample(
        lambda: path("berkeley_1973.csv"),
        "Graduate admissions to six Berkeley departments in 1973 (R's UCBAdmissions). It has no true labels.",
        {
            "group": "sex",
            "selected": "admitted",
            "total": "applicants",
            "stratum": "dept",
            "purpose": "other",
        },
    ),
}


def opened(name: str) -> Table:
    return shared("audit sample", name, lambda: open_table(SAMPLES[name].source()))
