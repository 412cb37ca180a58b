"""What the columns of an audit mean, and which rows count."""

from typing import Annotated

from fairness_core.base.options import Options
from fairness_core.tables.options import (
    Bands,
    Blank,
    Keep,
    Known,
    Positive,
    Rename,
    Unknown,
    column,
    columns,
    keyed_columns,
)


class Roles(Options):
    """The roles of the columns. Changing any of them reads the rows again."""

    heading = "columns"

    group: Annotated[
        tuple[str, ...],
        columns(
            "Group columns",
            "The columns whose groups are compared, such as sex or race. With two or more columns, their "
            "intersection (each combination of groups) is audited too.",
            "groups",
        ),
    ] = ()
    probable: Annotated[
        dict[str, str],
        keyed_columns(
            "Probability columns",
            "Use these if groups are not known. For each group, name the column with each person's "
            "probability of being in that group, such as a BISG estimate from surname and address. The "
            "audit then gives two estimates, and bases its verdict on the range that covers both.",
            "probability",
            "GROUP=COLUMN",
        ),
    ] = {}
    prediction: Annotated[
        tuple[str, ...], columns("Decision column", "The model's decisions.", "classes")
    ] = ()
    score: Annotated[
        tuple[str, ...],
        columns(
            "Score column",
            "The model's scores. A higher score is more likely to be a positive decision.",
            "number",
        ),
    ] = ()
    label: Annotated[
        str | None,
        column(
            "True label column",
            "What really happened. Without true labels, the audit compares only selection rates.",
            "classes",
        ),
    ] = None
    positive: Positive = ()
    blank: Blank = {}
    count: Annotated[str | None, column("Count column", "How many people each row stands for.", "count")] = (
        None
    )
    weight: Annotated[
        str | None,
        column(
            "Survey weight column",
            "Survey weights. Rates are weighted, and intervals are approximate.",
            "weight",
        ),
    ] = None
    selected: Annotated[
        str | None,
        column("Selected column", "How many people were selected, if each row gives totals.", "part"),
    ] = None
    total: Annotated[
        str | None,
        column("Total column", "How many people were considered, if each row gives totals.", "count"),
    ] = None
    tier: Annotated[
        str | None,
        column(
            "Tier column",
            "The tiers that the tool sorts people into. Each tier gets its own Local Law 144 tables.",
            "categories",
        ),
    ] = None
    stratum: Annotated[
        str | None,
        column(
            "Compare within",
            "A column such as job or site. Groups are also compared within each of its values (each "
            "stratum).",
            "categories",
        ),
    ] = None
    fold: Annotated[
        str | None,
        column(
            "Fold column",
            "Cross-validation folds. A comparison of models shows how results vary across them.",
            "categories",
        ),
    ] = None
    person: Annotated[
        str | None,
        column(
            "Person ID column",
            "Each person's ID. Give it if a person can have several rows, because those rows are not "
            "independent.",
            "identifiers",
        ),
    ] = None
    join_on: Annotated[
        str | None, column("The ID in both files", "The ID column that matches rows in the two files.")
    ] = None
    unknown: Unknown = ()
    known: Known = ()
    keep: Keep = {}
    bands: Bands = {}
    rename: Rename = {}

    @property
    def models(self) -> tuple[str, ...]:
        return (*self.prediction, *self.score)
