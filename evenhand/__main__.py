"""The `evenhand` command, and `python -m evenhand`."""

import sys
from pathlib import Path


def main() -> int:
    # `python -m` looks in the user's folder first, where a `dashboard.py` of their own would hide ours.
    if Path(sys.path[0]).resolve() == Path.cwd() != Path(__file__).resolve().parents[1]:
        del sys.path[0]
    from dashboard import launch

    return launch.main()


if __name__ == "__main__":
    sys.exit(main())
