"""Published figures, and seeded generators of the synthetic samples. README.md credits each file."""

from pathlib import Path

__all__ = ["path"]


def path(name: str) -> Path:
    return Path(__file__).with_name(name)
