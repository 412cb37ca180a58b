"""Which gap is explained, and by which features."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from fairness_core.audit import options
from fairness_core.audit.features import Features
from fairness_core.audit.metrics import METRICS, available
from fairness_core.base import checks
from fairness_core.base.options import Options, pairs, values


def _groups(name: str, value: Any) -> dict[str, str]:
    return {column: str(group) for column, group in checks.as_dict(name, value).items()}


class Explaining(Options):
    """The options of an explanation. By default, every usable column without another role is a feature."""

    heading = "explanation"

    feature: Features = ()
    category: Annotated[
        tuple[str, ...],
        values(
            "Numbers that are categories",
            "Features whose numbers are codes and not amounts, such as a branch number.",
            "COL",
        ),
    ] = ()
    metric: Annotated[
        str | None,
        options.metric(
            "Gap in",
            "The rate whose gap is explained. The default is the first main metric, or else the selection "
            "rate.",
        ),
    ] = None
    by: Annotated[
        tuple[str, ...],
        values(
            "Compare by",
            "The group column to compare by. Give all the group columns for their intersection. The default "
            "is the column that the focus or the reference names, or else the first group column.",
            "COL",
        ),
    ] = ()
    focus: Annotated[
        dict[str, str],
        pairs(
            "Group",
            "The group whose gap is explained. The default is the worst-off group.",
            _groups,
            "COL=VALUE",
        ),
    ] = {}

    def replaced(self, options: Mapping[str, Any]) -> Self:
        """New group columns replace the groups that were saved."""
        return super().replaced({"by": (), "focus": {}, **options} if options.get("group") else options)

    def metric_for(self, criteria: options.Criteria, *, labelled: bool) -> str:
        leading = (name for name in criteria.leading(labelled=labelled) if name in rates(labelled=labelled))
        return self.metric or next(leading, "selection_rate")


def rates(*, labelled: bool) -> list[str]:
    """Returns the metrics that are a simple share of people. Only their gaps can be divided into parts."""
    return [name for name in available(labelled) if METRICS[name].is_plain_share]
