"""The methods and limits that a report states."""

BPS_METHOD = (
    "The Bias Parity Score (BPS) of a metric is the lowest group's value divided by the highest group's "
    "value, times 100 (Jain, Huber, Elmasri and Fegaras, Technologies 8(4):68, 2020)."
)
ADVERSE_METHOD = (
    "If a positive decision is the adverse outcome, the selection rate meets its target only if the "
    "favourable-outcome rate meets the target too."
)
WEIGHTS_METHOD = (
    "With survey weights, or with several rows for one person, the intervals and tests use effective sample "
    "sizes (the number of independent people who would give the same precision). These sizes allow for "
    "weights that are related to the outcome, and for small samples. They are checked by simulation."
)
METHODS = (
    BPS_METHOD,
    "Each rate has a Clopper-Pearson confidence interval. The interval of a BPS combines these intervals "
    "for all pairs of groups (the MOVER method). Simulations support its confidence level, but there is no "
    "proof.",
    "A verdict uses the whole interval, because the BPS itself tends to be too low in small samples. The "
    "verdict is “Below target” if the whole interval is under the target, “Meets target” if no part of it "
    "is, and otherwise “Inconclusive”. A target cannot be met if the metric is undefined for a group, or if "
    "the model gives everyone the same decision.",
    ADVERSE_METHOD,
    WEIGHTS_METHOD,
)
IMPACT_RATIO = "An impact ratio is a group's favourable-outcome rate divided by the highest group's rate."
SELECTION_METHODS = (
    f"{IMPACT_RATIO} The four-fifths rule flags a ratio under 0.8, using exact arithmetic. The rule does "
    "not allow for chance, but the significance tests do.",
    "If the reference group is the highest group, it was chosen after seeing the data. The tests are then "
    "corrected for every pair of groups.",
)
LAW_METHOD = (
    "The Local Law 144 tables follow 6 RCNY 5-301. Each impact ratio compares a category's rate with the "
    "highest rate. A scoring rate is the share of people who score above the whole sample's median. A "
    "category under 2% may be left out of the ratios. The rule sets no minimum impact ratio."
)
TRADE_OFF = (
    "If the groups have different base rates, a model that makes errors cannot give them both equal error "
    "rates and equal predictive values. Choose the metric that matches the harm, before you look at the "
    "results."
)
LIMITS = (
    "The intervals describe chance in a sample of independent people. They do not cover errors in the data, "
    "people who are missing from the data, or later changes in the population.",
    "Each interval applies to one metric and one group column or intersection. If there are many intervals, "
    "a few may miss the true value by chance.",
    "The audit assumes that the true labels are correct. If the labels are biased, the error rates are "
    "biased too.",
    "A gap does not show its cause, and parity does not show that a model is useful or lawful. This report "
    "is not a legal opinion.",
)
