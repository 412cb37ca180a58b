"""Writes a world's rules in the PRISM language, so that a model checker can solve the world independently."""

from collections.abc import Iterator
from typing import NamedTuple

from fairness_core.rescue.sea.scenario import Box, Sailor, Scenario, ScenarioSource, load_scenario
from fairness_core.rescue.sea.states import ACTIONS, HEADINGS

VALUE = 'Rmax=? [ F "over" ]'
"""The property whose result is the optimal value."""


def to_prism(source: ScenarioSource) -> str:
    """Write a world's rules in the PRISM language, for a model checker.

    Parameters
    ----------
    source : str, path, bytes, dict or Scenario
        A preset's name, a JSON file or its bytes, or the same fields as a dict.

    Returns
    -------
    str
        An MDP. The sailors are `a` and `b`, in order. `a0` is true while a's first cell is not ruled out.

    Examples
    --------
    >>> import evenhand
    >>> "battery : [0..48] init 48;" in evenhand.to_prism("price")
    True
    """
    scenario = load_scenario(source)
    sailors = [_Sailor(scenario, *pair) for pair in zip("ab", scenario.sailors.values(), strict=True)]
    (width, height), (base_x, base_y) = scenario.grid, scenario.base
    at_base = f"x={base_x} & y={base_y}"
    ticking = " | ".join(s.hope for s in sailors) if scenario.discount == 1 else "true"
    rest = "(x'=0) & (y'=0) & (battery'=0) & (t'=0) & " + " & ".join(s.forget() for s in sailors)
    to = [(f"max(0,min({width - 1},x+({dx})))", f"max(0,min({height - 1},y+({dy})))") for dx, dy in HEADINGS]
    moves, rewards = [], []
    for heading, action in enumerate(ACTIONS[:4]):
        drifts = [("(1-slip)", to[heading]), ("slip/2", to[(heading + 1) % 4]), ("slip/2", to[heading - 1])]
        for near in (False, True):
            branches = [b for chance, cell in drifts for b in _branches(sailors, chance, cell, near=near)]
            guard = f"battery>cost & {'near' if near else '!near'}"
            moves.append(f"  [{action}] {guard} ->\n      " + "\n    + ".join(branches) + ";")
        finds = "+".join(f"{p}*{s.worth}*{s.find(cell)}" for p, cell in drifts for s in sailors)
        rewards.append(f"  [{action}] near : now*({finds});")
        rewards += [f"  [{action}] {death}" for s in sailors for death in s.deaths("=t+1")]
    for action, sign, at_once in (("land", "", None), ("ditch", "-", "=t+1")):
        when = ">t" if scenario.charge_late_deaths else at_once
        rewards.append(f"  [{action}] true : {sign}now*{scenario.uav_worth!r};")
        rewards += [f"  [{action}] {death}" for s in sailors if when for death in s.deaths(when)]
    near_any = " | ".join(
        f"({bit} & x>={x - 1} & x<={x + 1} & y>={y - 1} & y<={y + 1})"
        for s in sailors
        for bit, x, y, *_ in s.places
    )
    lines = [
        "// Written by Evenhand. The UAV's belief is part of the state, so this is an ordinary MDP.",
        f"// The optimal value: {VALUE}",
        '// The best chance of finding the first sailor: Pmax=? [ F "found_a" ]',
        "mdp",
        "",
        f"const double discount = {scenario.discount!r};",
        f"formula storm = {_inside(scenario.storms)};",
        f"formula wind = {_inside(scenario.winds)};",
        "formula cost = storm ? 3 : (wind ? 2 : 1);",
        f"formula slip = storm ? {scenario.slip.storm!r} : {scenario.slip.calm!r};",
        "formula now = pow(discount, t);",
        f"formula later = ({ticking}) ? t+1 : 0;",
        f"formula near = {near_any};",
        *(sailor.mass() for sailor in sailors),
        "",
        "module mission",
        f"  x : [0..{width}] init {base_x};",
        f"  y : [0..{height}] init {base_y};",
        f"  battery : [0..{scenario.battery}] init {scenario.battery};",
        f"  t : [0..{scenario.battery}] init 0;",
        "  lost : bool init false;",
        *(line for sailor in sailors for line in sailor.variables()),
        *moves,
        f"  [land] battery>0 & {at_base} -> {rest};",
        f"  [ditch] battery>0 & battery<=cost -> (lost'=true) & {rest};",
        "  [over] battery=0 -> true;",
        "endmodule",
        "",
        'rewards "worth"',
        *rewards,
        "endrewards",
        "",
        'label "over" = battery=0;',
        'label "uav_lost" = lost;',
        *(f'label "found_{sailor.name}" = {sailor.name}_found;' for sailor in sailors),
    ]
    return "\n".join(lines) + "\n"


