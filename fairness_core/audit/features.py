"""The features of the people in an audit, for the steps that explain a gap or train a model."""

from typing import Annotated

from fairness_core.audit.roles import Roles
from fairness_core.tables.options import columns

Features = Annotated[
    tuple[str, ...],
    columns("Features", "What was known about each person when the decision was made."),
]


class WithFeatures(Roles):
    """Roles that also read `features`. With these roles, a file needs no decisions."""

    feature: Features = ()


def with_features(roles: Roles, features: tuple[str, ...]) -> WithFeatures:
    return WithFeatures().replaced({**dict(roles), "feature": features})
