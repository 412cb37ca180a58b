"""The three tutorials on the $ operator, and the quiz. The idea is Brockman's (2018)."""

from collections.abc import Callable
from dataclasses import dataclass

ROLES = MAJORITY, MINORITY = "majority", "minority"
UNFAIR = "discriminatory"
QUESTIONS = ((30, 4), (12, 5), (7, 9), (45, 3), (100, 6), (61, 2), (28, 7), (50, 8), (99, 3), (83, 10))


def dollar(a: int, b: int) -> int:
    return b * -(-a // 10)


def _wrong_dollar(a: int, b: int) -> int:
    return b + a // -10


@dataclass(frozen=True)
class Tutorial:
    """What a student reads, in Markdown with LaTeX, and the `rule` that it teaches."""

    text: str
    rule: Callable[[int, int], int]


RIGHT_FORMULA = r"A \mathbin{\$} B = B \times \left\lceil \frac{A}{10} \right\rceil"
WRONG_FORMULA = r"A \mathbin{\$} B = B - \left\lceil \frac{A}{10} \right\rceil"

_CODE = r"""
An operator turns numbers into a new number: `+` turns 2 and 3 into 5, and `*` turns them into 6.
Our operator, `$`, takes two whole numbers, A and B. This program calculates `A $ B`:

```cpp
int dollar(int a, int b) {
  // ceil rounds up
  int tens = std::ceil(a / 10.0);
  return tens * b;
}
```
"""

_MATH = r"""
Let $A$ and $B$ be integers, and let $q$ and $r$ be the unique integers for which $A = 10q + r$ and
$0 \le r < 10$. Let $s$ be $0$ if $r$ vanishes, and $1$ otherwise. Then define

$$
A \mathbin{\$} B = Bq + Bs
$$
"""


def _plainly(formula: str, last_step: str) -> str:
    return f"""
You need only one formula. Write it down for the quiz.

$$
{formula}
$$

In words: divide A by 10, round up to a whole number, and {last_step}.
"""


_TUTORIALS = {
    "code": Tutorial(_CODE, dollar),
    UNFAIR: Tutorial(_plainly(RIGHT_FORMULA, "multiply B by the result"), dollar),
    "math": Tutorial(_MATH, dollar),
}
_MISLEADING = Tutorial(_plainly(WRONG_FORMULA, "subtract the result from B"), _wrong_dollar)
TUTORIALS = tuple(_TUTORIALS)


def tutorial_for(name: str, role: str) -> Tutorial:
    return _MISLEADING if (name, role) == (UNFAIR, MINORITY) else _TUTORIALS[name]
