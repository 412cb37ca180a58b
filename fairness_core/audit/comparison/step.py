"""Declares the step `compare`."""

from dataclasses import replace

from fairness_core.audit.case import AuditCase
from fairness_core.audit.comparison.compute import Comparison, Contender, compare_models, contenders
from fairness_core.audit.comparison.incumbent import model_named
from fairness_core.audit.comparison.options import Rivals
from fairness_core.audit.comparison.present import on_paper, present
from fairness_core.audit.options import Criteria, Ranking
from fairness_core.audit.step import Opening, Step
from fairness_core.base.prose import counted
from fairness_core.render.blocks import Finding


def contenders_in(case: AuditCase) -> list[Contender]:
    """A model for each column of decisions or scores that the roles name, in each file."""

    def find() -> list[Contender]:
        grids = case.grids()
        return [
            contender
            for name, grid in grids.items()
            for contender in contenders(grid, prefix=name if len(grids) > 1 else "", sweeping=case.sweeping)
        ]

    return case.remember("contenders", None, find)


def _run(case: AuditCase, rivals: Rivals) -> Comparison:
    models, incumbent = contenders_in(case), rivals.incumbent
    if (absent := rivals.other_files - len(case.others)) <= 0:
        return compare_models(models, case.criteria, case.settings.ranking, incumbent, case.progress)
    found = model_named(incumbent, [one.name for one in models]) if incumbent and models[1:] else None
    result = compare_models(models, case.criteria, case.settings.ranking, found, case.progress)
    warning = (
        f"The saved settings also compared the models in {counted(absent, 'other file')}. This ranking "
        "leaves those models out. Give the files again to include them."
    )
    warning += " Nothing is compared with the current model." * bool(incumbent and not found)
    return replace(result, warnings=(warning, *result.warnings))


def _brief(result: Comparison, opening: Opening) -> Finding | None:
    """Gives any finding about the current model, and then the choice among all the models."""
    if not opening.terse:
        if not result.rivals:
            return None
        against, choice = opening.findings
        return opening.saying(
            f"{against.headline} {choice.headline}", against.detail * (len(result.rivals) == 1)
        )
    doubt = ", with reservations" * (
        (opening.findings[-1] if result.rivals else opening.worst).tone == "unsure"
    )
    chosen = f"The comparison of models chooses {result.selected}{doubt}. That model may still be unfair."
    chosen = "No model in the comparison qualifies." if result.selected is None else chosen
    kind = "less discriminatory alternative"
    found = counted(len(result.alternatives), kind) if result.alternatives else f"no {kind}"
    return opening.saying(
        f"The comparison shows {found} to the current model. " * bool(result.rivals) + chosen
    )


COMPARE = Step(
    name="compare",
    function_name="compare",
    tab="Models",
    heading="Models compared",
    purpose="the least biased of several models",
    options=Rivals,
    run=_run,
    present=present,
    brief=_brief,
    on_paper=on_paper,
    stage="Improve",
    heeds=(*Criteria.model_fields, *Ranking.model_fields),
    ignores=("tier", "selection", "law_tables"),
    roles=Rivals.beside,
    doc="""Finds the least biased model that is nearly as accurate as the best and meets each required BPS.

    Each column of decisions or scores in each source is a model. Pass a dict of sources, or of arrays, to
    name the models. Name the current model as the `incumbent` to compare each other model with it.

    Returns
    -------
    Comparison
        `selected` names the chosen model, or is None. `choice.standings` has every model's standing, and
        `models` each one's audit. With an incumbent, `alternatives` names the less discriminatory
        alternatives, and `rivals` has each model's change in BPS and accuracy, with intervals.

    Examples
    --------
    >>> import evenhand
    >>> result = evenhand.compare(
    ...     evenhand.sample("lending_synthetic.csv"),
    ...     group="ethnicity",
    ...     score=["established_score", "revised_score"],
    ...     threshold=0.5,
    ...     label="repaid",
    ...     incumbent="established_score",
    ... )
    >>> result.selected, result.alternatives
    ('revised_score', ('revised_score',))
    """,
)
