"""Which answers a control can show, and how a link writes them."""

import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import streamlit as st

from fairness_core.base.options import Option

_LARGEST_WHOLE = 2**53 - 1  # what a browser's number holds
_BUTTONS = ("segmented_control", "pills")
_UNFIT: Any = object()


def as_link_texts(value: Any) -> list[str]:
    """An empty text stands for no value, and for an empty list."""
    if isinstance(value, list | tuple):
        return [text for item in value for text in as_link_texts(item)] or [""]
    if isinstance(value, bool):
        return [str(value).lower()]
    if isinstance(value, float):
        return [str(value).removesuffix(".0")]
    return ["" if value is None else str(value)]


def plain_control(name: str, option: Option, default: Any) -> dict[str, Any]:
    """The arguments of `Case.ask` for an option."""
    control: dict[str, Any] = {"widget": st.text_input, "name": name, "default": default}
    control |= {"label": option.label, "help": option.help}
    if option.kind in ("number", "whole"):
        kind = int if option.kind == "whole" else float
        ends = {"min_value": option.low, "max_value": option.high}
        control |= {limit: kind(end) for limit, end in ends.items() if math.isfinite(end)}
        control |= {"widget": st.number_input, "default": None if default is None else kind(default)}
        control |= {"step": 1} if kind is int else {"format": "%g"}
    elif option.kind == "choice":
        labels = option.choices if isinstance(option.choices, Mapping) else {}
        control |= {"widget": st.selectbox, "options": list(option.choices)}
        control["format_func"] = lambda one: label if isinstance(label := labels.get(one), str) else one
    elif option.kind == "switch":
        control["widget"] = st.checkbox
    return control


@dataclass(frozen=True)
class Question:
    """Describes a control without drawing it: the name of its Streamlit function, its default and its
    arguments.
    """

    widget: str
    default: Any
    arguments: Mapping[str, Any]

    @classmethod
    def like(cls, default: Any) -> Self:
        """Returns a question that takes any answer of the same type as `default`."""
        widgets = {bool: "checkbox", int: "number_input", float: "number_input", list: "multiselect"}
        return cls(widgets.get(type(default), "text_input"), default, {"accept_new_options": True})

    @property
    def is_text(self) -> bool:
        return self.widget in ("text_input", "text_area")

    def fitted(self, answer: Any) -> Any:
        """The nearest thing to `answer` that the control can show."""
        for value in (answer, self.default):
            if (fit := self._fit(value)) is not _UNFIT:
                return fit
        return self._choices[0] if self.widget == "select_slider" else None

    def read(self, texts: Sequence[str]) -> tuple[Any, list[str]]:
        """The answer that a link gives, and those of its texts that are refused."""
        if self._is_several:
            values = {text: self._choice_for(text) for text in texts if text}
            refused = [text for text, value in values.items() if value is _UNFIT]
            chosen = self._fit(list(values.values()))
            return chosen if chosen or not refused else self.default, refused
        value = self._parsed(texts[-1])
        if value is _UNFIT or self._fit(value) != value:
            return self.default, [texts[-1]]
        return self._fit(value), []

    def written(self, value: Any) -> list[str]:
        """Returns the answer as a link writes it. The default is left out of links."""
        if value == self.fitted(self.default):
            return []
        if self._is_several:
            return as_link_texts([self._label(one) for one in value])
        return as_link_texts(self._label(value) if value in self._choices else value)

    def starting_at(self, value: Any) -> dict[str, Any]:
        """The argument that opens the widget at `value`. One that opens empty can be emptied again."""
        start = None if self.default is None and self.widget != "select_slider" else value
        if self.widget in ("selectbox", "radio"):
            return {"index": self._choices.index(start) if start in self._choices else None}
        return {"default" if self.widget in ("multiselect", *_BUTTONS) else "value": start}

    @cached_property
    def _choices(self) -> list[Any]:
        return list(self.arguments.get("options", ()))

    @property
    def _is_several(self) -> bool:
        return self.widget == "multiselect" or self.arguments.get("selection_mode") == "multi"

    @property
    def _is_number(self) -> bool:
        return self.widget in ("slider", "number_input")

    def _label(self, choice: Any) -> str:
        return str(self.arguments.get("format_func", str)(choice) if choice in self._choices else choice)

    def _is_offered(self, value: Any) -> bool:
        is_new = isinstance(value, str) and self.arguments.get("accept_new_options", False)
        return is_new or value in self._choices

    def _fit(self, value: Any) -> Any:
        if self._is_several:
            offered = filter(self._is_offered, value if isinstance(value, list | tuple) else ())
            return list(dict.fromkeys(offered))[: self.arguments.get("max_selections")]
        if value is None and None not in self._choices:
            can_be_emptied = self.widget in _BUTTONS and not self.arguments.get("required")
            return None if self.default is None or can_be_emptied else _UNFIT
        if self._is_number:
            return self._number(value)
        if self.is_text:
            return str(value)[: self.arguments.get("max_chars")]
        if "options" in self.arguments:
            return value if self._is_offered(value) else _UNFIT
        return bool(value)

    def _number(self, value: Any) -> Any:
        if isinstance(value, str) or not math.isfinite(value):
            return _UNFIT
        given = [self.default, *map(self.arguments.get, ("min_value", "max_value", "step"))]
        is_whole = isinstance(next((one for one in given if one is not None), 0.0), int)
        widest = _LARGEST_WHOLE if is_whole else math.inf
        usual = (0, 100 if is_whole else 1) if self.widget == "slider" else (-widest, widest)
        low, high = (end if stated is None else stated for stated, end in zip(given[1:3], usual, strict=True))
        return (round if is_whole else float)(min(max(value, low), high))

    def _parsed(self, text: str) -> Any:
        if self.is_text:
            return text
        if "options" in self.arguments and (choice := self._choice_for(text)) is not _UNFIT:
            return choice
        if not text:
            return None
        if self._is_number:
            with suppress(ValueError):
                return float(text)
        is_switch = self.widget in ("checkbox", "toggle")
        return {"true": True, "false": False}.get(text.lower(), _UNFIT) if is_switch else _UNFIT

    def _choice_for(self, text: str) -> Any:
        by_value = {as_link_texts(choice)[0]: choice for choice in self._choices}
        named = by_value | {self._label(choice): choice for choice in self._choices}
        return named.get(text, text if self._is_offered(text) else _UNFIT)
