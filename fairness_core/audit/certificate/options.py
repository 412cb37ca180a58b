"""How a threshold is certified."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from fairness_core.audit.options import Criteria, Required, Seed
from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed
from fairness_core.base.options import Option, Options, Texts, number, pairs, switch

USUAL_WITHIN = 0.05
_IN_USE = replace(
    Criteria.keywords()["threshold"].option,
    label="Threshold in use",
    help="The threshold in use, or 'median'. The certified threshold is compared with this one instead of "
    "the most accurate one. It does not affect the choice.",
)


def _costs(name: str, value: Any) -> dict[str, float]:
    given = {str(error).strip().lower(): cost for error, cost in checks.as_dict(name, value).items()}
    if given and given.keys() != {"fp", "fn"}:
        raise InputError(
            f"A cost is given for {listed(given)}.",
            "Give one cost for a false positive and one for a false negative, such as fp=5 and fn=1.",
        )
    return {
        error: checks.number(f"The cost of {error}", cost, 0, strict=True) for error, cost in given.items()
    }


def _share(name: str, value: Any) -> float:
    try:
        return checks.number(name, value, 0, 1, strict=True)
    except InputError as error:
        raise InputError(error.problem, "Give a share between 0 and 1, such as 0.4 for 40%.") from None


class Certifying(Options):
    """The options of a certificate. Without `require`, the audit's required BPS is used.

    The groups are the intersection of the columns `by`, or of all group columns by default. With
    `follows_audit`, the audit's threshold is the threshold in use. It is off by default so that older
    settings files keep their results.
    """

    heading = "certificate"

    by: Texts = ()
    require: Required = {}
    delta: Annotated[
        float,
        number(
            "δ, the risk you accept",
            "The highest chance of certifying a threshold that truly misses a required BPS.",
            0,
            1,
            strict=True,
        ),
    ] = 0.05
    per_group: Annotated[
        bool,
        switch(
            "Threshold for each group", "Choose a separate threshold for each group. Some laws forbid this."
        ),
    ] = False
    seed: Seed = 0
    threshold: Annotated[float | Literal["median"] | None, _IN_USE] = None
    follows_audit: bool = False
    cost: Annotated[
        dict[str, float],
        pairs(
            "Costs of the errors",
            "The cost of a false positive and of a false negative, such as fp=5 and fn=1. The threshold is "
            "then chosen for the lowest cost instead of the highest accuracy.",
            _costs,
            "fp|fn=COST",
        ),
    ] = {}
    approve: Annotated[
        float | None,
        Option(
            "Share to approve",
            "The share of people who should get the favourable outcome, such as 0.4. The threshold is "
            "chosen to approve about this share.",
            _share,
            "float",
            "SHARE",
        ),
    ] = None
    approve_within: Annotated[
        float,
        Option(
            "Give or take",
            "How far the approved share may be from the requested share. If it is further, the result is No "
            "Solution Found.",
            _share,
            "float",
            "SHARE",
        ),
    ] = USUAL_WITHIN

    def in_use(self, criteria: Criteria) -> float | str | None:
        if self.threshold is None and (self.follows_audit or self.cost or self.approve):
            return criteria.threshold
        return self.threshold

    def replaced(self, options: Mapping[str, Any]) -> Self:
        """New group columns replace those that were saved."""
        return super().replaced({"by": (), **options} if options.get("group") else options)
