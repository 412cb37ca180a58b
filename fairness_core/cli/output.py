"""What every command does alike: call its function with its flags, show progress, print the result."""

import json
import sys
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from tqdm import tqdm

from fairness_core.base.prose import printable
from fairness_core.render.blocks import Block
from fairness_core.render.terminal import to_text
from fairness_core.result import Result

R = TypeVar("R", bound=Result)


def call_and_print(
    function: Callable[..., R], options: dict[str, Any], describe: Callable[[R], Iterable[Block]]
) -> R:
    """Call `function(source, progress=..., **flags)`. Its result's `warnings` go to standard error."""
    flags = dict(options)
    as_json, source = flags.pop("json"), flags.pop("source")
    layout = "{desc} {percentage:3.0f}% {bar} {remaining} left"
    with tqdm(total=1.0, delay=1.0, leave=False, file=sys.stderr, bar_format=layout) as bar:

        def progress(done: float, task: str) -> None:
            bar.set_description_str(printable(task), refresh=False)
            bar.update(min(done, 1.0) - bar.n)

        result = function(source, progress=progress, **flags)
    for warning in getattr(result, "warnings", ()):
        print(f"warning: {printable(warning)}", file=sys.stderr)
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, allow_nan=False))
    else:
        print(to_text(describe(result)))
    return result
