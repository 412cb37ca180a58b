"""The settings file: the shared options, and a part for each further step."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from pydantic import create_model

from fairness_core.audit.options import SharedSettings
from fairness_core.audit.steps import STEPS

if TYPE_CHECKING:

    class Settings(SharedSettings):
        """Reach a step's part through `Step.chosen` and `Step.choose`."""

else:
    # Format 1 has true or false for a step that is in the report by default.
    Settings = create_model(
        "Settings",
        __base__=SharedSettings,
        __module__=__name__,
        **{
            step.name: (bool | step.options, True) if step.by_default else (step.options | None, None)
            for step in STEPS
        },
    )


def settings_from(stored: Any, options: Mapping[str, Any]) -> Settings:
    """Loads settings from a saved file, a dict or None, and applies the keyword options to them."""
    return (Settings() if stored is None else Settings.load(stored, "settings file")).overridden(options)
