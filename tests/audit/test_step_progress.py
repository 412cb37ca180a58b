"""Each step reports progress while it computes, because a page can cancel it only at a report."""

import pytest

import evenhand
from fairness_core.catalogue import commands

LOANS, BOOK = map(evenhand.sample, ("lending_synthetic.csv", "loan_book_synthetic.csv"))
SCORED = {"group": "sex", "score": "established_score", "label": "repaid", "threshold": 0.5}
MODELS = SCORED | {"score": ["established_score", "revised_score"], "incumbent": "established_score"}
DATED = {"group": ["sex", "ethnicity"], "prediction": "approved", "period": "application_date"}


@pytest.mark.parametrize(
    ("name", "source", "given", "task", "pieces"),
    [
        ("certify", LOANS, SCORED | {"require": {"tpr": 70, "fpr": 70}}, "Choosing a threshold", 2),
        ("compare", LOANS, MODELS, "Auditing each model", 2),
        ("compare", LOANS, MODELS, "Comparing with the current model", 2),
        ("explain", LOANS, SCORED | {"feature": ["age", "district", "income"]}, "Checking the model", 3),
        ("monitor", BOOK, DATED, "Testing each period", 3),
        ("classes", BOOK, {"group": "sex", "prediction": "predicted_grade"}, "Auditing each class", 5),
    ],
)
def test_a_step_reports_each_piece_of_its_slow_work(name, source, given, task, pieces):
    reports = []
    command = next(command for command in commands() if command.name == name)
    command.run(source, given, lambda done, doing: reports.append((done, doing)))
    shares = [done for done, doing in reports if doing == task]
    assert len(set(shares)) >= pieces and shares == sorted(shares) and shares[-1] < 1
