"""The options for training a fairer model, and for the files that training writes."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from fairness_core.audit.features import Features
from fairness_core.audit.options import Required, Seed
from fairness_core.base.options import Options, Texts, choice, file, number, switch
from fairness_core.base.stored import Part
from fairness_core.learning.models import MODELS


class Attempt(Part):
    """One test on held-out people. `data` is the file's SHA-256, and `settings` says what was tried."""

    data: str
    settings: str
    delta: float
    certified: bool

    def to_dict(self) -> dict[str, Any]:
        return self.model_dump()


class Training(Options):
    """The options for training. The defaults are the audit's required BPS and every usable column.

    The groups are the intersection of the columns `by`, or of all group columns by default. `attempts` are
    the earlier tests. Those made on other files do not count.
    """

    heading = "training"

    by: Texts = ()
    feature: Features = ()
    require: Required = {}
    model: Annotated[
        str,
        choice(
            "Kind of model",
            "Logistic regression is quick and has coefficients. Gradient boosting is often more accurate. "
            "The neural network, from the BPS paper, is slow.",
            {name: kind.title[0].upper() + kind.title[1:] for name, kind in MODELS.items()},
        ),
    ] = "logistic"
    delta: Annotated[
        float,
        number(
            "δ, the risk you accept",
            "The highest chance of certifying a model that truly misses a required BPS.",
            0,
            1,
            strict=True,
        ),
    ] = 0.05
    seed: Seed = 0
    alternatives: Annotated[
        bool,
        switch(
            "Alternatives",
            "Also train comparison models: some that drop one feature each, and some aimed at other BPS "
            "values. This is on by default. Turning it off is much quicker and certifies the same model.",
        ),
    ] = True
    attempts: tuple[Attempt, ...] = ()

    def replaced(self, options: Mapping[str, Any]) -> Self:
        """A call's group columns replace those that were saved."""
        saved = {"by": ()} if options.get("group") else {}
        return super().replaced({**saved, **options})


class Outputs(Options):
    """The files to read and write. They are never saved in a settings file."""

    heading = "output files"

    predict: Annotated[
        Any,
        file(
            "New people",
            "A second file with the same features, for the model to make decisions on.",
            "path or table",
        ),
    ] = None
    predictions: Annotated[
        Any,
        file(
            "Predictions", "Write the second file, with the certified model's decisions, to this .csv file."
        ),
    ] = None
    coefficients: Annotated[
        Any, file("Coefficients", "Write a certified logistic model's coefficients to this .csv file.")
    ] = None
    record: Annotated[
        Any,
        file(
            "Record",
            "Add every alternative that was tried to this .csv file. Give the same file each time, so that "
            "your attempts are counted.",
        ),
    ] = None
