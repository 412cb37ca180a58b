"""`certify` and `find_subgroups`: from a file and flat options to results."""

from collections.abc import Mapping
from typing import Any, Unpack

from fairness_core.audit.certifying import Certificate, certify_model
from fairness_core.audit.metrics import METRICS
from fairness_core.audit.model import Model
from fairness_core.audit.running import Names, RoleOptions, StoredSettings, check_threshold, load, only_model
from fairness_core.audit.settings import Certifying, Searching, Settings, settings_from
from fairness_core.audit.subgroups import Search, search_model, searched_metric
from fairness_core.audit.unused import no_effect, unused_options
from fairness_core.errors import InputError, listed
from fairness_core.progress import Progress, silent
from fairness_core.tables import Source


class CertifyOptions(RoleOptions, total=False):
    min_share: float
    min_size: int
    adverse: bool


class SearchOptions(RoleOptions, total=False):
    threshold: float | str | None
    alpha: float
    adverse: bool


def certify(
    source: Source,
    *,
    require: Mapping[str, float] | Names = None,
    delta: float | None = None,
    per_group: bool | None = None,
    seed: int | None = None,
    join: Source | None = None,
    settings: StoredSettings = None,
    progress: Progress = silent,
    **options: Unpack[CertifyOptions],
) -> Certificate:
    """An accurate threshold on `score` that meets each required BPS with confidence 1 - `delta` (0.05).

    `thresholds` is None for No Solution Found. Several `group` columns mean their intersection.
    """
    chosen = _settings(settings, options, CertifyOptions)
    if not chosen.roles.score:
        raise InputError("No column of scores is chosen.", "Give --score: a threshold is a cut on scores.")
    own = {"require": require, "delta": delta, "per_group": per_group, "seed": seed}
    certifying = (chosen.certify or Certifying()).replaced(_given(own))
    if options.get("group"):
        certifying = certifying.replaced({"by": ()})
    notes = unused_options("certify", options, chosen.roles)
    return certify_model(_model(source, join, chosen, progress, notes), chosen.criteria, certifying)


def find_subgroups(
    source: Source,
    *,
    metric: str | None = None,
    seed: int | None = None,
    join: Source | None = None,
    settings: StoredSettings = None,
    progress: Progress = silent,
    **options: Unpack[SearchOptions],
) -> Search:
    """Combinations of up to three `group` columns that fare worse on `metric` than everyone else.

    `metric` is accuracy by default, or the selection rate without true labels.
    """
    chosen = _settings(settings, options, SearchOptions)
    check_threshold(options, chosen)
    searching = (chosen.subgroups or Searching()).replaced(_given({"metric": metric, "seed": seed}))
    chosen = chosen.model_copy(update={"roles": searching.applied_to(chosen.roles)}).overridden(options)
    notes = unused_options("subgroups", options, chosen.roles)
    metric = searched_metric(searching, labelled=bool(chosen.roles.label))
    if options.get("adverse") and len(set(map(METRICS[metric].higher_is_worse, (False, True)))) == 1:
        notes.append(no_effect("adverse", f"it does not change which way {METRICS[metric].in_text} is worse"))
    return search_model(_model(source, join, chosen, progress, notes), chosen.criteria, searching, progress)


def _settings(stored: StoredSettings, options: Mapping[str, Any], known: type) -> Settings:
    """An option that only `audit` heeds is refused, lest it seem to have been applied."""
    if strange := [name for name in options if name not in known.__annotations__]:
        raise InputError(
            f"There is no option {listed(strange)} here.", "Leave it out, or check its spelling."
        )
    return settings_from(stored, options)


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _model(
    source: Source, join: Source | None, settings: Settings, progress: Progress, notes: list[str]
) -> Model:
    if len(named := (*settings.roles.prediction, *settings.roles.score)) > 1:
        raise InputError(f"This is about one model, and {listed(named)} are {len(named)}.", "Give one.")
    return only_model(load(source, join, settings, progress, notes)[2])
