"""Runs a claim, and says whether it fails more often than chance allows."""

import zlib
from typing import NamedTuple

import numpy as np
from scipy.special import bdtrc

from benchmarks.confidence.claim import Claim

SIMULATION_ERROR = 0.001
"""A claim that holds exactly is taken for broken this often."""


class Misses(NamedTuple):
    """Of all `runs`, those in which the product was wrong, and those in which it withheld its verdict."""

    wrong: int
    runs: int
    withheld: int

    def exceed(self, risk: float) -> bool:
        return self.wrong > 0 and bool(bdtrc(self.wrong - 1, self.runs, risk) < SIMULATION_ERROR)


def misses(claim: Claim, runs: int) -> Misses:
    """The seed comes from the claim's name, so nobody chooses it."""
    random = np.random.default_rng(zlib.crc32(f"{claim.statement}: {claim.world}".encode()))
    outcomes = [claim.trial(random) for _ in range(runs)]
    given = [outcome for outcome in outcomes if outcome is not None]
    return Misses(int(sum(given)), runs, runs - len(given))
