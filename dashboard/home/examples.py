"""The example of each subject that Home shows. Each is computed from one of that subject's samples."""

import sample_data
from dashboard.audit.samples import SAMPLES, opened
from fairness_core import previews
from fairness_core.audit.case import AuditCase
from fairness_core.bandit import compare_learners
from fairness_core.render.blocks import Chart
from fairness_core.rescue import load_scenario, sea_problem
from fairness_core.rescue.thresholds import threshold
from sample_data import tutoring


def audit() -> Chart:
    return previews.of_compas(AuditCase(opened("COMPAS"), SAMPLES["COMPAS"].settings).audit())


def safe_learning() -> Chart:
    study = sample_data.path(tutoring.FILE)
    comparison = compare_learners(study, **tutoring.ROLES, share={"women": 0.25})
    return previews.of_tutoring(comparison, "thompson", points=tutoring.ROLES["reward_range"][1])


def rescue() -> Chart:
    problem = sea_problem(load_scenario("price"))
    turns = {person.name: threshold(problem, person.name) for person in problem.people}
    return previews.of_rescue({name: turn.multiplier for name, turn in turns.items() if turn})
