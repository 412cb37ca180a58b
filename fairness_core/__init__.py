"""Evenhand's computations. The entry points are in `audit`, `history`, `bandit` and `rescue`."""

from fairness_core.base.errors import InputError

__version__ = "0.1.0"
__all__ = ["InputError", "__version__"]
