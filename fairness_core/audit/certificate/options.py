"""How a threshold is certified."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from fairness_core.audit.options import Required, Seed
from fairness_core.base.options import Options, Texts, number, switch


class Certifying(Options):
    """Without `require`, the criteria's is used.

    The groups are those of the columns `by` together; by default, of all the group columns.
    """

    heading = "certificate"

    by: Texts = ()
    require: Required = {}
    delta: Annotated[
        float,
        number(
            "δ, the risk accepted",
            "The chance of certifying a threshold that truly misses a requirement.",
            0,
            1,
            strict=True,
        ),
    ] = 0.05
    per_group: Annotated[
        bool, switch("A cut for each group", "A threshold for each group. Some laws forbid that.")
    ] = False
    seed: Seed = 0

    def replaced(self, options: Mapping[str, Any]) -> Self:
        """New group columns replace those that were saved."""
        return super().replaced({"by": (), **options} if options.get("group") else options)
