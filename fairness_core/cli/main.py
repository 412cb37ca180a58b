"""Finds the command, runs it, and turns bad input into a few plain lines and exit status 2."""

import argparse
import importlib
import sys
from collections.abc import Sequence

from fairness_core.cli.parser import Parser
from fairness_core.cli.process import BAD_INPUT, run_guarded
from fairness_core.errors import InputError

# Each is a module here with `add_arguments(parser)` and `run(options) -> int`, imported only when asked for.
COMMANDS = {
    "audit": "per-group metrics and the Bias Parity Score of one model",
    "compare": "the least biased of several models",
    "certify": "a score threshold that meets a required BPS with confidence",
    "subgroups": "the worst-treated combinations of attributes",
    "query": "the SQL that reduces a large table to the counts that an audit needs",
    "history": "accuracy and BPS against the length of history that a model sees",
    "safe": "a policy that harms no group, or No Solution Found",
    "bandits": "ordinary bandits beside the safe learner",
    "rescue": "a search-and-rescue scenario examined in three tiers",
}


def main(arguments: Sequence[str]) -> int:
    name, *rest = arguments
    return run_guarded(f"evenhand {name}", lambda: _run(name, rest))


def _run(name: str, rest: Sequence[str]) -> int:
    command = importlib.import_module(f"fairness_core.cli.{name}")
    # Flags that are not given stay out of the options, so each default lives in the function alone.
    parser = Parser(
        f"evenhand {name}", description=f"Gives {COMMANDS[name]}.", argument_default=argparse.SUPPRESS
    )
    command.add_arguments(parser)
    parser.add_argument("--json", action="store_true", default=False, help="print the result as JSON")
    try:
        return command.run(vars(parser.parse_args(rest)))
    except InputError as error:
        from fairness_core.report.terminal import printable

        print(
            f"evenhand {name}: {printable(error.problem)}\n{printable(error.cure)}".strip(), file=sys.stderr
        )
        return BAD_INPUT
