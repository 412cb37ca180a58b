"""Explains the safe learner's method: its steps, its guarantee and the log that it used."""

from fairness_core.bandit.log import About
from fairness_core.bandit.safe.compute import SafeResult
from fairness_core.bandit.safe.needs import unit
from fairness_core.bandit.safe.phrases import MOST_NAMED, baseline, candidate_mix, margins, passed
from fairness_core.base.prose import counted, joined

SAFE_TERMS = (
    "An arm is one of the options that were tried. The reward is the result for one person.",
    "A policy gives the probability of choosing each arm. The baseline is the policy that people get if "
    "nothing changes.",
    "A policy harms a group if the group's mean reward is worse than under the baseline. The margin is a "
    "loss that you allow. By default it is zero.",
    "The safe learner chooses a candidate policy on some rows, and tests it on the other rows, which are "
    "the safety rows. It certifies the policy if the test rules out harm. Otherwise it says No Solution "
    "Found, and the baseline stays.",
    "δ (delta) is the highest chance that the safe learner certifies a harmful policy.",
    "A propensity is the probability with which the experiment gave a person their arm. A guardrail is "
    "another outcome that must not get worse. A feature is a fact that was known before the arm was chosen.",
)
TERMS = (
    *SAFE_TERMS,
    "An ordinary bandit tries the arms and learns to choose the one with the best overall reward. It does "
    "not look at groups. A run is one simulation of a bandit on the log.",
    "Uniform chooses at random. UCB (upper confidence bound) prefers arms that are good or seldom tried. "
    "ε-greedy chooses at random with probability ε, and otherwise takes the best arm. Boltzmann gives better "
    "arms a higher probability. Thompson chooses an arm with the probability that it is the best.",
)


def promise(safe: SafeResult) -> str:
    about = safe.log
    if not about.consistent:
        return "The arm counts contradict the propensities, so δ guarantees nothing here."
    if not safe.guaranteed:
        untested = about.the_groups(name for name, test in safe.groups.items() if test.passed is None)
        return safe.safety.caveat + f" It does not test {untested}." * bool(untested)
    cost = "costs any group more than the margin" if margins(safe) else "harms any group"
    if guardrails := joined((outcome.name for outcome in about.results[1:]), MOST_NAMED, word="or"):
        cost += f" on {about.reward.name} or on {guardrails}"
    does = "the test passes" if safe.named else "the safe learner returns"
    return f"The chance that {does} a policy that {cost} is at most {100 * safe.safety.delta:.10g}%."


def what_delta_covers(safe: SafeResult) -> tuple[str, ...]:
    about = safe.log
    single = "any single arm" if safe.baseline is None else "any other arm"
    unchanged = [about.key(test.attribute, test.group) for test in safe.tests if test.unchanged]
    alone = (
        f"The policy serves the baseline to everyone in the log from "
        f"{about.the_groups(dict.fromkeys(unchanged))}, so their change counts as exactly zero."
    )
    capped = f"The guarantee is about {about.reward.name}. It says nothing about the amounts above the cap."
    return (
        f"Harm means that a group's mean is worse than under the baseline, which is {baseline(safe)}. "
        + " ".join(outcome.direction for outcome in about.results),
        f"δ is a probability over all the logs that the experiment could have produced. {promise(safe)}",
        *[capped] * about.reward.capped,
        *[alone] * bool(unchanged),
        "δ does not cover individuals, rows whose group is unknown, the size of the gain, the other "
        f"learners or a comparison with {single}.",
        f"The guarantee assumes that the {unit(safe)} are independent, that the propensities and the ranges "
        "are correct, and that future people are like those in the log."
        + " Features must have been recorded before the arm was chosen."
        * bool(about.features),
        "Choose the settings before you look at the result. If you try policies, seeds or values of δ until "
        "one passes, the guarantee no longer holds.",
    )


def propensity_note(about: About) -> str:
    return {
        "assumed uniform": f"No propensities were given, so each arm is assumed to have had a 1 in "
        f"{len(about.actions)} chance.",
        "fixed": "Each group has one probability for each arm.",
        "varying": "The probability of an arm (its propensity) varies from row to row.",
    }[about.propensities]


def log_note(safe: SafeResult) -> str:
    """Returns the row summary, how the arms were chosen, and the baseline."""
    rows, person = safe.rows, safe.log.person
    reasons = "; ".join(f"{reason}, {count:,}" for reason, count in rows.left_out.items())
    summary = f"Rows read: {rows.read:,}. Used: {rows.used:,}." + f" Left out: {reasons}." * bool(reasons)
    people = f" The column {person} identifies people, and each person counts once." * bool(person)
    return f"{summary} {propensity_note(safe.log)} The baseline is {baseline(safe)}.{people}"


def steps(safe: SafeResult) -> dict[str, str]:
    """Returns a description of each of the three steps, under its title."""
    about, safety = safe.log, safe.safety
    tests = [safe.groups[name] for name in about.groups]
    first, rest = sum(test.candidate_rows for test in tests), sum(test.safety_rows for test in tests)
    aim = (
        "the highest mean reward among 10,000 random policies that are predicted to pass"
        if safety.is_thesis
        else "a policy that has a high gain and is likely to pass the test"
    )
    split = f"The learner uses {counted(first)} to choose a candidate. The other {rest:,} are safety rows."
    search = f"The learner looks for {aim}. It chose {candidate_mix(safe)}."
    if safe.named:
        split = f"You named the policy in advance, so the test uses all {rest:,} rows."
        search = f"The candidate is your policy, {candidate_mix(safe)}."
    level = safety.delta / 4 if safety.is_thesis else safety.hurdle(len(tests)).delta
    risk = "risk" if safe.guaranteed else "nominal risk"
    loss = f"a loss of more than {margins(safe)}" if margins(safe) else "any loss"
    loss += ", and any loss in the other outcomes" * (len({bool(test.margin) for test in safe.tests}) > 1)
    results = (("passed", passed(safe)), ("did not pass", safe.blocked_by))
    verdicts = " ".join(
        f"The candidate {verb} for {about.the_groups(names)}." for verb, names in results if names
    )
    return {
        "Split": f"The {unit(safe)} are shuffled. {split}",
        "Candidate": search,
        "Test": f"The safety rows must rule out {loss}, at a {risk} of {level:.3g}. {verdicts}",
    }
