"""The purposes of a decision.

A purpose sets which outcome is favourable, the main metrics and the wording.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from fairness_core.audit.metrics import EVERYONE, FN, FP, JUDGED_METRICS, TN, TP

_OPPOSITES = {"tpr": "tnr", "fpr": "fnr", "ppv": "npv", "fdr": "for"}
_OPPOSITES |= {second: first for first, second in _OPPOSITES.items()}


@dataclass(frozen=True, eq=False)
class Purpose:
    """One purpose. `decided` and `truly` complete "people who", for the positive and negative class.

    `leading` holds the main metrics, each with the reason it matters. `advice` is the usual next step after
    a gap is found. If the purpose `can_reverse`, then swapping the favourable outcome also swaps the meaning
    of the positive class. For example, a lender's model may predict default in place of approval.
    """

    label: str
    people: str
    decided: tuple[str, str]
    truly: tuple[str, str]
    leading: Mapping[str, str]
    advice: str
    adverse: bool = False
    law_tables: bool = False
    can_reverse: bool = True

    @property
    def sets(self) -> dict[str, Any]:
        """The criteria that it sets, unless the user gives them too."""
        return {"adverse": self.adverse, "law_tables": self.law_tables}

    def under(self, adverse: bool) -> Self:
        """Returns the purpose, reworded for a positive decision that is or is not `adverse`."""
        if adverse == self.adverse or not self.can_reverse:
            return replace(self, adverse=adverse)
        leading = {_OPPOSITES.get(metric, metric): why for metric, why in self.leading.items()}
        sides: dict[str, Any] = {"decided": self.decided[::-1], "truly": self.truly[::-1]}
        return replace(self, adverse=adverse, leading=leading, **sides)

    def meaning(self, name: str) -> str:
        """Words a metric for this purpose: "the share who are approved, among applicants who repay"."""
        metric = JUDGED_METRICS[name]
        share, *others = metric.shares
        sides = zip((TP + FP, TN + FN, TP + FN, TN + FP), (*self.decided, *self.truly), strict=True)
        phrases = {phrase: cells for cells, phrase in sides}
        among = next((text for text, cells in phrases.items() if np.array_equal(cells, share.among)), None)
        of = next((t for t, cells in phrases.items() if np.array_equal(cells * share.among, share.of)), None)
        if of is None or others or not (among or np.array_equal(share.among, EVERYONE)):
            return metric.meaning
        if among is None:
            return f"the share of {self.people} who {of}"
        return f"the share who {of}, among {self.people} who {among}"


PURPOSES = {
    "hiring": Purpose(
        "Hiring",
        "applicants",
        ("are selected", "are not selected"),
        ("are qualified", "are not qualified"),
        {
            "selection_rate": "The four-fifths rule and Local Law 144 compare selection rates.",
            "tpr": "Qualified applicants should have the same chance in every group.",
            "ppv": (
                "If the people selected from one group do better, that group may face a stricter standard."
            ),
        },
        "Check that the tool is valid for the job, and look for an equally valid tool with less adverse "
        "impact. In the United States, an employer may not use a different threshold for each race or sex.",
        law_tables=True,
    ),
    "lending": Purpose(
        "Lending",
        "applicants",
        ("are approved", "are declined"),
        ("repay", "do not repay"),
        {
            "selection_rate": "A fair lending review starts from approval rates.",
            "tpr": "Applicants who would repay should have the same chance of a loan in every group.",
            "fpr": "A loan that cannot be repaid harms the borrower too.",
            "ppv": "If one group's borrowers repay more often, that group may face a stricter standard.",
        },
        "Look for a less discriminatory model that serves the same business need, and keep a record of the "
        "search. Check the true labels, because repayment is usually known only for people who got a loan.",
    ),
    "risk": Purpose(
        "A risk assessment",
        "people",
        ("are rated high-risk", "are rated low-risk"),
        ("turn out to be a risk", "turn out not to be a risk"),
        {
            "fpr": "A wrong high-risk rating punishes someone who would have done no harm.",
            "fnr": "A wrong low-risk rating favours one person, and may harm others.",
            "ppv": "A high-risk rating should mean the same in every group.",
        },
        "Decide which error matters most, because a score cannot make them all equal when base rates "
        "differ. Check that the true label, such as a new arrest, is recorded in the same way for every "
        "group.",
        adverse=True,
    ),
    "medical": Purpose(
        "Medical screening",
        "patients",
        ("screen positive", "screen negative"),
        ("have the condition", "do not have the condition"),
        {
            "fnr": "A missed case delays treatment. This rate is one minus the sensitivity.",
            "fpr": "A false alarm causes needless tests and worry. This rate is one minus the specificity.",
            "ppv": "A positive result should mean the same in every group.",
        },
        "Ask a clinician to review the missed cases in the group with the worst results. If the condition "
        "is more common in one group, that group's positive results will be correct more often, even with a "
        "fair test.",
        can_reverse=False,
    ),
    "other": Purpose(
        "Something else",
        "people",
        ("get a positive decision", "get a negative decision"),
        ("are truly positive", "are truly negative"),
        {
            "selection_rate": "It shows who gets the outcome, whatever the true labels say.",
            "fpr": "It matters most when a positive decision harms the person.",
            "fnr": "It matters most when a positive decision helps the person.",
            "accuracy": "It shows whether the model works as well for every group.",
        },
        "Decide which error does more harm, then look for a threshold or a model that narrows that gap.",
        can_reverse=False,
    ),
}
