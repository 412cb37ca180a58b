"""How often each stated confidence fails, in the simulated world where it fails most.

Each world's own count goes to standard error as it is found.
"""

import sys
from collections import defaultdict

from benchmarks.confidence import every
from benchmarks.confidence.claim import Claim
from benchmarks.confidence.running import Misses, misses


def main() -> int:
    found: dict[tuple[str, float], dict[Claim, Misses]] = defaultdict(dict)
    for claim in every.CLAIMS:
        found[claim.statement, claim.risk][claim] = each = misses(claim, claim.runs)
        print(f"{claim.statement}: {claim.world}: {each}", file=sys.stderr, flush=True)
    is_broken = False
    for (statement, risk), worlds in found.items():
        claim, worst = max(worlds.items(), key=lambda pair: pair[1].wrong / pair[1].runs)
        exceeds = any(each.exceed(risk) for each in worlds.values())
        withheld = [c.world for c, each in worlds.items() if each.withheld > c.runs / 2]
        detail = f"{claim.world}; {claim.runs:,} runs" + f"; the worst of {len(worlds)} worlds" * (
            len(worlds) > 1
        )
        detail += f". Mostly no verdict: {'; '.join(withheld)}" * bool(withheld)
        rate = f"{worst.wrong / claim.runs:.1%}{' **missed**' * exceeds}"
        print(f"| {statement} | {rate} | ≤ {100 * risk:g}% | {detail} |", flush=True)
        is_broken |= exceeds
    return int(is_broken)


if __name__ == "__main__":
    sys.exit(main())
