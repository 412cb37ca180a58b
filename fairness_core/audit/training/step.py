"""Declares the step `train`."""

from fairness_core.audit.labels import grouping
from fairness_core.audit.step import Opening, Step
from fairness_core.audit.training.compute import train_model
from fairness_core.audit.training.options import Training
from fairness_core.audit.training.present import present
from fairness_core.audit.training.result import TrainedModel
from fairness_core.audit.training.words import in_brief
from fairness_core.render.blocks import Finding


def _brief(result: TrainedModel, opening: Opening) -> Finding | None:
    if not opening.terse:
        return None
    if not result.certified:
        return opening.saying("No trained model could be certified.")
    faults = in_brief(result, result.candidate) if result.candidate else ""
    return opening.saying(
        f"A trained model passes its test by {grouping(result.by)}{faults and f', but {faults}'}."
    )


TRAIN = Step(
    name="train",
    function_name="train",
    tab="Train",
    heading="A fairer model",
    purpose="a model that is trained to meet a required BPS, and certified with confidence",
    options=Training,
    run=train_model,
    present=present,
    brief=_brief,
    stage="Improve",
    heeds=("require", "threshold", "min_share", "min_size", "adverse", "purpose"),
    needs=("label",),
    ignores=("selected", "total", "tier", "stratum", "fold"),
    roles=lambda own, roles: roles.replaced({"stratum": None, "fold": None}),
    epilog="No Solution Found is a normal result, with exit status 0.",
    doc="""Trains an accurate model that meets each required BPS with confidence 1 - delta, if it can.

    The model is trained on 60% of the people, with BPS in its loss, and tested once on the rest. If it fails,
    the result is No Solution Found. Groups are used in training, but never to make a decision. With several
    group columns, the certificate covers their intersection. No decisions are needed; if you give
    `prediction` or `score`, the trained model is compared with that model.

    Returns
    -------
    TrainedModel
        If it is `certified`, `model.predict(frame)` gives 0 or 1 for each row. Otherwise `model` is None, and
        `reason` says why. `alternatives` has the accuracy and BPS of every model that was tried.

    Examples
    --------
    >>> import evenhand
    >>> loans = evenhand.sample("lending_synthetic.csv")
    >>> result = evenhand.train(
    ...     loans,
    ...     group="ethnicity",
    ...     label="repaid",
    ...     feature=["age", "district", "income", "debt_to_income", "months_of_savings"],
    ...     require={"tpr": 85},
    ... )
    >>> result.certified, len(result.model.predict(loans))
    (True, 20000)
    """,
)
