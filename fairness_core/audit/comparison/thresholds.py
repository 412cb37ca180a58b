"""The `threshold` option where there are several models: one for all, or one for each."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from fairness_core.audit.options import Criteria
from fairness_core.audit.step import S
from fairness_core.base import checks
from fairness_core.base.errors import InputError, listed
from fairness_core.tables.values.spelling import bare

Each = Sequence[Any] | Mapping[str, Any]
_ONE = Criteria.keywords()["threshold"]
EACH_THRESHOLD = {
    "threshold": _ONE._replace(
        option=replace(
            _ONE.option,
            help=f"{_ONE.option.help} Give one threshold for all scores, one for each score in order, or "
            "SCORE=THRESHOLD.",
            accepts="float, 'median', list or dict",
            repeats=True,
        )
    )
}


def split_thresholds(option: Any) -> tuple[Any, Each]:
    """Returns the common threshold (or None) and the thresholds for single scores, in order or by name."""
    if isinstance(option, Mapping):
        return None, option
    given = checks.as_list(option)
    named = [item for item in given if isinstance(item, str) and "=" in item]
    plain = [item for item in given if item not in named]
    if named and len(set(plain)) > 1:
        raise InputError(
            "Some thresholds name their score, and several do not.", "Write each as SCORE=THRESHOLD."
        )
    if named or len(set(plain)) == 1:
        return next(iter(plain), None), checks.as_dict("threshold", named)
    return None, plain


def with_thresholds(settings: S, common: Any, each: Each, models: Sequence[str]) -> S:
    """Returns the settings with these thresholds. A `common` threshold replaces all the saved ones.

    `models` names the models that have scores.
    """
    scores = settings.roles.score
    if not isinstance(each, Mapping):
        names = scores if len(each) == len(scores) else models
        if len(each) != len(names):
            raise InputError(
                f"There are {len(each)} thresholds for the scores {listed(models)}.",
                "Give one threshold for all, or one for each in that order.",
            )
        each = dict(zip(names, each, strict=True))
    known = {*models, *map(bare, scores)}
    if strange := [name for name in each if name not in known and bare(str(name)) not in known]:
        problem = f"A threshold is given for {listed(strange)}, which is not a score."
        raise InputError(problem, f"Use {listed(dict.fromkeys([*scores, *models]))}.")
    saved = settings.ranking.thresholds if common is None else {}
    return settings.model_copy(
        update={"ranking": settings.ranking.replaced({"thresholds": {**saved, **each}})}
    )
