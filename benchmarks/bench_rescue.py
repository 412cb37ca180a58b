"""Compares search and rescue with the Storm model checker, with a sweep of solves and with a bare page."""

import json
import subprocess
import sys
import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import stormpy

from benchmarks.driving import ROOT, chromium, serving
from benchmarks.measure import bare_server, best_time, open_page, record, repaint_time
from fairness_core.rescue import PRESETS, Problem, Scenario, analyse, load_scenario, sea_problem, to_prism
from fairness_core.rescue.sea.prism import VALUE
from fairness_core.rescue.thresholds import threshold

KNOWN = [name for name in PRESETS if name != "search"]
LARGE = """
import json, re, time
from fairness_core.rescue import analyse, load_scenario
world = load_scenario("search").changed(battery=60, winds=[{"x": [16, 24], "y": [0, 7]}])
world = world.with_sailor("A", health=44).with_sailor("B", health=44)
times = [time.perf_counter()]
states = analyse(world, progress=lambda *_: times.append(time.perf_counter())).sea.model.layers.size
times.append(time.perf_counter())
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1]) * 1024 / 1e6
print(json.dumps([states, peak, times[-1] - times[0], max(b - a for a, b in zip(times, times[1:]))]))
"""


def storm(model: str, formulas: str = VALUE) -> list[float]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "world.prism")
        path.write_text(model)
        program = stormpy.parse_prism_program(str(path))
    properties = stormpy.parse_properties(formulas, program)
    built = stormpy.build_model(program, properties)
    results = (stormpy.model_checking(built, each, only_initial_states=True) for each in properties)
    return [result.get_value(built.initial_states[0]) for result in results]


def awkward_worlds() -> list[Scenario]:
    """Returns worlds that use every rule and in which the UAV flies. Staying at base is too easy to check."""
    unsure = [
        {"cell": [9, 6], "prior": 0.5},
        {"cell": [14, 7], "prior": 0.3},
        {"cell": [12, 2], "prior": 0.2},
    ]
    small = load_scenario("trolley").changed(battery=16, storms=[{"x": [13, 16], "y": [5, 8]}])
    small = small.with_sailor("A", at=unsure, health=11, worth=3).with_sailor(
        "B", at=[{"cell": [10, 4]}], worth=2
    )
    return [
        *(load_scenario(name).with_sailor("B", worth=7) for name in ("price", "impatient")),
        *(small.changed(discount=d, charge_late_deaths=late) for d in (1, 0.93) for late in (True, False)),
    ]


def against_storm() -> None:
    errors, ratios = [], {}
    for name in PRESETS:
        model, world, theirs = to_prism(name), load_scenario(name), []
        their_time = best_time(lambda: theirs.extend(storm(model)), 1)  # noqa: B023
        our_time = best_time(lambda: sea_problem(world).stated, 1)  # noqa: B023
        errors.append(abs(theirs[0] - sea_problem(world).stated.value))
        ratios[name] = our_time / their_time
    for world in awkward_worlds():
        problem = sea_problem(world)
        theirs = storm(to_prism(world), f'{VALUE}; Pmax=? [F "found_a"]; Pmax=? [F "found_b"]')
        errors += np.abs(
            np.subtract(theirs, [problem.stated.value, *problem.best_of_person.values()])
        ).tolist()
    detail = f"{len(errors)} values of {len(PRESETS) + len(awkward_worlds())} worlds"
    record("Rescue: largest difference from Storm", max(errors), "", at_most=1e-9, detail=detail)
    worst = max(ratios, key=ratios.__getitem__)
    detail = f"the worst of the presets, `{worst}`; the best is {min(ratios.values()):.2f}×"
    record(
        "Rescue: build and solve, over Storm's build and check", ratios[worst], "×", at_most=1, detail=detail
    )


def sweep(problem: Problem) -> None:
    for multiplier in np.linspace(1, 10, 901):
        problem.solve({"B": multiplier})


def against_a_sweep() -> None:
    for name in ("price", "trolley"):
        problem = sea_problem(name)
        swept = best_time(partial(sweep, problem), 1)
        # A new problem each time, so that the time includes the solves that a problem remembers.
        exact = best_time(lambda: threshold(replace(problem), "B"))  # noqa: B023
        detail = f"{1000 * exact:.0f} ms against {swept:.1f} s"
        record(
            f"Rescue: a sweep of 901 solves over an exact threshold, `{name}`",
            swept / exact,
            "×",
            at_least=50,
            detail=detail,
        )


def whole_analyses() -> None:
    times = {name: best_time(partial(analyse, name), 2) for name in KNOWN}
    detail = ", ".join(f"`{name}` {seconds:.2f} s" for name, seconds in times.items())
    record(
        "Rescue: all three tiers, slowest known-location preset",
        max(times.values()),
        " s",
        at_most=1.5,
        detail=detail,
    )
    child = subprocess.run(
        [sys.executable, "-c", LARGE], cwd=ROOT, capture_output=True, text=True, check=True
    )
    states, peak, seconds, silence = json.loads(child.stdout)
    detail = f"{seconds:.0f} s, with progress at least every {silence:.1f} s"
    record(
        f"Rescue: peak memory of all three tiers on {states:,} states",
        peak,
        " MB",
        at_most=500,
        detail=detail,
    )


def slider() -> None:
    with chromium() as browser:
        with bare_server() as bare:
            floor = repaint_time(open_page(browser, bare.url), "Height", moves=5)
        with serving() as server:
            page = open_page(browser, f"{server.url}/rescue?rescue.step=Tier+2")
            ours = repaint_time(page, "Worth of sailor B", moves=5)
    detail = f"{1000 * ours:.0f} ms against {1000 * floor:.0f} ms"
    record("Rescue: tier 2's slider to repaint, over a bare page", ours / floor, "×", detail=detail)


if __name__ == "__main__":
    against_storm()
    against_a_sweep()
    whole_analyses()
    slider()
