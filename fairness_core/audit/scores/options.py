"""The options of the Scores step."""

from typing import Annotated

from fairness_core.audit import options
from fairness_core.audit.metrics import available
from fairness_core.base.options import Options, switch


class Scoring(Options):
    heading = "scores"

    metric: Annotated[
        str | None,
        options.metric(
            "Metric",
            "The metric to show at every threshold. The default is the first required or main metric, or "
            "else the error rate that harms people (FNR, or FPR if a positive decision is adverse).",
        ),
    ] = None
    intersection: Annotated[
        bool,
        switch(
            "Include the intersection",
            "Also show the intersection of the group columns. Its groups may be small.",
        ),
    ] = False


def movable(*, labelled: bool) -> list[str]:
    """The metrics that a threshold changes."""
    return [metric for metric in available(labelled) if metric != "base_rate"]


def first_metric(criteria: options.Criteria, *, labelled: bool) -> str:
    """Returns the first required metric, else the first main metric, else the error that harms people."""
    harmful = "selection_rate" if not labelled else "fpr" if criteria.adverse else "fnr"
    wanted = (*criteria.require, *criteria.leading(labelled=labelled))
    return next((metric for metric in wanted if metric in movable(labelled=labelled)), harmful)
