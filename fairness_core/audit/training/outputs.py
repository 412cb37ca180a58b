"""The files that `train` reads and writes besides its source. None of them holds code."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from fairness_core.audit.settings import settings_from
from fairness_core.audit.training import words
from fairness_core.audit.training.options import Outputs, Training
from fairness_core.audit.training.record import read_record, record_of
from fairness_core.audit.training.result import TrainedModel
from fairness_core.audit.training.step import TRAIN
from fairness_core.base.errors import InputError, listed, option
from fairness_core.base.progress import Progress
from fairness_core.base.saving import check_destination, write_file
from fairness_core.command import Command, Given
from fairness_core.learning.models import MODELS
from fairness_core.learning.rule import opened_for
from fairness_core.render.spreadsheets import to_csv

_WRITTEN = ("predictions", "coefficients", "record")


def with_outputs(plain: Command) -> Command:
    def run(source: Any, given: Given, progress: Progress) -> TrainedModel:
        files, own = Outputs().replaced(given), _checked(source, given)
        new = None if files.predict is None else opened_for(files.predict, own.feature)
        earlier, attempts = (None, []) if files.record is None else read_record(files.record)
        result: TrainedModel = plain.run(source, given, progress).after(attempts)
        notes = list(filter(None, [words.attempts(result)]))
        if files.record is not None:
            write_file(files.record, to_csv(record_of([result], earlier)))
        if result.model is None:
            unwritten = [given[name] for name in _WRITTEN[:2] if name in given]
            notes += [f"No model is certified, so nothing is written to {listed(unwritten)}."] * bool(
                unwritten
            )
        else:
            if files.coefficients is not None:
                write_file(files.coefficients, to_csv(result.model.coefficients))
            if new is not None:
                decided = result.model.decide(new)
                write_file(files.predictions, to_csv(decided.frame))
                notes += [f"Among the new people: {note}" for note in decided.warnings]
        return replace(result, warnings=(*notes, *result.warnings))

    return replace(plain, keywords={**plain.keywords, **Outputs.keywords()}, run=run)


def _checked(source: Any, given: Given) -> Training:
    """Returns the options, after checking for every mistake that can be found before training."""
    own = (TRAIN.chosen(settings_from(given.get("settings"), {})) or Training()).replaced(given)
    if ("predict" in given) != ("predictions" in given):
        cure = f"Give both {option('predict')} and {option('predictions')}."
        raise InputError("Predictions need a second file to read, and a file to write.", cure)
    if "coefficients" in given and not MODELS[own.model].is_linear:
        problem = f"Coefficients are not available for {MODELS[own.model].title}."
        raise InputError(problem, f"Give {option('model', 'logistic')}, or drop {option('coefficients')}.")
    inputs = [source, *map(given.get, ("predict", "join", "settings"))]
    paths = [given[name] for name in _WRITTEN if name in given]
    for path in paths:
        check_destination(path, [".csv"], inputs=inputs)
    if len({Path(path).expanduser().resolve() for path in paths}) < len(paths):
        raise InputError("Two of the files to write have the same name.", "Give each its own name.")
    return own
