from fairness_core.audit.options import Criteria, Ranking
from fairness_core.history import compare_windows
from fairness_core.history.present.comparison import finding
from fairness_core.history.rechoosing import Chooser
from sample_data import histories


def test_choosing_again_gives_what_a_whole_comparison_gives():
    options = histories.ROLES | {"window": [0, 1, 5], "repeats": 2, "jobs": 1}
    scores, reports, outcomes = compare_windows(histories.arrests(1500), **options).trial, [], set()
    for required, ranked in (((), ()), (("fpr",), ()), (("fpr", "fnr"), ("tnr",))):
        first = Criteria(require=dict.fromkeys(required, 99)), Ranking(metric=ranked)
        chooser = Chooser(scores, *first, lambda done, task: reports.append(done))
        for bps, tolerance in ((1, 0.2), (30, 0.0), (45, 0.2), (60, 0.02), (100, 0.2)):
            asked = (
                Criteria(require=dict.fromkeys(required, bps)),
                Ranking(metric=ranked, tolerance=tolerance),
            )
            quick, whole = chooser.compare(*asked), scores.compare(*asked)
            assert (quick.choice, quick.warnings, finding(quick)) == (
                whole.choice,
                whole.warnings,
                finding(whole),
            )
            outcomes.add((whole.selected, whole.choice.tied))
    assert len(outcomes) > 2 and 0 == min(reports) < max(reports) <= 1
