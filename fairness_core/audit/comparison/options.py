"""Which models are compared. The ranking's options are in `Ranking`, which the history subject shares."""

from typing import Annotated

from pydantic import BeforeValidator, NonNegativeInt

from fairness_core.audit.roles import Roles
from fairness_core.base.options import Options, Texts, one_text, text


class Rivals(Options):
    """Other columns of the same file to compare the audited model with, and the column of their folds.

    `other_files` counts the further files that held models. Settings cannot store those files.
    """

    heading = "ranking"

    prediction: Texts = ()
    score: Texts = ()
    fold: Annotated[str | None, BeforeValidator(lambda value: one_text("fold", value))] = None
    other_files: NonNegativeInt = 0
    incumbent: Annotated[
        str | None,
        text(
            "Current model",
            "The model that is in use today. Each other model is compared with it. A model is listed as an "
            "alternative if it is significantly less biased and within the accuracy tolerance.",
            "NAME",
        ),
    ] = None

    def beside(self, roles: Roles) -> Roles:
        both = {"prediction": roles.prediction + self.prediction, "score": roles.score + self.score}
        return roles.replaced(both | {"fold": self.fold or roles.fold})
