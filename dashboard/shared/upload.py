"""Asks for a table, and keeps it in the visitor's session until they remove it."""

import re
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.privacy import release_removed_file
from dashboard.shared.memory import forget_private
from dashboard.shared.text import literal
from fairness_core.base.errors import InputError
from fairness_core.tables import Layout, LayoutOptions, Table, Upload, open_table
from fairness_core.tables.layout import DECIMAL_MARKS, DELIMITERS
from fairness_core.tables.sources.files import File
from fairness_core.tables.sources.workbooks import sheet_names

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "mac-roman": "Western (Mac)",
    "cp850": "Western (DOS)",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB 18030)",
    "cp950": "Chinese (Big5)",
    "cp949": "Korean",
}
_SEPARATORS = {mark: name.capitalize() for name, mark in DELIMITERS.items()}
_DECIMALS = {DECIMAL_MARKS["point"]: "Point (1,234.5)", DECIMAL_MARKS["comma"]: "Comma (1.234,5)"}


@dataclass
class _Held:
    """An upload, the user's corrections, and what came of opening it with them."""

    upload: Upload
    corrections: LayoutOptions = field(default_factory=LayoutOptions)
    table: Table | None = None
    error: InputError | None = None
    found: Layout = field(default_factory=Layout)
    kind: str = ""
    sheets: tuple[str, ...] = ()


def ask_for_table(slot: str, label: str, *, help: str = "") -> Table | None:
    """The uploaded table; None while there is none, or it cannot be read. `slot` names where it is kept."""
    held = _uploads().get(slot)
    if held is None:
        key = _key(slot, "file")
        st.file_uploader(label, key=key, help=help or None, on_change=_receive, args=(slot, key))
        st.caption("CSV, TSV, gzip, xlsx or Parquet. It is held in memory for your session alone.")
        return None
    table = held_table(slot)
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown(f":material/description: **{literal(held.upload.name)}**", width="content")
        if held.kind:
            with st.popover("How it is read", type="tertiary", key=_key(slot, "layout")):
                _ask_for_layout(slot, held)
        st.button(
            "Remove file",
            key=_key(slot, "remove"),
            type="tertiary",
            icon=":material/close:",
            on_click=_remove,
            args=(slot,),
        )
    if held.error:
        st.error(f"**{literal(held.error.problem)}** {literal(held.error.cure)}")
    return table


def held_table(slot: str) -> Table | None:
    """What `ask_for_table` will give, for a page that needs it before the widget is drawn."""
    held = _uploads().get(slot)
    if held and held.table is None and held.error is None:
        with st.spinner("Opening the file"):
            _open(held)
    return held.table if held else None


def _uploads() -> dict[str, _Held]:
    return st.session_state.setdefault("uploads", {})


def _key(slot: str, name: str) -> str:
    """Each file has widgets of its own, which a page's Reset does not reach."""
    return f"upload:{slot}:{st.session_state.get(f'upload:{slot}', 0)}:{name}"


def _receive(slot: str, key: str) -> None:
    if file := st.session_state[key]:
        _uploads()[slot] = _Held(Upload(file.name, file.getvalue()))
        # Streamlit would keep its own copy until the session ends, even after Remove.
        context = get_script_run_ctx()
        if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
            context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)


def _remove(slot: str) -> None:
    _uploads().pop(slot, None)
    st.session_state.pop(_key(slot, "file"), None)
    st.session_state[f"upload:{slot}"] = st.session_state.get(f"upload:{slot}", 0) + 1
    forget_private()
    release_removed_file()
    private_control = re.compile(rf"{re.escape(slot)}\.(.+\.)?[0-9a-f]{{12}}\.")  # see Controls.key
    for store in (st.session_state.get("defaults", {}), st.session_state):
        for key in [key for key in store if private_control.match(str(key))]:
            del store[key]


def _open(held: _Held) -> None:
    held.found = Layout()
    try:
        if not held.kind:
            file = File(held.upload)
            kind = file.kind()
            held.sheets, held.kind = sheet_names(file) if kind == "workbook" else (), kind
        table = open_table(held.upload, **held.corrections)
        held.found = table.layout
        table.head()
    except InputError as error:
        held.error = InputError(error.problem, error.cure)  # without the traceback and all that it holds
    else:
        held.table = table


def _correct(slot: str, name: str, key: str) -> None:
    if not (held := _uploads().get(slot)):
        return
    held.corrections[name] = st.session_state[key]  # type: ignore[literal-required]
    held.table = held.error = None


def _ask_for_layout(slot: str, held: _Held) -> None:
    found = held.found

    def wired(name: str) -> dict[str, Any]:
        key = _key(slot, name)
        st.session_state[key] = held.corrections.get(name)
        return {"key": key, "on_change": _correct, "args": (slot, name, key), "width": 290}

    def choose(name: str, label: str, options: dict[str, str]) -> None:
        value = getattr(found, name)
        hint = f"Found: {options.get(value, value)}" if value else "Find it for me"
        st.selectbox(
            label, options, index=None, format_func=options.__getitem__, placeholder=hint, **wired(name)
        )

    with st.container(horizontal=True):
        if held.kind == "workbook":
            choose("sheet", "Sheet", {name: name for name in held.sheets})
        if held.kind == "text":
            choose("encoding", "Encoding", _ENCODINGS)
            choose("delimiter", "Separator", _SEPARATORS)
        if held.kind != "parquet":
            st.number_input(
                "Header row",
                min_value=0,
                value=None,
                placeholder="Find it for me" if found.header_row is None else f"Found: {found.header_row}",
                help="The row that names the columns, counted from 1. Give 0 if no row does.",
                **wired("header_row"),
            )
        choose("decimal", "Decimal mark", _DECIMALS)
    for note in held.table.notes if held.table else ():
        st.caption(literal(note))
