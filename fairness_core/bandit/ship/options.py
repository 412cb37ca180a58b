"""What a team asks of its experiment, besides the risk that it accepts."""

from typing import Annotated, Any

from fairness_core.bandit.options import as_chances, as_named
from fairness_core.base import checks
from fairness_core.base.errors import listed
from fairness_core.base.options import Option, Options, file, one_text, pairs


def _losses(name: str, value: Any) -> dict[str, float]:
    named = as_named(name, value)
    return {column: checks.number(f"{name} of {listed([column])}", named[column], 0) for column in named}


class Shipping(Options):
    """What is compared with what."""

    heading = "the decision"

    baseline: Annotated[
        str | None,
        Option(
            "Compare with",
            "The arm that people get if nothing is shipped, such as the control. This is the baseline. "
            "If you name no arm, the baseline is the logged mix: all arms, in the shares that the experiment "
            "used.",
            one_text,
            metavar="ARM",
        ),
    ] = None
    policy: Annotated[
        dict[str, float],
        pairs(
            "Policy to test",
            "A policy that you chose before seeing the results, as each arm's probability. An arm's name "
            "alone means that everyone gets that arm. The policy is tested on all the rows.",
            as_chances,
            "ARM=P",
        ),
    ] = {}
    max_loss: Annotated[
        dict[str, float],
        pairs(
            "Loss allowed",
            "The margin (the loss that you allow) for the reward or for one guardrail, in that column's own "
            "units. An outcome that the policy does not improve needs a margin.",
            _losses,
            "COLUMN=AMOUNT",
        ),
    ] = {}


class Papers(Options):
    """The files that are written."""

    heading = "files to write"

    report: Annotated[Any, file("Report", "An HTML report, with the decision on its first page.")] = None
    save_rule: Annotated[
        Any,
        file(
            "Rule",
            "The policy as a JSON file, to apply to new people. It is written only if the test passes.",
        ),
    ] = None
