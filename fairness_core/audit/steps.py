"""The further steps of an audit, in the order of the tabs and of the report."""

from fairness_core.audit.amounts.step import AMOUNTS
from fairness_core.audit.certificate.step import CERTIFY
from fairness_core.audit.classes.step import CLASSES
from fairness_core.audit.comparison.step import COMPARE
from fairness_core.audit.explanation.step import EXPLAIN
from fairness_core.audit.monitoring.step import MONITOR
from fairness_core.audit.options import SharedSettings
from fairness_core.audit.scores.step import SCORES
from fairness_core.audit.step import Step
from fairness_core.audit.subgroups.step import SUBGROUPS
from fairness_core.audit.training.step import TRAIN

STEPS: tuple[Step, ...] = (
    COMPARE,
    SCORES,
    CERTIFY,
    SUBGROUPS,
    EXPLAIN,
    MONITOR,
    AMOUNTS,
    CLASSES,
    TRAIN,
)
OUTCOMES = {step: step.outcome for step in STEPS if step.outcome}


def standing_in(settings: SharedSettings) -> Step | None:
    """Returns the step whose findings replace the audit's findings, if no column holds decisions."""
    roles = settings.roles
    if roles.models or roles.total or roles.tier:
        return None
    return next((step for step in OUTCOMES if step.name == settings.stands_in), None)
