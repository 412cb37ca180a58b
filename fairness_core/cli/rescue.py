"""`evenhand rescue`."""

import argparse
from typing import Any

from fairness_core.base.saving import check_destination, write_file
from fairness_core.cli.output import call_and_print
from fairness_core.rescue import NORM_SETS, PRESETS, analyse, to_prism
from fairness_core.rescue.analysis import REPORT_SUFFIXES
from fairness_core.rescue.consequences import BUDGET
from fairness_core.rescue.present.summary import describe


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SCENARIO", help=f"a JSON file, or one of {', '.join(PRESETS)}")
    parser.add_argument(
        "--norms", metavar="FILE", help=f"a norm set to obey, or one of {', '.join(NORM_SETS)}"
    )
    parser.add_argument("--rulings", metavar="FILE", help="your own rulings, which replace the norm set's")
    parser.add_argument("--budget", type=int, help=f"the most rewards that tier 1 tries (default: {BUDGET})")
    parser.add_argument("--seed", type=int, help="for tier 1's search and simulations (default: 0)")
    parser.add_argument("--report", metavar="FILE", help="write a self-contained HTML report")
    parser.add_argument("--prism", metavar="FILE", help="write the world in the PRISM language")


def run(options: dict[str, Any]) -> int:
    if path := options.pop("prism", None):
        inputs = [options.get(name) for name in ("source", "norms", "rulings")]
        check_destination(path, [".prism", ".pm", ".nm"], inputs=inputs)
        check_destination(options.get("report"), REPORT_SUFFIXES, inputs=inputs)
        write_file(path, to_prism(options["source"]).encode())
    call_and_print(analyse, options, describe)
    return 0
