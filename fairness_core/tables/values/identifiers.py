"""A column as the identities of people."""

import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairness_core.tables.columns import Column
from fairness_core.tables.values.spelling import NO_VALUE, fold, fold_number, tidy

_NOT_PLAIN = r"[^ -~]|^ | $|  |[.,]0$|\.$"


def identifiers(column: Column) -> np.ndarray:
    """Codes from 0 that do not depend on the order of the rows; -1 where nobody is named."""
    texts = column.distinct
    odd = pc.match_substring_regex(texts, _NOT_PLAIN)
    if odd.true_count:  # there may be millions, so only these are looked at one by one
        plain = pa.array(map(_plain, texts.filter(odd).to_pylist()), texts.type)
        texts = pc.replace_with_mask(texts, odd, plain)
    missing = pc.is_in(pc.utf8_lower(texts), pa.array(NO_VALUE, texts.type))
    ranks = pc.rank(pc.if_else(missing, None, texts), tiebreaker="dense").to_numpy().astype(np.int64)
    return column.spread(np.where(missing.to_numpy(zero_copy_only=False), -1, ranks - 1))


def _plain(text: str) -> str:
    """A spreadsheet may write 17 as 17.0, and a keyboard in full-width digits."""
    if fold(text) in NO_VALUE:
        return ""
    text = unicodedata.normalize("NFKC", tidy(text))
    return fold_number(text) if text.endswith((".0", ",0")) and len(text) < 16 else text
