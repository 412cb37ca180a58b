"""Repeats the choice of a window quickly, for a page on which the required BPS is a slider."""

from dataclasses import replace

from fairness_core.audit.comparison.choice import Choice, Entry, choose
from fairness_core.audit.comparison.incumbent import with_paired_ties
from fairness_core.audit.comparison.paired import Side
from fairness_core.audit.options import Criteria, Ranking
from fairness_core.base.progress import Progress, silent
from fairness_core.history.comparison import HeldOutScores, WindowComparison


class Chooser:
    """Audits every window once, and then chooses among the windows for any required values and tolerance.

    The audits depend on which metrics are required or ranked, so each such set needs its own Chooser. The
    verdicts inside a result's `models` stay as they were for the first criteria. The page does not show them.
    """

    def __init__(
        self, scores: HeldOutScores, criteria: Criteria, ranking: Ranking, progress: Progress = silent
    ) -> None:
        self._first = first = scores.compare(criteria, ranking, progress)
        self._entries = [
            Entry(s.name, s.accuracy, s.scores, all(a.constant for a in m.audits), None, s.flag, s.useless)
            for s, m in zip(first.choice.standings, first.models, strict=True)
        ]
        self._sides = {one.name: Side(one.model, criteria, first.choice.metrics) for one in scores.contenders}
        self._ties: dict[tuple[bool, ...], Choice] = {}

    def compare(self, criteria: Criteria, ranking: Ranking, progress: Progress = silent) -> WindowComparison:
        first = self._first
        choice = choose(
            self._entries,
            metrics=first.choice.metrics,
            require=criteria.require,
            tolerance=ranking.tolerance,
            target=criteria.target,
        )
        qualifying = tuple(not standing.ruled_out for standing in choice.standings)
        if qualifying not in self._ties:
            self._ties[qualifying] = with_paired_ties(choice, self._sides, first.alpha, progress)
        ties = self._ties[qualifying]
        return replace(
            first, selected=choice.selected, choice=replace(choice, tied=ties.tied, paired=ties.paired)
        )
