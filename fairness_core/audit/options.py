"""The options that the audit's steps share. Each step's own options are in its folder."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import BeforeValidator

from fairness_core.audit.metrics import available, metric_key
from fairness_core.audit.purposes import PURPOSES, Purpose
from fairness_core.audit.roles import Roles
from fairness_core.base import checks
from fairness_core.base.options import (
    Option,
    Options,
    as_texts,
    choice,
    file,
    number,
    pairs,
    switch,
    text,
    whole,
)
from fairness_core.base.stored import Stored
from fairness_core.tables.options import Reading
from fairness_core.tables.values.spelling import bare


def _reference(name: str, value: Any) -> dict[str, str]:
    return {column: str(group) for column, group in checks.as_dict(name, value).items()}


def _required(name: str, value: Any) -> dict[str, float]:
    return {
        metric_key(metric, "The required metric"): checks.number(f"The BPS required of {metric}", bps, 0, 100)
        for metric, bps in checks.as_dict(name, value).items()
    }


def _threshold(name: str, value: Any) -> float | str:
    return value if isinstance(value, str) and value == "median" else checks.number(name, value)


def _thresholds(value: Any) -> dict[str, Any]:
    return {name: _threshold("threshold", cut) for name, cut in checks.as_dict("threshold", value).items()}


def metric(label: str, help: str) -> Option:
    return Option(label, help, lambda _, value: metric_key(value), metavar="METRIC")


def metrics(label: str, help: str) -> Option:
    def parse(name: str, value: Any) -> tuple[str, ...]:
        return tuple(dict.fromkeys(map(metric_key, as_texts(value))))

    return Option(label, help, parse, "str or list of str", "METRIC", repeats=True)


Required = Annotated[
    dict[str, float],
    pairs(
        "Metrics with a required BPS",
        "A Bias Parity Score (BPS) that the data must show to be met, such as fpr=80.",
        _required,
        "METRIC=BPS",
    ),
]
Seed = Annotated[
    int,
    whole(
        "Seed of the split",
        "The seed decides which rows are held out for the test. Choose it in advance: the guarantee does "
        "not hold if you try seeds until one passes.",
    ),
]


class Criteria(Options):
    """How the counts are judged. Changing these options does not read the rows again."""

    heading = "criteria"

    purpose: Annotated[
        str | None,
        choice(
            "What is the decision for?",
            "The purpose sets which outcome is favourable, the main metrics, the wording and the report's "
            "contents. Other options override it.",
            {name: purpose.label for name, purpose in PURPOSES.items()},
        ),
    ] = None
    lead: Annotated[
        tuple[str, ...],
        metrics(
            "Main metrics", "The metrics that the finding is about. They replace the purpose's main metrics."
        ),
    ] = ()
    threshold: Annotated[
        float | Literal["median"] | None,
        Option(
            "Score threshold",
            "The lowest score that counts as a positive decision. With 'median', scores above the median "
            "are positive.",
            _threshold,
            "float or 'median'",
            "CUT",
        ),
    ] = None
    alpha: Annotated[
        float,
        number(
            "α, the significance level",
            "The chance you accept that a confidence interval misses the true value. 0.05 gives 95% "
            "confidence.",
            0,
            1,
            strict=True,
        ),
    ] = 0.05
    target: Annotated[
        float,
        number(
            "BPS target",
            "The Bias Parity Score (BPS) that you ask for. The BPS is the lowest group's rate as a "
            "percentage of the highest, so 100 means no gap. 80 matches the four-fifths rule.",
            0,
            100,
        ),
    ] = 80.0
    require: Required = {}
    reference: Annotated[
        dict[str, str],
        pairs(
            "Reference group",
            "The group that the others are compared with. By default it is the highest group.",
            _reference,
            "COL=VALUE",
        ),
    ] = {}
    min_share: Annotated[
        float,
        number(
            "Minimum share",
            "Groups with a smaller share of the people are left out of the ratios. Local Law 144 allows "
            "0.02.",
            0,
            0.5,
        ),
    ] = 0.0
    min_size: Annotated[
        int,
        whole(
            "Minimum group size", "Smaller groups are still shown, but are left out of ratios and the BPS."
        ),
    ] = 0
    adverse: Annotated[
        bool,
        switch(
            "Being selected is", "A positive decision is the adverse outcome, such as being rated high-risk."
        ),
    ] = False
    selection: Annotated[
        bool,
        switch(
            "Selection", "Also audit adverse impact (gaps in selection rates) when there are true labels."
        ),
    ] = False

    law_tables: Annotated[
        bool,
        switch(
            "Local Law 144 tables",
            "Add New York City's hiring tables to the audit of adverse impact. They are off by default if "
            "the purpose is not hiring.",
        ),
    ] = True
    rates: Annotated[
        str | None,
        choice(
            "Kind of rate",
            "Limits the Local Law 144 tables to one kind of rate. With 'scoring', decisions or counts are "
            "read as people above the median score. With 'selection', scores become decisions at the "
            "threshold.",
            {"scoring": "Scoring rates: people above the median", "selection": "Selection rates"},
        ),
    ] = None

    @property
    def framing(self) -> Purpose | None:
        """Returns the purpose, worded for whichever outcome is favourable."""
        return PURPOSES[self.purpose].under(self.adverse) if self.purpose else None

    def leading(self, *, labelled: bool) -> tuple[str, ...]:
        """Returns the main metrics, including any with a required BPS.

        An empty tuple means that all metrics count.
        """
        if not (chosen := self.lead or (self.framing and self.framing.leading)):
            return ()
        measurable = [name for name in (*chosen, *self.require) if name in available(labelled)]
        return tuple(dict.fromkeys(measurable or ["selection_rate"]))

    def target_for(self, metric: str) -> float:
        return self.require.get(metric, self.target)


class Ranking(Options):
    """How the least biased of several models is chosen.

    `thresholds` holds any threshold that differs from the criteria's, by model or by column.
    """

    heading = "ranking"

    metric: Annotated[
        tuple[str, ...],
        metrics(
            "Rank on",
            "The best model is the one whose lowest BPS on these metrics is highest. The default is the "
            "required metrics, or else the main metrics, or else the six metrics of the BPS paper.",
        ),
    ] = ()
    tolerance: Annotated[
        float,
        number("Accuracy tolerance", "How much lower a model's accuracy may be than the best model's.", 0, 1),
    ] = 0.02
    thresholds: Annotated[dict[str, float | Literal["median"]], BeforeValidator(_thresholds)] = {}

    def threshold_for(self, model: str, column: str, usual: float | str | None = None) -> float | str | None:
        """Returns the model's own threshold, or else its column's threshold, or else the `usual` one."""
        loosely = {bare(name): cut for name, cut in self.thresholds.items()}
        return self.thresholds.get(model, self.thresholds.get(column, loosely.get(bare(column), usual)))


class Details(Options):
    """The auditor's own fields in the report and in the Local Law 144 summary."""

    heading = "in the report and the summary"
    only_in_summary: ClassVar = (
        *("data_period", "test_data_reason", "test_data_method"),
        *("independent", "independence_statement"),
    )
    about_one_audit: ClassVar = ("audit_date", "data_source", "exclusion_reason", "remarks", *only_in_summary)

    title: Annotated[str, text("Title", "The report's title.")] = "Fairness audit"
    organisation: Annotated[str, text("Organisation", "Who uses the tool.")] = ""
    tool: Annotated[str, text("Tool audited", "The tool's name and version.")] = ""
    auditor: Annotated[str, text("Auditor", "Who signs the report.")] = ""
    audit_date: Annotated[str, text("Date of the audit", "When the audit was done.")] = ""
    first_use: Annotated[str, text("Date of the tool's first use", "When the tool was first used.")] = ""
    data_source: Annotated[str, text("Source of the data", "Where the rows came from.")] = ""
    exclusion_reason: Annotated[
        str, text("Reason for any groups left out", "Why any rows or groups are left out.")
    ] = ""
    remarks: Annotated[str, text("Remarks", "Anything else that a reader should know.")] = ""
    data_period: Annotated[str, text("Period of the data", "The first and last dates of the data.")] = ""
    test_data_reason: Annotated[
        str, text("Why test data were used", "For test data: why historical data were not used.")
    ] = ""
    test_data_method: Annotated[
        str, text("How the test data were made", "For test data: how they were made and obtained.")
    ] = ""
    independent: Annotated[
        bool,
        switch(
            "I adopt this statement of independence",
            "As the auditor, adopt the summary's standard statement that you are independent.",
        ),
    ] = False
    independence_statement: Annotated[
        str, text("Independence, in your own words", "The auditor's own statement of independence.")
    ] = ""


