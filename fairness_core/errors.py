"""The one error that bad input raises."""

from collections.abc import Iterable


class InputError(ValueError):
    """What is wrong with the input and where (`problem`), and how to mend it (`cure`)."""

    def __init__(self, problem: str, cure: str = "") -> None:
        super().__init__(problem, cure)
        self.problem = problem
        self.cure = cure

    def __str__(self) -> str:
        return f"{self.problem} {self.cure}".strip()


def listed(values: Iterable[object], most: int = 8) -> str:
    """Users' values, quoted for a message and cut short where there are many."""
    texts = [str(value) for value in values]
    shown = ", ".join(f"'{text if len(text) <= 60 else text[:57] + '...'}'" for text in texts[:most])
    return shown if len(texts) <= most else f"{shown} and {len(texts) - most:,} more"
