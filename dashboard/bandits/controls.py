"""The page's controls, each of which sets an option of a `BanditCase`."""

from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.bandits.sources import OpenLog
from dashboard.shared.case import Case
from dashboard.shared.text import literal
from fairness_core.bandit.case import BanditCase
from fairness_core.bandit.guessing import likely_control
from fairness_core.bandit.log import About
from fairness_core.bandit.options import Sampling, typed_shares
from fairness_core.bandit.ordinary.estimates import ESTIMATORS
from fairness_core.bandit.ordinary.options import Replaying
from fairness_core.bandit.ordinary.rewards import DEFAULT_HORIZON
from fairness_core.bandit.safe.options import PRESETS, Safety, SafetyOptions
from fairness_core.bandit.ship.options import Shipping
from fairness_core.stats.bounds import BOUNDS

DELTAS = (0.001, 0.002, 0.005, *(n / 100 for n in range(1, 11)), 0.15, 0.2, 0.25, 0.3, 0.4, 0.5)
EPSILONS = tuple(n / 100 for n in range(101))
TAUS = (0, 0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10)
PERCENTS = range(1, 100)
STUDY_PERCENT = 25
_MOST_SIMULATED = 50_000
_ALGORITHMS = PRESETS | {"thesis, all": "Thesis, testing every group"}
_LEARN, _MIX = "learn", "mix"
_LONG = "Allow a long replay"


def ask_for_sliders(case: Case, rest: BanditCase, *, replays: bool) -> BanditCase:
    """Returns `rest` with δ, ε and τ from their sliders. ε and τ are shown only if the view `replays`."""

    def stops(
        case: Case, options: type[SafetyOptions | Replaying], name: str, values: tuple[float, ...]
    ) -> float:
        option, default, *_ = options.keywords()[name]
        return case.ask(st.select_slider, name, option.label, default, options=values, help=option.help)

    delta, case = stops(case, SafetyOptions, "delta", DELTAS), case if replays else case.quiet
    epsilon = case.field(Replaying, "epsilon", widget=st.slider, step=EPSILONS[1], format="%.2f")
    replaying = rest.replaying.replaced({"epsilon": epsilon, "tau": stops(case, Replaying, "tau", TAUS)})
    return replace(rest, safety=replace(rest.safety, delta=delta), replaying=replaying)


def ask_what_to_ship(case: Case, opened: OpenLog) -> dict[str, Any]:
    """Asks for the baseline and for a policy to test, and returns them as options of `Shipping`."""
    about, helps = (
        opened.bandits.whole_log.about,
        {name: one.option for name, one in Shipping.keywords().items()},
    )
    case, control = case.within(about.action_column), likely_control(about.actions, about.action_column)
    baseline = case.pick_or_none(
        "baseline",
        helps["baseline"].label,
        control,
        options=about.actions,
        none="The logged mix of arms",
        help=(
            f"{helps['baseline'].help} An arm that looks like the control is chosen for you. Check "
            "that choice."
        ),
    )
    names = {
        _LEARN: "(learn the best safe one)",
        **{f"={arm}": arm for arm in about.actions if arm != baseline},
    }
    names[_MIX] = "(a mix that I type)"
    help = (
        "Choose an arm only if you meant to ship it before you saw the results. It is tested on all the rows."
    )
    chosen = case.ask(
        st.selectbox,
        "policy",
        helps["policy"].label,
        _LEARN,
        options=list(names),
        format_func=names.get,
        help=help,
    )
    if chosen != _MIX:
        return {"baseline": baseline, "policy": {} if chosen == _LEARN else {chosen[1:]: 1}}
    arms = sorted(about.actions, key=lambda arm: arm != control)
    even = "/".join([f"{100 / len(arms):.3g}"] * len(arms))
    typed = case.ask(st.text_input, "mix", literal(f"Shares of {' / '.join(arms)}"), even, linked=False)
    return {"baseline": baseline, "policy": (typed, arms)}


def with_shipping(bandits: BanditCase, answers: dict[str, Any]) -> BanditCase:
    """Returns the case with the shipping options.

    A typed mix is checked here, after every control is drawn.
    """
    if isinstance(policy := answers.get("policy"), tuple):
        answers = answers | {"policy": typed_shares("policy", *policy)}
    return replace(bandits, shipping=bandits.shipping.replaced(answers))


