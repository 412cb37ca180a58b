"""Reads a Stata file to the values that Stata's `export delimited` would write."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from fairness_core.base.errors import InputError
from fairness_core.tables import limits
from fairness_core.tables.layout import Layout
from fairness_core.tables.sources.files import File
from fairness_core.tables.sources.frames import FrameReader
from fairness_core.tables.values.spelling import as_text

_OPENING, _CLOSING = b"<stata_dta>", b"</stata_dta>"


class StataReader(FrameReader):
    def __init__(self, file: File, asked: Layout) -> None:
        super().__init__(_frame(file), asked)
        self.layout = Layout("stata", decimal=asked.decimal)


def _frame(file: File) -> pd.DataFrame:
    limits.check_whole(file.quoted, file.size)
    unreadable = InputError(
        f"{file.quoted} is a Stata file that is cut short, damaged or of an unsupported version.",
        "Copy it again, or save it as CSV with Stata's `export delimited`.",
    )
    with file.open() as raw:
        raw.seek(max(0, file.size - 64))
        # The labels come last, and pandas would not notice that they had been cut off.
        if file.start(len(_OPENING)) == _OPENING and _CLOSING not in raw.read():
            raise unreadable
        raw.seek(0)
        try:
            # pandas' own labelling refuses a whole file if two codes of any column share a label.
            with pd.read_stata(raw, convert_categoricals=False, iterator=True) as reader:
                frame, labels, label_names = reader.read(), reader.value_labels(), reader._lbllist
        except Exception:  # damage comes out as almost any kind of error
            raise unreadable from None
    for index, name in enumerate(label_names):
        if name in labels:
            frame.isetitem(index, _labelled(frame.iloc[:, index], labels[name]))
    return frame


def _labelled(cells: pd.Series, labels: Mapping[Any, str]) -> pd.Categorical:
    """A code without a label stays a number."""
    codes, distinct = pd.factorize(cells.to_numpy())
    texts = pd.Categorical([labels.get(value) or as_text(value) for value in distinct])
    return texts.take(codes, allow_fill=True)
