"""Lessons on what an audit can and cannot show."""

from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from dashboard.audit.data import open_in_audit
from dashboard.audit.samples import SAMPLES, opened
from dashboard.lessons.lesson import Lesson, Onward, control
from dashboard.shared.memory import shared
from dashboard.shared.visit import go_to
from fairness_core.audit.case import AuditCase
from fairness_core.audit.impact.compute import AdverseImpact
from fairness_core.audit.settings import Settings
from fairness_core.lessons import checking, impossibility, intersections, proxies, simpson, small_samples
from fairness_core.lessons.scene import Scene
from fairness_core.tables import Upload

_DECILES = range(1, 11)
_VIEWS = ["sex", "race", "sex & race"]
_SMALL_PERCENT = 2.0
_TRUE_BPS = (80, 85, 90, 95, 100)


def _sample(name: str, **criteria: Any) -> AuditCase:
    return AuditCase(opened(name), SAMPLES[name].settings.overridden(criteria), sweeping=True)


def _impacts(name: str, **criteria: Any) -> tuple[AdverseImpact, ...]:
    result = shared("lessons:audit", (name, *criteria.items()), lambda: _sample(name, **criteria).audit())
    assert result.selection
    return result.selection.impacts


def _to_sample(label: str, sample: str, answers: dict[str, Any], step: str = "Selection") -> Onward:
    link = {f"audit.{sample.lower()}.{name}": value for name, value in answers.items()}
    return Onward(label, lambda: go_to("audit", {"choice.data": sample, "step": step} | link))


def _to_audit(label: str, name: str, rows: Callable[[], pd.DataFrame], **roles: str) -> Onward:
    def go() -> None:
        settings = Settings().overridden(roles | {"data_source": "Synthetic data from a lesson."})
        open_in_audit(Upload(name, rows().to_csv(index=False).encode()), settings)

    return Onward(label, go)


def _impossibility(*thresholds: int) -> Scene:
    attempts = shared(
        "lessons:attempts", None, lambda: impossibility.every_attempt(_sample("COMPAS").model(), _DECILES)
    )
    return impossibility.scene(attempts[thresholds], attempts)


def _small_samples(size: int, number: int) -> Scene:
    alarms = shared("lessons:draws", size, lambda: small_samples.false_alarms(size))
    return small_samples.scene(size, number, alarms)


def _false_alarms(bps: int) -> checking.FalseAlarms:
    return shared("lessons:runs", bps, lambda: checking.false_alarms(bps))


def _intersections(by: str, leave_out: bool) -> Scene:
    shares = (_SMALL_PERCENT * leave_out / 100, 0.0)
    return intersections.scene(*(_impacts("Hiring", min_share=share)[_VIEWS.index(by)] for share in shares))


def _simpson(within: bool) -> Scene:
    women = _impacts("Berkeley")[0].groups[0]
    return simpson.scene(women, _sample("Berkeley").model().counts(None), within=within)


def _hiring(percent: int, sees_district: bool) -> tuple[proxies.Hiring, proxies.Hiring]:
    return proxies.decisions(percent / 100, sees_district=sees_district)


