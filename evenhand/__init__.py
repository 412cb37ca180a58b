"""Is an automated decision fair, and how sure can you be?

>>> import evenhand
>>> result = evenhand.audit(group=["a", "a", "b", "b"], prediction=[1, 0, 1, 1])
>>> result.audits[0].parity["selection_rate"].bps
50.0

Audits: `audit`, `compare`, `audit_scores`, `audit_amounts`, `audit_classes`, `certify`, `find_subgroups`,
`explain`, `monitor`, `counts_query`, `compare_windows` and `bias_parity_score`. Safe learning: `safe_policy`,
`apply_rule` and `compare_learners`. Search and rescue: `analyse`. `guess` says what a table's columns mean.

A fairer model: `train`, and the scikit-learn estimator `FairClassifier`.

A result prints as its finding, and has `to_frame()`, `plot()` and `to_dict()`. Bad input raises
`InputError`. Each subject is imported when it is first used.
"""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from fairness_core import InputError as InputError
from fairness_core import __version__ as __version__
from fairness_core.base import checks
from fairness_core.catalogue import public

if TYPE_CHECKING:
    from fairness_core.audit import *  # noqa: F403
    from fairness_core.audit.training.estimator import FairClassifier as FairClassifier
    from fairness_core.bandit import *  # type: ignore[assignment]  # noqa: F403
    from fairness_core.history import *  # noqa: F403
    from fairness_core.rescue import *  # noqa: F403
    from fairness_core.suggesting import guess as guess


def sample(name: str) -> Path:
    """The path of a sample file. Those with "synthetic" in their names describe no real people.

    Parameters
    ----------
    name : str
        Such as "compas_decile_counts.csv" or "lending_synthetic.csv". An unknown name raises an error that
        lists the samples.

    Returns
    -------
    pathlib.Path

    Examples
    --------
    >>> import evenhand
    >>> evenhand.sample("berkeley_1973").name
    'berkeley_1973.csv'
    """
    # Found by its place, since a user's own `sample_data` folder would be imported instead of ours.
    files = {file.stem: file for file in sorted((Path(__file__).parents[1] / "sample_data").glob("*.csv"))}
    return files[checks.choice("The sample", str(name).removesuffix(".csv"), files)]


def __getattr__(name: str) -> Any:
    if name == "__all__":
        return sorted({*dict(public()), "InputError", "__version__", "sample"})
    for its_name, value in () if name.startswith("_") else public():
        if its_name == name:
            globals()[name] = value
            return value
    raise AttributeError(f"module 'evenhand' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __getattr__("__all__")