class Files(Options):
    """The files that a call reads and writes, besides its source. A settings file does not store these."""

    heading = "files"

    join: Annotated[Any, file("Second file", "A second file that holds the groups.", "path or table")] = None
    settings: Annotated[
        Any, file("Saved settings", "A file of saved settings. Other options override them.", "path or dict")
    ] = None
    report: Annotated[Any, file("Report", "Write a report to this .html or .xlsx file.")] = None
    summary: Annotated[
        Any, file("Summary", "Write the summary that Local Law 144 asks you to publish to this .html file.")
    ] = None
    save_settings: Annotated[
        Any, file("Save these settings", "Write the settings that repeat this audit to this .json file.")
    ] = None


class SharedSettings(Stored):
    """Everything that defines an audit, apart from its data. `Settings` adds a part for each further step.

    If `adverse_impact` is false, the report has that section only when the criteria ask for it.
    `stated_for` is the SHA-256 of the file that the details describe. If no column holds decisions,
    `stands_in` names the step whose findings replace the audit's findings.
    """

    roles: Roles = Roles()
    criteria: Criteria = Criteria()
    ranking: Ranking = Ranking()
    layout: Reading = Reading()
    details: Details = Details()
    stated_for: str = ""
    adverse_impact: bool = True
    stands_in: str = ""

    def carried_to(self, details: Details, digest: str) -> tuple[str, ...]:
        """Returns the statements in `details` that are unchanged from settings saved for another file."""
        names, saved = () if digest == self.stated_for else Details.about_one_audit, dict(self.details)
        return tuple(name for name in names if saved[name] and saved[name] == getattr(details, name))

    def overridden(self, options: Mapping[str, Any]) -> Self:
        """Returns a copy with these keyword options applied, each in the part that it belongs to.

        A new purpose also applies its defaults, but the options that are given with it have priority.
        """
        given = {name: value for name, value in options.items() if value is not None}
        purpose = self.criteria.replaced({"purpose": given.get("purpose", self.criteria.purpose)}).purpose
        if purpose and purpose != self.criteria.purpose:
            given = PURPOSES[purpose].sets | given
        if given.get("group") or given.get(
            "probable"
        ):  # giving one of these clears a saved value of the other
            given = {"group": (), "probable": {}} | given
        shared = {name: getattr(self, name) for name in SharedSettings.model_fields}
        return self.model_copy(
            update={name: part.replaced(given) for name, part in shared.items() if isinstance(part, Options)}
        )


def about_fractions(targets: Iterable[float]) -> list[str]:
    """Returns a warning for each BPS that may have been meant as a ratio."""
    return [
        f"A BPS runs from 0 to 100, so {bps:g} asks almost nothing. If you meant a ratio, give {100 * bps:g}."
        for bps in sorted(set(targets))
        if 0 < bps < 1
    ]