class _Place(NamedTuple):
    bit: str
    x: int
    y: int
    prior: float
    deadline: int

    def seen_from(self, cell: tuple[str, str]) -> str:
        return f"({cell[0]}={self.x} & {cell[1]}={self.y} & t+1<{self.deadline})"


class _Sailor:
    """Writes the PRISM expressions for one sailor."""

    def __init__(self, scenario: Scenario, name: str, sailor: Sailor) -> None:
        self.name, self.worth = name, repr(sailor.worth)
        details = zip(sailor.at, sailor.priors.tolist(), scenario.deadlines(sailor).tolist(), strict=True)
        self.places = [_Place(f"{name}{n}", *at.cell, *rest) for n, (at, *rest) in enumerate(details)]
        self.hope = "(" + " | ".join(f"({p.bit} & t+1<{p.deadline})" for p in self.places) + ")"

    def variables(self) -> list[str]:
        bits = [f"  {p.bit} : bool init true;" for p in self.places]
        return [f"  {self.name}_found : bool init false;", *bits]

    def mass(self) -> str:
        terms = " + ".join(f"({p.bit} ? {p.prior!r} : 0.0)" for p in self.places)
        return f"formula {self.name}_mass = max({terms}, 0.000000001);"

    def find(self, cell: tuple[str, str]) -> str:
        terms = "+".join(f"(({p.bit} & {p.seen_from(cell)}) ? {p.prior!r} : 0.0)" for p in self.places)
        return f"(({terms})/{self.name}_mass)"

    def miss(self, cell: tuple[str, str] | None) -> str:
        unseen = {p: f" & !{p.seen_from(cell)}" if cell else "" for p in self.places}
        return " & ".join(f"({p.bit}'={p.bit} & {self.hope}{unseen[p]})" for p in self.places)

    def forget(self) -> str:
        return " & ".join(f"({p.bit}'=false)" for p in self.places)

    def deaths(self, when: str) -> Iterator[str]:
        """Yields a guard and a penalty for each cell. `when` compares the deadline with the time."""
        for p in self.places:
            reward = f"-{self.worth}*pow(discount, {p.deadline - 1})*{p.prior!r}/{self.name}_mass"
            yield f"{p.bit} & {p.deadline}{when} : {reward};"


def _branches(sailors: list[_Sailor], chance: str, cell: tuple[str, str], *, near: bool) -> list[str]:
    """Returns the updates for a move to `cell`. They are simpler if no sailor can be `near`."""
    fly = f"(x'={cell[0]}) & (y'={cell[1]}) & (battery'=battery-cost) & (t'=later)"
    a, b = sailors
    if not near:
        return [f"{chance} : {fly} & {a.miss(None)} & {b.miss(None)}"]
    return [
        f"{chance}*(1-{a.find(cell)}-{b.find(cell)}) : {fly} & {a.miss(cell)} & {b.miss(cell)}",
        f"{chance}*{a.find(cell)} : {fly} & (a_found'=true) & {a.forget()} & {b.miss(None)}",
        f"{chance}*{b.find(cell)} : {fly} & (b_found'=true) & {b.forget()} & {a.miss(None)}",
    ]


def _inside(boxes: tuple[Box, ...]) -> str:
    tests = [f"(x>={box.x[0]} & x<={box.x[1]} & y>={box.y[0]} & y<={box.y[1]})" for box in boxes]
    return " | ".join(tests) or "false"
