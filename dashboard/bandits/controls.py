"""The page's controls, each of which sets an option of a `BanditCase`."""

from dataclasses import replace

import streamlit as st

from dashboard.bandits.sources import OpenLog
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.options import Sampling
from fairness_core.bandit.ordinary.estimates import ESTIMATORS
from fairness_core.bandit.ordinary.options import Replaying
from fairness_core.bandit.ordinary.replay import LONGEST_UNASKED
from fairness_core.bandit.safe.options import PRESETS, Safety, SafetyOptions
from fairness_core.stats.bounds import BOUNDS

DELTAS = (0.001, 0.002, 0.005, *(n / 100 for n in range(1, 11)), 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
TAUS = (0, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10)
_MOST_SIMULATED = 50_000
_ALGORITHMS = PRESETS | {"thesis, all": "Thesis, testing every group"}
_LONG = "Allow a long replay"


def ask_for_sliders(case: Case, rest: BanditCase) -> BanditCase:
    """`rest` with δ, ε and τ as their sliders stand."""

    def stops(options: type[SafetyOptions | Replaying], name: str, values: tuple[float, ...]) -> float:
        option, default, *_ = options.keywords()[name]
        return case.ask(st.select_slider, name, option.label, default, options=values, help=option.help)

    delta = stops(SafetyOptions, "delta", DELTAS)
    epsilon = case.field(Replaying, "epsilon", widget=st.slider, step=0.01, format="%.2f")
    replaying = rest.replaying.replaced({"epsilon": epsilon, "tau": stops(Replaying, "tau", TAUS)})
    return replace(rest, safety=replace(rest.safety, delta=delta), replaying=replaying)


def ask_for_the_rest(case: Case, opened: OpenLog) -> tuple[BanditCase, list[str]]:
    """Also a warning for each setting that is not followed."""
    log, notes, share_place = opened.bandits.whole_log, list[str](), st.container()
    with st.popover("More settings", icon=":material/tune:", width="stretch"):
        left, right = st.columns(2)
        with left:
            minority = opened.minority or case.ask(
                st.selectbox,
                "minority",
                "The minority",
                opened.groups[log.shares().argmin()],
                options=opened.groups,
                help="The group whose share the slider sets.",
            )
            safety = _ask_for_safety(case, minority, opened.groups, notes)
        with right:
            more = "" if case.private else f" More than the study's {log.size:,} are simulated from it."
            rows = case.field(
                Sampling,
                "rows",
                default=log.size,
                max_value=log.size if case.private else _MOST_SIMULATED,
                step=100,
                help=f"Fewer rows than the log has are chosen at random.{more}",
            )
            replaying = _ask_for_replays(case, notes)
            seed = case.field(Sampling, "seed", max_value=10**9)
    with share_place:
        share = _ask_for_share(case, opened, minority)
    sampling = Sampling().replaced({"share": share, "rows": rows, "seed": seed})
    return replace(opened.bandits, sampling=sampling, safety=safety, replaying=replaying), notes


def _ask_for_share(case: Case, opened: OpenLog, minority: str) -> dict[str, float]:
    log = opened.bandits.whole_log
    if len(opened.groups) == 1:
        return {}
    logged = min(max(round(100 * log.shares()[opened.groups.index(minority)]), 1), 99)
    percent = (case.within(minority) if case.private else case).field(
        Sampling,
        "share",
        widget=st.slider,
        label=f"The minority's share ({literal(log.about.group_label(minority)[:20])})",
        default=logged if case.private else 25,
        min_value=1,
        max_value=99,
        format="%d%%",
    )
    return {} if case.private and percent == logged else {minority: percent / 100}


def _ask_for_safety(case: Case, minority: str, groups: tuple[str, ...], notes: list[str]) -> Safety:
    algorithm = case.field(SafetyOptions, "preset", options=list(_ALGORITHMS), format_func=_ALGORITHMS.get)
    fixed = algorithm != "default"
    bound = case.field(SafetyOptions, "bound", format_func=lambda key: BOUNDS[key].name, disabled=fixed)
    margin = case.field(SafetyOptions, "margin", step=0.01, disabled=fixed)
    per_group = case.field(SafetyOptions, "per_group", disabled=fixed)
    if not fixed:
        return Safety(bound=bound, margin=margin, per_group=per_group)
    if margin or per_group:
        notes.append(
            "The thesis's algorithm has no margin and one policy for all, so it ignores those settings."
        )
    return Safety(preset="thesis", protect=(minority,) if algorithm == "thesis" else groups)


def _ask_for_replays(case: Case, notes: list[str]) -> Replaying:
    horizon = case.field(Replaying, "horizon", min_value=50, step=500, placeholder="Until the rows run out")
    # No link can tick this, so that no link can set a visitor's server a minute's work.
    help = "The longest horizon takes about a minute, and so does each later change of the data or the share."
    if (horizon or 0) > LONGEST_UNASKED and not case.ask(
        st.checkbox, "long", _LONG, False, linked=False, help=help
    ):
        notes.append(
            f"The bandits are replayed for {LONGEST_UNASKED:,} steps, because {horizon:,} would be slow. "
            f"To replay them all, tick “{_LONG}” under “More settings”."
        )
        horizon = LONGEST_UNASKED
    estimator = case.field(Replaying, "estimator", format_func=lambda key: ESTIMATORS[key].name)
    return Replaying(horizon=horizon, estimator=estimator, interval=case.field(Replaying, "interval"))
