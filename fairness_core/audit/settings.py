"""Everything that defines an audit apart from its data. Saved as JSON, it repeats the audit on new data."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ValidationInfo

from fairness_core import checks
from fairness_core.audit.metrics import metric_key
from fairness_core.errors import InputError, listed
from fairness_core.stored import Part, Stored
from fairness_core.tables.spelling import bare


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, checks.as_list(value))))


def _text(value: Any, info: ValidationInfo) -> str | None:
    texts = _texts(value)
    if len(texts) > 1:
        raise InputError(f"{info.field_name} names {listed(texts)}.", "Give one.")
    return texts[0] if texts else None


def _within(low: float, high: float, *, strict: bool = False) -> BeforeValidator:
    return BeforeValidator(lambda v, info: checks.number(info.field_name, v, low, high, strict=strict))


def _keep(value: Any) -> dict[str, tuple[str, ...]]:
    return {column: _texts(values) for column, values in checks.as_pairs("keep", value).items()}


def _reference(value: Any) -> dict[str, str]:
    return {column: str(group) for column, group in checks.as_dict("reference", value).items()}


def _require(value: Any) -> dict[str, float]:
    return {
        metric_key(metric, "The required metric"): checks.number(f"The BPS required of {metric}", bps, 0, 100)
        for metric, bps in checks.as_dict("require", value).items()
    }


def _bands(value: Any) -> dict[str, tuple[float, ...]]:
    def edges(column: str, texts: list[Any]) -> Iterable[float]:
        pieces = [piece for text in texts for piece in str(text).replace(",", " ").replace(";", " ").split()]
        return {checks.number(f"An edge of the bands of {listed([column])}", piece) for piece in pieces}

    return {
        column: tuple(sorted(edges(column, texts)))
        for column, texts in checks.as_pairs("bands", value).items()
    }


def _rename(value: Any) -> dict[str, dict[str, str]]:
    if isinstance(value, Mapping) and all(isinstance(names, Mapping) for names in value.values()):
        return {str(column): {str(k): str(v) for k, v in names.items()} for column, names in value.items()}
    pairs = checks.as_pairs("rename", value)
    return {column: checks.as_dict(f"rename of {column}", texts) for column, texts in pairs.items()}


def _threshold(value: Any) -> float | str | None:
    return (
        value
        if value is None or (isinstance(value, str) and value == "median")
        else checks.number("threshold", value)
    )


def _thresholds(value: Any) -> dict[str, Any]:
    return {name: _threshold(cut) for name, cut in checks.as_dict("threshold", value).items()}


Texts = Annotated[tuple[str, ...], BeforeValidator(_texts)]
Text = Annotated[str | None, BeforeValidator(_text)]
Required = Annotated[dict[str, float], BeforeValidator(_require)]
Chance = Annotated[float, _within(0, 1, strict=True)]
Whole = Annotated[int, BeforeValidator(lambda value, info: checks.whole(info.field_name, value))]
MetricKeys = Annotated[tuple[str, ...], BeforeValidator(lambda v: tuple(map(metric_key, _texts(v))))]


class Roles(Part):
    """What the columns mean and which rows count. Changing any of these means going back to the rows."""

    group: Texts = ()
    prediction: Texts = ()
    score: Texts = ()
    label: Text = None
    positive: Texts = ()
    count: Text = None
    weight: Text = None
    selected: Text = None
    total: Text = None
    tier: Text = None
    stratum: Text = None
    fold: Text = None
    person: Text = None
    join_on: Text = None
    unknown: Texts = ()
    known: Texts = ()
    keep: Annotated[dict[str, tuple[str, ...]], BeforeValidator(_keep)] = {}
    bands: Annotated[dict[str, tuple[float, ...]], BeforeValidator(_bands)] = {}
    rename: Annotated[dict[str, dict[str, str]], BeforeValidator(_rename)] = {}


class Criteria(Part):
    """How the counts are judged. These follow the sliders."""

    threshold: Annotated[float | Literal["median"] | None, BeforeValidator(_threshold)] = None
    alpha: Chance = 0.05
    target: Annotated[float, _within(0, 100)] = 80.0
    require: Required = {}
    reference: Annotated[dict[str, str], BeforeValidator(_reference)] = {}
    min_share: Annotated[float, _within(0, 0.5)] = 0.0
    min_size: Whole = 0
    adverse: bool = False
    selection: bool = False

    def target_for(self, metric: str) -> float:
        return self.require.get(metric, self.target)


class Ranking(Part):
    """How the least biased of several models is chosen.

    `thresholds` has, by model or by column, the scores that are not cut at the criteria's threshold.
    """

    metric: MetricKeys = ()
    tolerance: Annotated[float, _within(0, 1)] = 0.02
    thresholds: Annotated[dict[str, float | Literal["median"]], BeforeValidator(_thresholds)] = {}

    def threshold_for(self, model: str, column: str) -> float | str | None:
        """The model's own, or else its column's."""
        loosely = {bare(name): cut for name, cut in self.thresholds.items()}
        return self.thresholds.get(model, self.thresholds.get(column, loosely.get(bare(column))))


class Rivals(Part):
    """Other columns of the same file to compare the audited model with, and the column of their folds."""

    prediction: Texts = ()
    score: Texts = ()
    fold: Text = None

    def beside(self, roles: Roles) -> Roles:
        both = {"prediction": roles.prediction + self.prediction, "score": roles.score + self.score}
        return roles.replaced(both | {"fold": self.fold or roles.fold})


class Certifying(Part):
    """How a threshold is certified. Without `require`, the criteria's is used.

    The groups are those of the columns `by` together; by default, of all the group columns.
    """

    by: Texts = ()
    require: Required = {}
    delta: Chance = 0.05
    per_group: bool = False
    seed: Whole = 0


class Searching(Part):
    """How hidden subgroups are sought. Without `attributes`, the group columns are searched."""

    attributes: Texts = ()
    bands: Annotated[dict[str, tuple[float, ...]], BeforeValidator(_bands)] = {}
    metric: Annotated[str | None, BeforeValidator(lambda v: None if v is None else metric_key(v))] = None
    seed: Whole = 0

    def applied_to(self, roles: Roles) -> Roles:
        """The roles under which to read the people who are searched."""
        return roles.replaced({"group": self.attributes or roles.group, "bands": roles.bands | self.bands})


class Layout(Part):
    sheet: Text = None
    encoding: str | None = None
    delimiter: str | None = None
    header_row: int | None = None
    decimal: str | None = None


class Details(Part):
    """The auditor's own fields in the report."""

    title: str = "Fairness audit"
    tool: str = ""
    organisation: str = ""
    auditor: str = ""
    audit_date: str = ""
    first_use: str = ""
    data_source: str = ""
    exclusion_reason: str = ""
    remarks: str = ""


class Settings(Stored):
    roles: Roles = Roles()
    criteria: Criteria = Criteria()
    ranking: Ranking = Ranking()
    layout: Layout = Layout()
    details: Details = Details()
    scores: bool = True
    compare: Rivals | None = None
    certify: Certifying | None = None
    subgroups: Searching | None = None

    def overridden(self, options: Mapping[str, Any]) -> Self:
        """With each flat option, as a function or a command takes it, put in the part that it belongs to."""
        parts = {
            name: part
            for name, part in self
            if isinstance(part, Roles | Criteria | Ranking | Layout | Details)
        }
        names = [name for part in parts.values() for name in type(part).model_fields]
        names.remove("thresholds")  # set through `threshold`
        if strange := [name for name in options if name not in names]:
            raise InputError(
                f"There is no option {listed(strange)}.", f"The options are {listed(names, most=60)}."
            )
        given = {name: value for name, value in options.items() if value is not None}
        return self.model_copy(update={name: part.replaced(given) for name, part in parts.items()})


def settings_from(stored: Any, options: Mapping[str, Any]) -> Settings:
    return (Settings() if stored is None else Settings.load(stored, "settings file")).overridden(options)
