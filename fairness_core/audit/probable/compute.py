"""One model's audit, where groups are known by probability. It has the fields of any other audit."""

from collections.abc import Sequence

import numpy as np

from fairness_core.audit.findings.compute import doubts_about_model, result_fields
from fairness_core.audit.impact.compute import AdverseImpact, Selection
from fairness_core.audit.impact_ratios import ROW, ImpactRatios
from fairness_core.audit.metrics import (
    CELLS,
    GOOD_OUTCOME,
    JUDGED_METRICS,
    available,
    check_measurable,
)
from fairness_core.audit.options import Criteria, about_fractions
from fairness_core.audit.parity import Key, very_small
from fairness_core.audit.probable.reading import Probable
from fairness_core.audit.probable.result import BY, ProbableResult, SpanAudit, SpanImpact
from fairness_core.audit.probable.spans import Span
from fairness_core.audit.rates import Group, everyone
from fairness_core.base.errors import InputError
from fairness_core.tables import Categories


def audit_probable(probable: Probable, criteria: Criteria) -> ProbableResult:
    model, people = probable.model, probable.model.people
    check_measurable([*criteria.require, *criteria.lead], people.label is not None)
    overall = everyone(model.counts(criteria.threshold), criteria.alpha)
    audit = _assess(probable, criteria, constant=overall.metrics["selection_rate"].value in (0, 1))
    doubts = doubts_about_model(model, overall, criteria) + about_fractions(
        [criteria.target, *criteria.require.values()]
    )
    return ProbableResult(
        **result_fields(model, criteria, (audit,), overall, doubts),
        selection=_selection(audit, criteria) if criteria.selection else None,
        probable=probable.columns,
        misfits=probable.misfits,
    )


def _assess(probable: Probable, criteria: Criteria, *, constant: bool) -> SpanAudit:
    people, fits = probable.model.people, probable.fits(criteria.threshold)
    keys, sizes = [(name,) for name in probable.groups], [round(size) for size in probable.sizes.tolist()]
    compared = (np.array(sizes) >= criteria.min_size) & (np.arange(len(keys)) < probable.compared)
    compared &= probable.sizes >= criteria.min_share * probable.sizes.sum()
    reference, metrics = _reference(probable, criteria), available(people.label is not None)
    spans = {
        name: Span(fits, JUDGED_METRICS[name], keys, compared, criteria.alpha)
        for name in [*metrics, *[GOOD_OUTCOME] * criteria.adverse]
    }
    parities = {
        name: span.parity(
            criteria.target_for("selection_rate" if name == GOOD_OUTCOME else name),
            constant=constant and name != "base_rate",
        )
        for name, span in spans.items()
    }
    rates = {name: span.rates(reference) for name, span in spans.items()}
    cells = ("not_selected", "selected") if people.label is None else CELLS
    counts, small = (fits.counts * people.weight_unit).tolist(), very_small(probable.sizes)
    groups = tuple(
        Group(
            key,
            sizes[row],
            dict(reversed(list(zip(cells, counts[row], strict=False)))),
            {name: rates[name][row] for name in metrics},
            bool(compared[row]),
            bool(small[row]),
            row,
        )
        for row, key in enumerate(keys)
    )
    impacts = spans[GOOD_OUTCOME if criteria.adverse else "selection_rate"].impacts(sizes, reference)
    dfpr, dfnr = (parities[name].difference if name in parities else None for name in ("fpr", "fnr"))
    return SpanAudit(
        by=(BY,),
        unknown=0,
        groups=groups,
        parity={name: parities[name] for name in metrics},
        reference=None if reference is None else keys[reference],
        equalised_odds_gap=None if dfpr is None or dfnr is None else max(dfpr, dfnr),
        dfpr=dfpr,
        dfnr=dfnr,
        good_outcome=parities.get(GOOD_OUTCOME),
        flags=_flags(impacts, keys),
        constant=constant,
        leading=criteria.leading(labelled=people.label is not None),
        purpose=criteria.framing,
        unit=people.unit,
        stratum=None,
        small_strata=(),
        weighted=people.weight is not None,
        impacts=impacts,
        good_outcome_rates=dict(zip(keys, rates.get(GOOD_OUTCOME, ()), strict=False)),
    )


def _reference(probable: Probable, criteria: Criteria) -> int | None:
    """Returns the reference group's position. There is no group column, so any column name is accepted."""
    if len(criteria.reference) > 1:
        raise InputError("Several reference groups are given for one set of probabilities.", "Give only one.")
    groups = Categories(BY, probable.groups, np.zeros(0, dtype=int))
    return next((groups.find(name, by="reference") for name in criteria.reference.values()), None)


def _highest(impacts: tuple[SpanImpact, ...]) -> int | None:
    compared = [row for row, impact in enumerate(impacts) if impact.compared]
    return max(compared, key=lambda row: impacts[row].rate, default=None)


def _flags(impacts: tuple[SpanImpact, ...], keys: Sequence[Key]) -> ImpactRatios:
    rows = [
        (row, -1, impact.n, impact.rate, impact.impact_ratio, True, _highest(impacts), False)
        for row, impact in enumerate(impacts)
        if impact.under_four_fifths
    ]
    return ImpactRatios(np.array(rows, ROW), keys).lowest_first()


def _selection(audit: SpanAudit, criteria: Criteria) -> Selection:
    """Returns adverse impact without tests or Local Law 144 tables, which both need each person's group."""
    highest = None if (row := _highest(audit.impacts)) is None else audit.impacts[row].key
    impact = AdverseImpact(audit.by, audit.reference or highest, 0, audit.impacts, highest)
    return Selection(criteria.adverse, None, (impact,), (), audit.unit, audit.weighted)
