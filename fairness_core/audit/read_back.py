"""One sentence that says what is being audited, so that the user can spot a wrong choice of columns."""

from collections.abc import Callable

from fairness_core.audit.options import Criteria
from fairness_core.audit.roles import Roles
from fairness_core.base.prose import joined
from fairness_core.render.labels import exactly


def read_back(
    roles: Roles,
    threshold: float | str | None,
    quote: Callable[[str], str] = "`{}`".format,
    subject: str = "",
) -> str:
    """Returns a sentence such as "Auditing `y_pred` at 0.5 or more against `y_test`, by `sex`."

    `quote` marks the names. `subject` says what is audited, if that is not a decision.
    """
    decision = subject or joined(map(quote, roles.models or filter(None, [roles.tier])))
    if roles.selected and roles.total:
        decision = f"{quote(roles.selected)} out of {quote(roles.total)}"
    if roles.score and threshold is not None:
        decision += " above its median" if isinstance(threshold, str) else f" at {exactly(threshold)} or more"
    clauses = [f"Auditing {decision}" + (f" against {quote(roles.label)}" if roles.label else "")]
    clauses += [f"by {joined(map(quote, roles.group))}"] * bool(roles.group)
    if roles.probable:
        clauses.append(
            f"by groups known only by their probabilities in {joined(map(quote, roles.probable.values()))}"
        )
    more = {
        "within each {}": [roles.stratum],
        "with {} as positive": roles.positive,
        "with {} as the number of people": [roles.count],
        "weighted by {}": [roles.weight],
        "with {} as each person's ID": [roles.person],
    }
    clauses += [
        text.format(joined(map(quote, filter(None, names)))) for text, names in more.items() if any(names)
    ]
    clauses += [
        f"only where {quote(column)} is {joined(map(quote, values), 4, word='or')}"
        for column, values in roles.keep.items()
    ]
    return f"{', '.join(clauses)}."


def what_positive_means(criteria: Criteria) -> str:
    side, framing = "adverse" if criteria.adverse else "favourable", criteria.framing
    if framing is None or criteria.purpose == "other":
        return f"A positive decision is the {side} outcome."
    return f"A positive decision means that {framing.people} {framing.decided[0]}: the {side} outcome."