LESSONS = {
    "Impossibility": Lesson(
        "Can a risk score be fair in every sense at once?",
        "These are ProPublica's data on COMPAS, which scores a defendant's risk from 1 to 10. A score at or "
        "above the threshold is high-risk. Try to give all three metrics a Bias Parity Score (BPS) of "
        f"{impossibility.GOAL} or more. The BPS is the lower rate as a percentage of the higher.",
        tuple(
            control(
                st.slider,
                group,
                f"Threshold, {group}",
                5,
                min_value=_DECILES[0],
                max_value=_DECILES[-1],
            )
            for group in ("African-American", "Caucasian")
        ),
        _impossibility,
        lambda _, threshold: _to_sample(
            f"Audit COMPAS at {threshold} for all",
            "COMPAS",
            {"decile_score.threshold": threshold},
            "Findings",
        ),
    ),
    "Small samples": Lesson(
        "Can a perfectly fair model fail the four-fifths rule?",
        "The rule flags a group whose selection rate is under 0.8 times the highest group's rate. Draw "
        "several random samples from a fair model. Then make the groups larger.",
        (
            control(
                st.select_slider,
                "size",
                "People in each group",
                200,
                options=(20, 50, 100, 200, 500, 1000, 2000, 5000),
            ),
            control(
                st.number_input,
                "draw",
                "Draw number",
                1,
                min_value=1,
                max_value=small_samples.DRAWS,
                help="Press + to draw another sample.",
            ),
        ),
        _small_samples,
        lambda size, number: _to_audit(
            "Audit this draw",
            "fair_model_synthetic.csv",
            lambda: small_samples.draw(size, number),
            group="group",
            selected="selected",
            total="total",
        ),
    ),
    "Checking monthly": Lesson(
        "Why does checking every month raise false alarms?",
        "The Bias Parity Score (BPS) is one group's rate as a percentage of a higher group's rate. This "
        f"synthetic model always meets its target of {checking.TARGET}, so every alarm is false. Compare one "
        "month of checking with three years.",
        (
            control(st.slider, "months", "Months of checking", 36, min_value=1, max_value=checking.MONTHS),
            control(
                st.select_slider,
                "bps",
                "True BPS",
                80,
                options=_TRUE_BPS,
                help="The lower group's true selection rate, as a percentage of the higher group's rate.",
            ),
        ),
        lambda months, bps: checking.scene(_false_alarms(bps), months),
        lambda *_: Onward(
            "See monthly checks on loans",
            lambda: go_to("audit", {"choice.data": "Loan book (synthetic)", "step": "Over time"}),
        ),
        prepare=lambda: map(_false_alarms, _TRUE_BPS),
    ),
    "Intersections": Lesson(
        "If sex passes and race passes, does everyone pass?",
        "This is the example in New York City's hiring rule (Local Law 144). The four-fifths rule flags a "
        "group that is selected at under 0.8 times the highest rate. Compare by sex, by race, and by both.",
        (
            control(st.radio, "by", "Compare by", _VIEWS[0], options=_VIEWS, horizontal=True),
            control(st.toggle, "small", f"Leave out groups under {_SMALL_PERCENT:g}%", False),
        ),
        _intersections,
        lambda by, leave_out: _to_sample(
            "Open the selection audit", "Hiring", {"by": by, "min_share": _SMALL_PERCENT * leave_out}
        ),
    ),
    "Simpson's paradox": Lesson(
        "Can the total show a gap that the parts do not show?",
        "These are the applicants to Berkeley's six largest departments in 1973. Each department made its "
        "own decisions. Compare the overall rates with the rates in each department.",
        (control(st.toggle, "within", "Look within departments", False),),
        _simpson,
        lambda within: _to_sample(
            "Open the selection audit", "Berkeley", {"stratum": "dept" if within else "(none)"}
        ),
    ),
    "Proxies": Lesson(
        "Is a model fair if it never sees the group?",
        "A model learns from past hiring that was biased against Group B. It can use each person's merit and "
        "district, but never their group. Change how far apart the groups live.",
        (
            control(
                st.slider,
                "segregation",
                "Segregation",
                80,
                min_value=0,
                max_value=100,
                step=5,
                format="%d%%",
                help="At 0% the groups live side by side. At 100% each group has its own district.",
            ),
            control(st.toggle, "district", "The model sees the district", True),
        ),
        lambda percent, sees: proxies.scene(*_hiring(percent, sees), sees_district=sees),
        lambda percent, sees: _to_audit(
            "Audit these decisions",
            "proxy_hires_synthetic.csv",
            lambda: _hiring(percent, sees)[1].to_frame(),
            group="group",
            prediction="hired",
        ),
    ),
}
