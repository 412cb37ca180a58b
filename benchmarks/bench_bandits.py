"""Replay against a plain loop and MABWiser, the safe learner against rows, and the page's sliders."""

import math
import random
from collections.abc import Callable, Sequence

import numpy as np
from mabwiser.mab import MAB, LearningPolicy

from benchmarks.driving import chromium, serving
from benchmarks.measure import bare_server, best_time, open_page, record, repaint_time
from fairness_core.bandit import Safety, World, learn_safely, read_log, safe_policy, split
from fairness_core.bandit.ordinary.deck import deal
from fairness_core.bandit.ordinary.options import Replaying
from fairness_core.bandit.ordinary.replay import replay
from fairness_core.bandit.ordinary.rewards import rewards_for
from sample_data import path, tutoring

LEARNERS = ("ucb", "epsilon_greedy", "boltzmann")
RUNS, STEPS, EPSILON, TAU, WOMEN = 500, 1000, 0.1, 0.1, 0.25
SHARE = {"women": WOMEN}
Pools = Sequence[Sequence[Sequence[float]]]  # [men or women][arm]


def plain_loop(learner: str, pools: Pools, rng: random.Random) -> list[int]:
    arms = range(len(pools[0]))
    total, pulls = [0.0 for _ in arms], [0 for _ in arms]
    for step in range(STEPS):
        if step < len(arms):
            arm = step
        elif learner == "ucb":
            arm = max(arms, key=lambda a: total[a] / pulls[a] + 0.5 * math.sqrt(math.log(step) / pulls[a]))
        elif learner == "boltzmann":
            arm = rng.choices(arms, [math.exp(total[a] / pulls[a] / TAU) for a in arms])[0]
        else:
            arm = rng.choice(arms) if rng.random() < EPSILON else max(arms, key=lambda a: total[a] / pulls[a])
        total[arm] += rng.choice(pools[rng.random() < WOMEN][arm])
        pulls[arm] += 1
    return pulls


def mabwiser_loop(learner: str, pools: Pools, rng: random.Random) -> None:
    policy = {
        "ucb": LearningPolicy.UCB1(alpha=0.5 / math.sqrt(2)),
        "epsilon_greedy": LearningPolicy.EpsilonGreedy(EPSILON),
        "boltzmann": LearningPolicy.Softmax(TAU),
    }[learner]
    arms = list(range(len(pools[0])))
    bandit = MAB(arms, policy)
    bandit.fit(arms, [rng.choice(pools[rng.random() < WOMEN][arm]) for arm in arms])
    for _ in range(STEPS - len(arms)):
        arm = bandit.predict()
        bandit.partial_fit([arm], [rng.choice(pools[rng.random() < WOMEN][arm])])


def replays() -> None:
    log = read_log(path(tutoring.FILE), **tutoring.ROLES)
    pools = [[log.reward[(log.group == g) & (log.action == a)].tolist() for a in range(3)] for g in range(2)]
    rng, how = random.Random(0), Replaying(epsilon=EPSILON, tau=TAU, runs=RUNS, horizon=STEPS)

    def ours() -> None:
        rewards = rewards_for(deal(log), log.shares(SHARE), how)
        for key in LEARNERS:
            replay(rewards, key, how)

    seconds = best_time(ours)
    for name, loop, runs, target in (
        ("a plain Python loop", plain_loop, 50, 10),
        ("MABWiser", mabwiser_loop, 2, 300),
    ):

        def theirs(loop: Callable[..., object] = loop, runs: int = runs) -> None:
            for key in LEARNERS * runs:
                loop(key, pools, rng)

        peer = best_time(theirs, 3) * RUNS / runs
        detail = f"{seconds:.2f} s against {peer:.1f} s (scaled up from {runs} runs)"
        what = f"Replay, {RUNS} runs of 3 learners for {STEPS:,} steps: speed-up over {name}"
        record(what, peer / seconds, "x", at_least=target, detail=detail)


def safe_runs() -> None:
    file = path(tutoring.FILE)
    log = read_log(file, **tutoring.ROLES)
    run = best_time(lambda: learn_safely(split(log), Safety(), SHARE), 20)
    whole = best_time(lambda: safe_policy(file, **tutoring.ROLES, share=SHARE), 20)
    record(
        "A safe run on the study",
        1000 * run,
        " ms",
        at_most=10,
        detail=f"{1000 * whole:.0f} ms from the file",
    )

    world, rng = World.of_log(log, log.shares(SHARE)), np.random.default_rng(0)

    def seconds(rows: int) -> float:
        drawn, order = world.draw(rows, rng), rng.permutation(rows)
        return best_time(lambda: learn_safely(split(drawn.take(order)), Safety(), SHARE), 2)

    times = {rows: seconds(rows) for rows in (10**5, 10**6, 10**7)}
    detail = ", ".join(f"{time:.2f} s for {rows:,}" for rows, time in times.items())
    growth = math.log(times[10**7] / times[10**5]) / math.log(100)
    record(
        "A safe run: the power of rows in its time, up to ten million", growth, "", at_most=1.2, detail=detail
    )


def sliders() -> None:
    with chromium() as browser, bare_server() as bare, serving() as server:
        bare_page, page = open_page(browser, bare.url), open_page(browser, f"{server.url}/bandits")
        for slider in ("δ,", "ε,", "τ,"):
            # Turn about, so that a busy spell slows both alike.
            turns = [(repaint_time(page, slider, 1), repaint_time(bare_page, "Height", 1)) for _ in range(7)]
            seconds, floor = np.median(turns, axis=0)
            detail = f"{1000 * seconds:.0f} ms against {1000 * floor:.0f} ms"
            what = f"Bandits page: repaint after moving {slider[0]}, over a bare page"
            record(what, seconds / floor, "x", at_most=4, detail=detail)


if __name__ == "__main__":
    replays()
    safe_runs()
    sliders()
