"""One student's progress through the tutor, in the form that their browser stores."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from fairness_core.tutor.attempts import Attempt, Marks, Policy, deal, mark
from fairness_core.tutor.material import QUESTIONS, ROLES, TUTORIALS

Stage = Literal["consent", "tutorial", "quiz", "debrief"]
STAGES: tuple[Stage, ...] = ("consent", "tutorial", "quiz", "debrief")
ABANDONED_AFTER_SECONDS = 3600
_Answers = Annotated[tuple[float | None, ...], Field(min_length=len(QUESTIONS), max_length=len(QUESTIONS))]


class Sitting(BaseModel):
    """An attempt, and how far the student has got with it.

    `log` identifies the class log that the attempt was dealt for, and is empty if there was none. `revision`
    grows with every change, so that the newer of two copies can be recognised. `changed` is the time of the
    last change, in seconds.
    """

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    attempt: Attempt
    log: str
    changed: int
    revision: int = 0
    stage: Stage = "consent"
    answers: _Answers = (None,) * len(QUESTIONS)
    is_retake: bool = False
    is_handed_in: bool = False
    is_logged: bool = False

    @classmethod
    def read(cls, text: object) -> Self | None:
        """Returns the sitting that a browser stored, or None if the text is not a valid sitting."""
        try:
            sitting = cls.model_validate_json(text if isinstance(text, str) else "")
        except ValidationError:
            return None
        attempt = sitting.attempt
        is_valid = attempt.role in ROLES and attempt.tutorial in TUTORIALS and len(attempt.id) == 32
        return sitting if is_valid else None

    @property
    def marks(self) -> Marks | None:
        return mark(self.attempt, self.answers) if self.is_handed_in else None

    def updated(self, now: float, **changes: Any) -> Self:
        return self.model_copy(update=changes | {"revision": self.revision + 1, "changed": int(now)})

    def moved_to(self, stage: Stage, now: float) -> Self:
        """Only moves forwards, so that a late second click cannot reopen the quiz."""
        is_forwards = STAGES.index(stage) > STAGES.index(self.stage)
        return self.updated(now, stage=stage) if is_forwards else self

    def handed_in(self, answers: Sequence[float | None], now: float) -> Self:
        return self.updated(now, stage="debrief", answers=tuple(answers), is_handed_in=True)

    def fits(self, policy: Policy) -> bool:
        """Returns whether the policy gives the attempt's tutorial the probability that the attempt states."""
        return policy.tutorials.get(self.attempt.tutorial) == self.attempt.propensity

    def why_not_logged(self, log: str, policy: Policy) -> str:
        """Returns the reason why this attempt does not belong in this class log, or "" if it does belong."""
        if self.is_retake:
            return "This is a retake, so it is not logged. Only the first attempt from a browser counts."
        if self.log != log:
            return "This attempt began in an earlier class, so it is not logged. Start again to take part."
        if not (self.fits(policy) or self.is_logged):
            return "The tutor's settings changed during this attempt, so it is not logged."
        return ""


def next_sitting(previous: Sitting | None, log: str, policy: Policy, now: float) -> Sitting:
    """Deals a new attempt. It is a retake if this browser has already seen a tutorial for this class log."""
    is_retake = previous is not None and previous.log == log and (previous.is_retake or _has_begun(previous))
    revision = previous.revision + 1 if previous else 0
    return Sitting(attempt=deal(policy), log=log, changed=int(now), revision=revision, is_retake=is_retake)


def resumed(stored: Sitting, log: str, policy: Policy, now: float) -> Sitting:
    """Returns the sitting to show to a returning browser. An unfinished attempt always ends in a debrief."""
    is_unfinished = stored.stage in ("tutorial", "quiz")
    if is_unfinished and (stored.log != log or now - stored.changed > ABANDONED_AFTER_SECONDS):
        return stored.moved_to("debrief", now)
    if stored.log != log or (stored.stage == "consent" and not stored.fits(policy)):
        return next_sitting(stored, log, policy, now)
    return stored


def _has_begun(sitting: Sitting) -> bool:
    return sitting.stage != "consent"
