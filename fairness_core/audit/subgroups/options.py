"""The options of the search for hidden subgroups."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from fairness_core.audit import options
from fairness_core.audit.roles import Roles
from fairness_core.base.options import Options, Texts
from fairness_core.tables.options import Bands


class Searching(Options):
    """Without `attributes`, the group columns are searched. `bands` are added to those of the audit."""

    heading = "search"

    attributes: Texts = ()
    bands: Bands = {}
    metric: Annotated[
        str | None,
        options.metric(
            "Find the worst on",
            "A metric such as fnr. The default is the purpose's first main metric. Without a purpose it is "
            "accuracy, or the selection rate if there are no true labels.",
        ),
    ] = None
    seed: options.Seed = 0

    def replaced(self, options: Mapping[str, Any]) -> Self:
        """New group columns replace the attributes that were saved."""
        return super().replaced({"attributes": (), **options} if options.get("group") else options)

    def applied_to(self, roles: Roles) -> Roles:
        """Returns the roles for reading the columns to search."""
        return roles.replaced({"group": self.attributes or roles.group, "bands": roles.bands | self.bands})

    def metric_for(self, criteria: options.Criteria, *, labelled: bool) -> str:
        usual = (*criteria.leading(labelled=labelled), "accuracy" if labelled else "selection_rate")
        return self.metric or usual[0]
