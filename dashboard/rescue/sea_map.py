"""The map. Flights are recorded beforehand, so that the browser plays them without asking the server."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import streamlit as st

from dashboard.rescue.world import edited_map, edits_of, keep_edits
from dashboard.shared.case import Case
from fairness_core.base.errors import InputError
from fairness_core.rescue import Scenario
from fairness_core.rescue.present.charts import SAILOR_COLOURS
from fairness_core.rescue.sea import editing
from fairness_core.rescue.sea.flights import Flight, Flying
from fairness_core.rescue.sea.scenario import CALM, STORM, WIND, Cell
from fairness_core.rescue.sea.states import ACTIONS

_KEY = "rescue-map"
ASSETS = Path(__file__).with_name("assets")
_component = st.components.v2.component(
    "evenhand_sea_map",
    html=(ASSETS / "map.html").read_text(encoding="utf-8"),
    css=(ASSETS / "map.css").read_text(encoding="utf-8"),
    js="\n".join(
        (ASSETS / f"{part}.js").read_text(encoding="utf-8") for part in ("draw", "play", "edit", "map")
    ),
)


def show_map(
    scenario: Scenario, panels: Mapping[str, Flying | None], *, edits: Case | None = None, note: str = ""
) -> None:
    """Draws a map for each title, with `note` under it. With `edits`, the visitor can edit that case."""
    data = {
        "world": _world(scenario),
        "panels": [_panel(title, flown) for title, flown in panels.items()],
        "actions": ACTIONS,
        "note": note,
    }
    _component(
        key=_KEY,
        data={
            "scene": json.dumps(data, separators=(",", ":")),
            "editable": edits is not None,
            "undoable": bool(edits and edits_of(edits)),
            "refusal": edits.contents.answers.pop("refusal", "") if edits else "",
        },
        on_edit_change=lambda: _edit(edits) if edits else None,
    )


def _world(scenario: Scenario) -> dict[str, Any]:
    sailors = [
        {
            "name": name,
            "colour": colour,
            "health": sailor.health,
            "cells": [place.cell for place in sailor.at],
            "priors": sailor.priors.tolist(),
        }
        for (name, sailor), colour in zip(scenario.sailors.items(), SAILOR_COLOURS, strict=True)
    ]
    fields = scenario.model_dump(include={"grid", "base", "battery"})
    return fields | {"weather": scenario.weather().tolist(), "sailors": sailors}


def _panel(title: str, flown: Flying | None) -> dict[str, Any]:
    if flown is None:
        return {"title": title, "visits": [], "routes": [], "flights": []}
    flights = list(map(_flight, flown.flights, flown.values))
    return {
        "title": title,
        "visits": flown.visits.round(2).tolist(),
        "routes": flown.routes,
        "flights": flights,
    }


def _flight(flight: Flight, values: np.ndarray) -> dict[str, Any]:
    allowed = values.round(4).astype(object)
    allowed[np.isinf(values)] = None
    return {"places": flight.places, "lost": flight.lost, "frames": flight.frames, "values": allowed.tolist()}


def _tools(scenario: Scenario, start: Cell, end: Cell) -> dict[str, Callable[[], Scenario]]:
    first, second = scenario.sailors
    return {
        "base": lambda: editing.move_base(scenario, end),
        "sailor0": lambda: editing.place_sailor(scenario, first, end),
        "sailor1": lambda: editing.place_sailor(scenario, second, end),
        "maybe0": lambda: editing.toggle_place(scenario, first, end),
        "maybe1": lambda: editing.toggle_place(scenario, second, end),
        "wind": lambda: editing.paint(scenario, WIND, start, end),
        "storm": lambda: editing.paint(scenario, STORM, start, end),
        "calm": lambda: editing.paint(scenario, CALM, start, end),
    }


def _edit(case: Case) -> None:
    if not (edit := st.session_state[_KEY].get("edit")):
        return
    if edit["tool"] == "undo":
        keep_edits(case, edits_of(case)[:-1])
        return
    try:
        tools = _tools(edited_map(case), tuple(edit["start"]), tuple(edit["end"]))
        keep_edits(case, (*edits_of(case), tools[edit["tool"]]()))
    except InputError as error:
        case.set("refusal", str(error))
