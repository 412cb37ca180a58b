"""Names, numbers, thresholds and sums in each SQL dialect, written to give the same results as a file."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from fairness_core.base.errors import InputError, listed

NAME_CASES: dict[str, Callable[[str], str]] = {"exact": str, "lower": str.lower, "upper": str.upper}
_LARGEST_SINGLE = float(np.finfo(np.float32).max)


@dataclass(frozen=True)
class Dialect:
    """SQL templates. `{x}` is a column, and `{text}` and `{number}` are those templates applied to it.

    `is_number` is false for NaN, infinities and text. `printed` is the number that an export would hold, for
    a column that may be single precision. `exact` separates values that a collation treats as equal.
    """

    engines: str
    opening: str
    closing: str
    text: str
    number: str
    is_number: str
    printed: str = ""
    exact: str = ""
    rounded: str = "ROUND({number})"
    count: str = "COUNT(*)"
    forbidden: str = r"[\x00-\x1f]"
    text_is_as_printed: bool = False


DIALECTS = {
    "standard": Dialect(
        "PostgreSQL, Snowflake, Oracle, DuckDB, SQLite",
        '"',
        '"',
        text="CAST({x} AS VARCHAR(4000))",
        number="CAST({x} AS DOUBLE PRECISION)",
        # These engines share no regular expression syntax. The # is for Oracle, where "" is NULL.
        is_number="LTRIM(TRIM({text}) || '#', '0123456789.-+eE') = '#'"
        "\n      AND SUBSTR(LTRIM(LTRIM(LTRIM(LTRIM(TRIM({text}) || '#', '+-'), '0123456789'), '.'),"
        " '0123456789'), 1, 1) IN ('#', 'e', 'E')"
        "\n      AND LTRIM({text} || '#', ' +-.eE') <> '#'",
        printed="CAST({text} AS DOUBLE PRECISION)",
    ),
    "mysql": Dialect(
        "MySQL, MariaDB, Spark",
        "`",
        "`",
        text="TRIM({x})",  # Spark and MySQL share no type to cast to
        number="({text} + 0e0)",
        is_number="{text} REGEXP '^[+-]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][+-]?[0-9]+)?$'",
        exact="HEX({text})",
        text_is_as_printed=True,
    ),
    "bigquery": Dialect(
        "BigQuery",
        "`",
        "`",
        text="CAST({x} AS STRING)",
        number="SAFE_CAST({x} AS FLOAT64)",
        is_number="COALESCE(NOT IS_NAN({number}) AND NOT IS_INF({number}), {x} IS NULL)",
        exact="CAST({text} AS BYTES)",
        forbidden=r"[\x00-\x1f`\\]",
    ),
    "sqlserver": Dialect(
        "SQL Server",
        "[",
        "]",
        text="CONVERT(NVARCHAR(4000), {x}, 126)",  # without the style, a float keeps six digits
        number="TRY_CAST({x} AS FLOAT)",
        is_number="{text} LIKE '%[0-9]%' AND ({number} IS NOT NULL OR {x} IS NULL)",
        printed="CASE DATALENGTH({x}) WHEN 4 THEN CAST(CAST({x} AS VARCHAR(30)) AS FLOAT) ELSE {number} END",
        exact="CAST({text} AS VARBINARY(8000))",
        rounded="ROUND({number}, 0)",
        count="COUNT_BIG(*)",
    ),
}


@dataclass(frozen=True)
class Writer:
    """Writes the parts of a query on one table. Each method takes a column's name as the user gave it."""

    dialect: Dialect
    table: str
    name_case: str

    def column(self, name: str) -> str:
        """Returns the qualified name, because SQLite reads an unknown bare quoted name as a string."""
        return f"t.{self._stored(name)}"

    def text(self, name: str) -> str:
        """Returns the column as text. NULL becomes empty text, which every client prints in the same way."""
        return self._filled("COALESCE({text}, '')", name)

    def exact(self, name: str) -> list[str]:
        return [self._filled(self.dialect.exact, name)] if self.dialect.exact else []

    def decision(self, name: str, threshold: float, yes: str, no: str) -> str:
        """Returns the SQL for a decision. It gives NULL if the score is not a finite number."""
        number, cut = self._filled("{number}", name), _double(threshold)
        sides = f"WHEN {number} >= {cut} THEN {yes} ELSE {no}"
        if self.dialect.printed and (single := _single_across(threshold)) is not None:
            printed = self._filled(self.dialect.printed, name)
            at_single = f"CASE WHEN {printed} >= {cut} THEN {yes} ELSE {no} END"
            sides = f"WHEN {number} = {_double(single)}\n      THEN {at_single}\n    {sides}"
        is_number = self._filled(self.dialect.is_number, name)
        return f"CASE WHEN {self.column(name)} IS NULL OR NOT ({is_number}) THEN NULL\n    {sides} END"

    def counted(self, columns: Mapping[str, str], apart: Sequence[str], count: str) -> str:
        """`columns` holds the SQL of each column by its name, and `apart` whatever else splits the rows."""
        return f"{self._grouped(columns, apart, count=count)}\n{_largest_first(len(columns) + 1)}"

    def summed(self, columns: Mapping[str, str], apart: Sequence[str], amounts: Mapping[str, str]) -> str:
        """`amounts` names a column of counts, or those of selected and of total, in that order.

        A sum would hide a count that is negative, invalid or over its total, so such rows are returned as
        they are. Rows with a NULL count are summed separately.
        """
        names = list(amounts.values())
        gaps = [f"CASE WHEN {self.column(name)} IS NULL THEN 1 ELSE 0 END" for name in names]
        numbers = {alias: self._filled("{number}", name) for alias, name in amounts.items()}
        whole = {**columns, **{alias: self.column(name) for alias, name in amounts.items()}}
        is_odd = self._is_odd(names)
        parts = (
            self._grouped(columns, [*apart, *gaps], sums=numbers, where=f"{is_odd} = 0"),
            "UNION ALL",
            self._rows([f"{sql} AS {self._quoted(name)}" for name, sql in whole.items()], f"{is_odd} = 1"),
            _largest_first(len(whole)),
        )
        return "\n".join(parts)

    def _is_odd(self, names: Sequence[str]) -> str:
        """Marks invalid counts. It uses CASE, so that nothing is cast before it is known to be a number."""
        templates = (
            f"NOT ({self.dialect.is_number})",
            f"{{number}} < 0 OR {{number}} <> {self.dialect.rounded}",
        )
        faults = [self._filled(template, name) for template in templates for name in names]
        if len(names) == 2:
            faults.append(" > ".join(self._filled("{number}", name) for name in names))
        return "CASE" + "".join(f"\n  WHEN {fault} THEN 1" for fault in faults) + "\n  ELSE 0 END"

    def _grouped(
        self,
        columns: Mapping[str, str],
        apart: Sequence[str],
        *,
        count: str = "",
        sums: Mapping[str, str] = {},
        where: str = "",
    ) -> str:
        """Values are worked out in a subquery, since not every database can group by any expression."""
        keys = list(dict.fromkeys([*columns.values(), *apart]))
        inner = {
            sql: f"c{place}" for place, sql in enumerate(dict.fromkeys([*keys, *sums.values()]), start=1)
        }
        outer = {name: f"r.{inner[sql]}" for name, sql in columns.items()}
        outer |= {name: f"SUM(r.{inner[sql]})" for name, sql in sums.items()} or {count: self.dialect.count}
        rows = self._rows([f"{sql} AS {alias}" for sql, alias in inner.items()], where).replace("\n", "\n  ")
        return (
            f"{_select([f'{sql} AS {self._quoted(name)}' for name, sql in outer.items()])}\n"
            f"FROM (\n  {rows}\n) r\n"
            f"GROUP BY {', '.join(f'r.{inner[sql]}' for sql in keys)}"
        )

    def _rows(self, values: Sequence[str], where: str) -> str:
        source = ".".join(map(self._stored, self.table.split(".")))
        return f"{_select(values)}\nFROM {source} t" + (f"\nWHERE {where}" if where else "")

    def _filled(self, template: str, name: str) -> str:
        column = self.column(name)
        text = self.dialect.text.format(x=column)
        return template.format(x=column, text=text, number=self.dialect.number.format(x=column, text=text))

    def _stored(self, name: str) -> str:
        return self._quoted(NAME_CASES[self.name_case](name))

    def _quoted(self, name: str) -> str:
        dialect = self.dialect
        if not name or re.search(dialect.forbidden, name):
            problem = f"The name {name!r} cannot be quoted for {dialect.engines}."
            raise InputError(problem, f"Rename {listed([name])} in a view.")
        return dialect.opening + name.replace(dialect.closing, dialect.closing * 2) + dialect.closing


def _select(values: Sequence[str]) -> str:
    return "SELECT\n  " + ",\n  ".join(values)


def _largest_first(place: int) -> str:
    """Sorts the rows, because a large last row of unknown group could be mistaken for a row of totals."""
    return f"ORDER BY {place} DESC;"


def _double(value: float) -> str:
    """Adds an exponent. Otherwise the literal is a decimal, which some databases do not convert exactly."""
    return repr(value) if "e" in repr(value) else f"{value!r}e0"


def _single_across(threshold: float) -> float | None:
    """Returns any single-precision number that is on one side of `threshold` but prints on the other side.

    For example, a single-precision 0.7 is 0.699999988. Only the number nearest to the threshold can do this.
    """
    if abs(threshold) > _LARGEST_SINGLE:
        return None
    single = np.float32(threshold)
    return float(single) if (float(single) >= threshold) != (float(str(single)) >= threshold) else None
