"""Declares the step `amounts`."""

from fairness_core.audit.amounts import words
from fairness_core.audit.amounts.compute import Fitted, judged
from fairness_core.audit.amounts.options import Measuring
from fairness_core.audit.amounts.present import present
from fairness_core.audit.amounts.reading import read_amounts
from fairness_core.audit.amounts.result import AmountAudit
from fairness_core.audit.case import AuditCase
from fairness_core.audit.outcomes import without_decisions
from fairness_core.audit.step import Outcome, Step
from fairness_core.base.errors import InputError, option
from fairness_core.stats.means import FEWEST_UNITS, UNITS_PER_SQUARED_SKEW

_METHODS = (
    "A gap in an amount is a group's mean minus the reference group's mean. The adjusted gap is the group's "
    "coefficient in a least-squares fit with the controls. Standard errors are robust (HC3), or are "
    "clustered by person if people have several rows.",
    "Confidence intervals for amounts use Student's t, and are lengthened on the side of a long tail. They "
    "are approximate, and were checked by simulation. The verdicts divide α among the groups that are "
    "compared with the reference.",
    f"No verdict on an amount is given for a group with fewer than {FEWEST_UNITS} people, or fewer than "
    f"{UNITS_PER_SQUARED_SKEW} times the squared skewness. None is given if the group has almost no overlap "
    "with the reference in the controls.",
)
_LIMITS = (
    "An adjusted gap depends on its controls. A control that reflects discrimination hides part of the gap, "
    "and a missing control can create a gap. Each numeric control is assumed to have a linear effect.",
)


def _run(case: AuditCase, own: Measuring) -> AmountAudit:
    if own.log and own.max_gap >= 1:
        raise InputError(
            f"The largest acceptable gap is {own.max_gap:,.12g}, but a gap between logarithms is a share of "
            "the amount, not a number of its units.",
            f"Give {option('max_gap')} under 1, such as 0.05 for about 5%, or turn off "
            f"{option('log', True)}.",
        )

    def fit() -> Fitted:
        return Fitted.of(read_amounts(case, own), case.criteria, case.progress)

    key = (own.model_dump_json(exclude={"max_gap"}), tuple(case.criteria.reference.items()))
    return judged(case.remember("fitted amounts", key, fit), case.criteria, own)


AMOUNTS = Step(
    name="amounts",
    function_name="audit_amounts",
    tab="Amounts",
    heading="Amounts",
    purpose="raw and adjusted gaps in an amount such as pay or a price, and its errors",
    options=Measuring,
    run=_run,
    present=present,
    heeds=("alpha", "target", "reference", "min_share", "min_size"),
    roles=lambda own, roles: without_decisions(roles),
    outcome=Outcome(
        label="An amount",
        lacking="needs a column such as a price or pay",
        subject="the amount {}",
        columns=("amount", "actual"),
        measure=words.measure,
        actions=words.actions,
        methods=_METHODS,
        limits=_LIMITS,
    ),
    doc="""Reports the gaps between groups in an amount: a price, pay, a limit, or a regression's output.

    Each gap is measured from the reference group (by default the largest), in the amount's own units. With
    controls, the adjusted gap is the group's coefficient in a least-squares fit, with HC3 standard errors or
    errors clustered by `person`. The intervals are approximate. If a group is too small, its interval is None
    and no verdict is given.

    Returns
    -------
    AmountAudit
        `audits` has an entry for each group column and then one for their intersection. Each of its `groups`
        has `key`, `n`, `quantiles`, and `mean`, `gap` and `adjusted`, each with `value`, `low` and `high`.
        With `actual`, a group's `errors` has the `mean` error, its `gap`, `mae` and `rmse`.

    Examples
    --------
    >>> import evenhand
    >>> result = evenhand.audit_amounts(
    ...     evenhand.sample("loan_book_synthetic.csv"),
    ...     group="ethnicity",
    ...     amount="interest_rate",
    ...     control=["credit_score", "loan_to_value", "term_years"],
    ... )
    >>> black = result.audits[0].group("Black")
    >>> round(black.gap.value, 1), round(black.adjusted.value, 2)
    (0.5, 0.26)
    """,
)
