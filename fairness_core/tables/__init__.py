"""Reads any file as people save it into clean columns, and records what became of every row."""

from fairness_core.tables.columns import Column, Rows
from fairness_core.tables.layout import Layout, LayoutOptions
from fairness_core.tables.ledger import Ledger, RowAccount
from fairness_core.tables.limits import MAX_GROUPS
from fairness_core.tables.sources.files import Upload
from fairness_core.tables.table import Source, Table, open_table
from fairness_core.tables.values.classes import Binary, PositiveNeeded, binary
from fairness_core.tables.values.groups import Categories, bands, categories
from fairness_core.tables.values.numbers import Numbers, numbers

__all__ = [
    "MAX_GROUPS",
    "Binary",
    "Categories",
    "Column",
    "Layout",
    "LayoutOptions",
    "Ledger",
    "Numbers",
    "PositiveNeeded",
    "RowAccount",
    "Rows",
    "Source",
    "Table",
    "Upload",
    "bands",
    "binary",
    "categories",
    "numbers",
    "open_table",
]
