"""The options of an analysis."""

from typing import Annotated, Any

from fairness_core.base.options import Options, file, whole
from fairness_core.rescue.rulings import NORM_SETS


class RewardSearch(Options):
    """How tier 1 searches over rewards."""

    heading = "search"

    budget: Annotated[
        int, whole("Search budget", "The largest number of sets of rewards that tier 1 tries.", 1, 500)
    ] = 30
    seed: Annotated[
        int,
        whole("Seed", "Fixes the random choices in tier 1's search and in the simulated flights."),
    ] = 0


class RescueFiles(Options):
    """What an analysis reads and writes, besides its scenario."""

    heading = "files"

    norms: Annotated[
        Any,
        file(
            "Norm set to obey",
            f"A norm set to obey: a file, or one of {', '.join(NORM_SETS)}.",
            "str, path, dict or Rulings",
        ),
    ] = None
    rulings: Annotated[
        Any,
        file(
            "Your rulings",
            "Your own rulings. They override the norm set on the findings that they answer.",
            "path, dict or Rulings",
        ),
    ] = None
    report: Annotated[Any, file("Report", "Write a self-contained report to this .html file.")] = None
    prism: Annotated[
        Any, file("Export to PRISM", "Write the world in the PRISM language to this .prism, .pm or .nm file.")
    ] = None
