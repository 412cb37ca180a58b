"""Declares the step `explain`."""

from collections.abc import Mapping
from typing import Any

from fairness_core.audit.case import AuditCase
from fairness_core.audit.explanation.columns import chosen_features
from fairness_core.audit.explanation.compute import Explanation, explained_at
from fairness_core.audit.explanation.fitting import Fit, fit_gap
from fairness_core.audit.explanation.options import Explaining, rates
from fairness_core.audit.explanation.pair import choose_pair
from fairness_core.audit.explanation.present import caveat, present
from fairness_core.audit.features import with_features
from fairness_core.audit.halves import approximations
from fairness_core.audit.metrics import METRICS, check_measurable
from fairness_core.audit.reading import check_roles, with_tier
from fairness_core.audit.step import Opening, Step
from fairness_core.audit.unused import no_effect
from fairness_core.base.errors import InputError, Message, listed, option
from fairness_core.render.blocks import Finding
from fairness_core.tables import RowAccount
from fairness_core.tables.values.spelling import bare


def _metric(case: AuditCase, own: Explaining) -> str:
    labelled = bool(case.roles.label)
    name = own.metric_for(case.criteria, labelled=labelled)
    check_measurable([name, *case.criteria.lead], labelled)
    if name not in rates(labelled=labelled):
        raise InputError(
            f"A gap in {METRICS[name].name} cannot be divided into parts, because that metric is not a "
            "simple share of people.",
            "Explain the gaps in the false positive and false negative rates instead.",
        )
    return name


def _run(case: AuditCase, own: Explaining) -> Explanation:
    check_roles(with_tier(case.roles))
    criteria, metric = case.criteria, _metric(case, own)

    def fitted() -> tuple[Fit, RowAccount | None, list[str]]:
        features, codes, notes = chosen_features(case, own)
        model = case.changed(roles=with_features(case.roles, features)).model()
        pair = choose_pair(model, METRICS[metric], criteria, own)
        fit = fit_gap(model, pair, criteria.threshold, codes, case.progress)
        return (
            fit,
            model.people.rows,
            [*model.people.warnings, *notes, *approximations(model.people, "each interval")],
        )

    key = (criteria.model_dump_json(exclude={"alpha"}), own.key)
    fit, rows, notes = case.remember("explanation", key, fitted)
    return explained_at(
        fit, metric, alpha=criteria.alpha, adverse=criteria.adverse, rows=rows, warnings=notes
    )


def _idle(case: AuditCase, own: Explaining, given: Mapping[str, Any]) -> list[str]:
    criteria, groups, notes = case.criteria, case.roles.group, list[str]()
    name = own.metric_for(criteria, labelled=bool(case.roles.label))
    by = {bare(column) for column in own.by or own.focus or criteria.reference or groups[:1]}
    is_fixed = by <= {*map(bare, own.focus)} and by <= {*map(bare, criteria.reference)}
    if len(groups) > 1 and not (own.by or own.focus or criteria.reference):
        notes.append(
            Message(
                f"This explains the gap by {listed(groups[:1])}. To use another group column, give "
                f"{option('by')}."
            )
        )
    if others := [column for column in criteria.reference if bare(column) not in by]:
        notes.append(no_effect("reference", f"the comparison is not by {listed(others)}"))
    if given.get("lead") and criteria.lead != (name,):
        notes.append(
            no_effect(
                "lead", f"only one gap is explained at a time, here the gap in the {METRICS[name].name}"
            )
        )
    is_neutral = METRICS[name].higher_is_worse(True) == METRICS[name].higher_is_worse(False)
    if given.get("adverse") and is_neutral and (own.metric or not criteria.purpose):
        notes.append(
            no_effect(
                "adverse", f"it does not change whether a higher {METRICS[name].in_text} is better or worse"
            )
        )
    if is_fixed:
        notes += [
            no_effect(one, "both groups are named") for one in ("min_size", "min_share") if given.get(one)
        ]
    return notes


def _brief(result: Explanation, opening: Opening) -> Finding:
    if opening.bare:
        return opening.saying("A later section shows which features are linked to one of the gaps.")
    return opening.saying(opening.worst.headline, caveat(result))


EXPLAIN = Step(
    name="explain",
    function_name="explain",
    tab="Why",
    heading="What accounts for the gap",
    purpose="the features that account for a gap, and the proxies for the group",
    options=Explaining,
    run=_run,
    present=present,
    brief=_brief,
    heeds=("threshold", "alpha", "adverse", "purpose", "lead", "reference", "min_share", "min_size"),
    idle=_idle,
    doc="""Finds the features that account for the gap between two groups, and the proxies for the group.

    By default it explains the gap in the first main metric between the worst-off and the best-off group,
    using every usable column that has no other role. The limits are 50 features and 50 million feature
    values. The result shows association, not cause, and "explained" does not mean justified.

    Returns
    -------
    Explanation
        `gap` is the `group`'s rate minus the `reference`'s. It equals `unexplained` plus the `contribution`
        of each of the `features`, which also have `low`, `high` and `proxy_auc`.

    Examples
    --------
    >>> import evenhand
    >>> result = evenhand.explain(
    ...     evenhand.sample("lending_synthetic.csv"),
    ...     group="ethnicity",
    ...     score="established_score",
    ...     threshold=0.5,
    ...     feature=["age", "district"],
    ... )
    >>> first = result.features[0]
    >>> first.name, first.clear, first.proxy
    ('district', True, True)
    """,
)
