"""The page's controls."""

from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from dashboard.bandits.sources import Loaded
from dashboard.shared.controls import Controls
from dashboard.shared.text import literal
from fairness_core.bandit import Safety
from fairness_core.bandit.ordinary.estimates import ESTIMATORS, INTERVALS
from fairness_core.bandit.ordinary.options import MAX_HORIZON, Replaying
from fairness_core.stats.bounds import BOUNDS

DEFAULT_SETTINGS = dict(Replaying())
DELTAS = (0.001, 0.002, 0.005, *(n / 100 for n in range(1, 11)), 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
TAUS = (0, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10)
_MOST_SIMULATED = 50_000
_ALGORITHMS = {"default": "Default", "thesis": "Thesis", "thesis, all": "Thesis, testing every group"}


@dataclass(frozen=True)
class Settings:
    safety: Safety
    epsilon: float
    tau: float
    named_share: tuple[tuple[str, float], ...]
    rows: int
    horizon: int | None
    estimator: str
    interval: str
    seed: int
    unused: tuple[str, ...] = ()

    @property
    def share(self) -> dict[str, float]:
        return dict(self.named_share)


def ask_for_sliders(loaded: Loaded, rest: Settings) -> Settings:
    """`rest` with δ, ε and τ as their sliders stand."""
    ask = loaded.controls.ask
    delta = ask(
        st.select_slider,
        "delta",
        "δ, the risk of harm you accept",
        0.05,
        options=DELTAS,
        help="The chance that the safe learner hands you a policy that lowers some group's mean reward "
        "from the logged mix of arms. Student's t does not keep to it, and it says nothing of the ordinary "
        "bandits. Choose it before you look at the result.",
    )
    epsilon = ask(
        st.slider,
        "epsilon",
        "ε, how often ε-greedy explores",
        DEFAULT_SETTINGS["epsilon"],
        min_value=0.0,
        max_value=1.0,
        step=0.01,
        help="At 0 it always plays the best arm so far. At 1 it chooses at random.",
    )
    tau = ask(
        st.select_slider,
        "tau",
        "τ, Boltzmann's temperature",
        DEFAULT_SETTINGS["tau"],
        options=TAUS,
        help="At 0 it always plays the best arm so far. At 2, the thesis's value, it is nearly uniform.",
    )
    return replace(rest, safety=rest.safety.replaced({"delta": delta}), epsilon=epsilon, tau=tau)


def ask_for_the_rest(loaded: Loaded) -> Settings:
    share_place = st.container()
    with st.popover("More settings", icon=":material/tune:", width="stretch"):
        left, right = st.columns(2)
        with left:
            minority = _ask_for_minority(loaded)
            safety, unused = _ask_for_safety(loaded, minority)
        with right:
            replays = _ask_for_replays(loaded)
    with share_place:
        share = _ask_for_share(loaded, minority)
    epsilon, tau = DEFAULT_SETTINGS["epsilon"], DEFAULT_SETTINGS["tau"]
    return Settings(safety, epsilon, tau, share, unused=unused, **replays)


def _choose(
    controls: Controls, name: str, label: str, options: dict[str, str], help: str, **more: Any
) -> str:
    """The first of `options` is the default."""
    first = next(iter(options))
    return controls.ask(
        st.selectbox, name, label, first, options=list(options), format_func=options.get, help=help, **more
    )


def _ask_for_minority(loaded: Loaded) -> str:
    if loaded.minority:
        return loaded.minority
    groups = loaded.log.about.groups
    return loaded.controls.within(repr(groups)).ask(
        st.selectbox,
        "minority",
        "The minority",
        groups[loaded.log.shares().argmin()],
        options=groups,
        help="The group whose share the slider sets.",
    )


def _ask_for_share(loaded: Loaded, minority: str) -> tuple[tuple[str, float], ...]:
    about = loaded.log.about
    if len(about.groups) == 1:
        return ()
    logged = min(max(round(100 * loaded.log.shares()[about.groups.index(minority)]), 1), 99)
    controls = loaded.controls if loaded.is_study else loaded.controls.within(repr((about.groups, minority)))
    percent = controls.ask(
        st.slider,
        "share",
        f"The minority's share ({literal(about.group_label(minority)[:20])})",
        25 if loaded.is_study else logged,
        min_value=1,
        max_value=99,
        format="%d%%",
        help="Its share of those to be served. The smaller it is, the less its losses weigh with a bandit.",
    )
    return ((minority, percent / 100),) if loaded.is_study or percent != logged else ()


def _ask_for_safety(loaded: Loaded, minority: str) -> tuple[Safety, tuple[str, ...]]:
    """Also a warning, if the algorithm has no use for a setting that was made."""
    controls = loaded.controls
    help = "The thesis's algorithm searches at random, and as published it tests the minority alone."
    algorithm = _choose(controls, "preset", "Safe algorithm", _ALGORITHMS, help)
    fixed = algorithm != "default"
    help = "Betting and Hoeffding hold at any size of log. Student's t can fail on small or skewed ones."
    bound = _choose(
        controls, "bound", "Bound", {key: b.name for key, b in BOUNDS.items()}, help, disabled=fixed
    )
    margin = controls.ask(
        st.number_input,
        "margin",
        "Margin",
        0.0,
        min_value=0.0,
        max_value=1.0,
        step=0.01,
        format="%g",
        disabled=fixed,
        help="The loss that a group may bear, on the scale of 0 to 1. With enough data it is spent in full.",
    )
    help = "Treats people differently by group, which may not be lawful. The groups' tests then share δ."
    per_group = controls.ask(
        st.checkbox, "per_group", "A policy for each group", False, disabled=fixed, help=help
    )
    if fixed:
        protect = (minority,) if algorithm == "thesis" else loaded.log.about.groups
        unused = "The thesis's algorithm has no margin and one policy for all, so it ignores those settings."
        return Safety(preset="thesis", protect=protect), (unused,) if margin or per_group else ()
    return Safety(bound=bound, margin=margin, per_group=per_group), ()


def _ask_for_replays(loaded: Loaded) -> dict[str, Any]:
    controls, size = loaded.controls, loaded.log.size
    more = " More than the study's 1,784 are simulated from it." if loaded.is_study else ""
    rows = (controls if loaded.is_study else controls.within(str(size))).ask(
        st.number_input,
        "rows",
        "Data size, in rows",
        size,
        min_value=1,
        max_value=_MOST_SIMULATED if loaded.is_study else size,
        step=100,
        help=f"Fewer rows than the log has are chosen at random.{more}",
    )
    horizon = controls.ask(
        st.number_input,
        "horizon",
        "Horizon, in steps",
        None,
        min_value=50,
        max_value=MAX_HORIZON,
        step=500,
        placeholder="Until the rows run out",
        help="Empty: each row is drawn at most once, as in the thesis. With a horizon, rows are drawn again.",
    )
    names = {key: each.name for key, each in ESTIMATORS.items()}
    return {
        "rows": rows,
        "horizon": horizon,
        "estimator": _choose(
            controls, "estimator", "Estimator", names, "For the chart and tables, not the test."
        ),
        "interval": _choose(
            controls, "interval", "Interval", INTERVALS, "For the chart and tables, not the test."
        ),
        "seed": controls.ask(
            st.number_input,
            "seed",
            "Seed",
            0,
            min_value=0,
            max_value=10**9,
            help="Decides the split and the replays. Trying seeds until one passes voids the guarantee.",
        ),
    }