def _ask_for_losses(case: Case, about: About) -> dict[str, float]:
    """Asks for a margin for each outcome, in that outcome's units."""
    help = (
        "The loss that you allow for a group, in this column's own units. An outcome that the policy does "
        "not improve needs a margin."
    )
    losses = {
        outcome.column: case.within(outcome.column).ask(
            st.number_input,
            "loss",
            literal(f"Margin for {outcome.column}"),
            0.0,
            min_value=0.0,
            max_value=outcome.span,
            step=outcome.span / 1000,
            format="%g",
            help=help,
        )
        for outcome in about.results
    }
    return {column: loss for column, loss in losses.items() if loss}


def ask_for_the_rest(
    case: Case, opened: OpenLog, share_place: DeltaGenerator
) -> tuple[BanditCase, list[str]]:
    """Asks for the other settings. Also returns a warning for each setting that cannot be used."""
    log, notes = opened.bandits.whole_log, list[str]()
    simulates = opened.bandits.simulates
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
            losses = _ask_for_losses(case, log.about) if opened.is_experiment else None
            safety = _ask_for_safety(case, minority, opened.groups, notes, losses)
            if losses and not log.about.results[1:]:
                # The reward's margin alone is one that every algorithm and view can follow.
                margin, losses = losses[log.about.reward.column] / log.about.reward.span, {}
                safety = safety if safety.is_thesis else replace(safety, margin=margin)
        with right:
            more = "" if not simulates else f" Above the study's {log.size:,} rows, the log is simulated."
            rows = case.field(
                Sampling,
                "rows",
                default=log.size,
                max_value=_MOST_SIMULATED if simulates else log.size,
                step=100,
                help=f"If you ask for fewer rows than the log has, they are drawn at random.{more}",
            )
            replaying = _ask_for_replays(case, notes)
            seed = case.field(Sampling, "seed", max_value=10**9)
            share_place = st.container() if opened.is_experiment else share_place
    with share_place:
        share = _ask_for_share(case, opened, minority)
    sampling = Sampling().replaced({"share": share, "rows": rows, "seed": seed})
    options: dict[str, Any] = {
        "safety": safety,
        "replaying": replaying,
        "shipping": Shipping(max_loss=losses or {}),
    }
    return replace(opened.bandits, sampling=sampling, **options), notes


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
        default=STUDY_PERCENT if opened.bandits.simulates else logged,
        min_value=PERCENTS[0],
        max_value=PERCENTS[-1],
        format="%d%%",
    )
    return {} if percent == logged and not opened.bandits.simulates else {minority: percent / 100}


def _ask_for_safety(
    case: Case, minority: str, groups: tuple[str, ...], notes: list[str], losses: dict[str, float] | None
) -> Safety:
    """Asks for the options of `Safety`. It skips the margin if `losses` already gives the margins."""
    algorithm = case.field(SafetyOptions, "preset", options=list(_ALGORITHMS), format_func=_ALGORITHMS.get)
    fixed = algorithm != "default"
    bound = case.field(SafetyOptions, "bound", format_func=lambda key: BOUNDS[key].name, disabled=fixed)
    margin = case.field(SafetyOptions, "margin", step=0.01, disabled=fixed) if losses is None else 0.0
    per_group = case.field(SafetyOptions, "per_group", disabled=fixed)
    if not fixed:
        return Safety(bound=bound, margin=margin, per_group=per_group)
    if margin or losses or per_group:
        notes.append(
            "The thesis's algorithm has no margin and one policy for all groups, so those settings "
            "are ignored."
        )
    return Safety(preset="thesis", protect=(minority,) if algorithm == "thesis" else groups)


def _ask_for_replays(case: Case, notes: list[str]) -> Replaying:
    horizon = case.field(Replaying, "horizon", min_value=50, step=500, placeholder="Until the rows run out")
    # A link cannot tick this box, so a link cannot start a minute of work on the server.
    help = "The longest horizon takes about a minute. So does each later change of the data or the share."
    if (horizon or 0) > DEFAULT_HORIZON and not case.ask(
        st.checkbox, "long", _LONG, False, linked=False, help=help
    ):
        notes.append(
            f"The bandits are replayed for {DEFAULT_HORIZON:,} steps, because {horizon:,} would be slow. "
            f"To replay all the steps, tick “{_LONG}” under “More settings”."
        )
        horizon = DEFAULT_HORIZON
    estimator = case.field(Replaying, "estimator", format_func=lambda key: ESTIMATORS[key].name)
    return Replaying(horizon=horizon, estimator=estimator, interval=case.field(Replaying, "interval"))
