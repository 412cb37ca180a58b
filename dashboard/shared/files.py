"""Asks for a Case's files, and opens them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any, TypeVar, cast
from uuid import uuid4

import streamlit as st
from streamlit.delta_generator import DeltaGenerator
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx

from dashboard.shared.blocks import explain, worded
from dashboard.shared.case import MAIN, Case, HeldFile
from dashboard.shared.text import literal
from dashboard.shared.waiting import progress_bar
from fairness_core.base.errors import InputError
from fairness_core.base.progress import Progress
from fairness_core.tables import Layout, Table, Upload
from fairness_core.tables.layout import DECIMAL_MARKS, DELIMITERS, LayoutOptions, asked_layout
from fairness_core.tables.options import SOURCE, Reading
from fairness_core.tables.sources.files import File
from fairness_core.tables.sources.workbooks import sheet_names

T = TypeVar("T")
FORMATS = f"{SOURCE.help} It stays in memory, hidden from other visitors."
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
class _Opened:
    """The result of opening a file with the `asked` layout. `set_aside` says why a saved layout failed."""

    asked: Mapping[str, Any]
    table: Table | None = None
    error: InputError | None = None
    set_aside: str = ""
    found: Layout = field(default_factory=Layout)
    kind: str = ""
    sheets: tuple[str, ...] = ()
    corrections: Mapping[str, Any] = field(default_factory=dict)


def ask_for_table(
    case: Case,
    label: str,
    *,
    slot: str = MAIN,
    layout: Reading | None = None,
    then: Callable[[], object] = lambda: None,
    row: DeltaGenerator | None = None,
) -> Table | None:
    """The table in `slot`; None while there is none, or it cannot be read.

    `layout` is where reading starts, as saved settings give it. The visitor's corrections come before it,
    and if the file cannot be read with it, it is set aside with a warning. `then` is called when a file
    arrives, and the file's name goes in `row` if one is given.
    """
    table = held_table(case, slot, layout)
    if case.is_quiet:
        return table
    if not (held := case.files.get(slot)):
        offer_upload(case, label, slot=slot, then=then)
        st.caption(FORMATS)
        return None
    with row or st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown(f":material/description: **{literal(held.upload.name)}**", width="content")
        if held.opened.kind:
            with st.popover("How it is read", type="tertiary", key=f"upload:{held.id}:layout"):
                _ask_for_layout(held)
        remove_button(case, slot)
    if held.opened.set_aside:
        st.warning(
            f"The saved layout does not fit this file, and is not used. {worded(held.opened.set_aside)}"
        )
    if held.opened.error:
        explain(held.opened.error)
    return table


def offer_upload(
    case: Case, label: str, *, slot: str = MAIN, then: Callable[[], object], **look: Any
) -> None:
    """An uploader alone, for a case that need not be in view. `then` is called once it has the file."""

    def take(upload: Upload) -> None:
        case.attach(upload, slot)
        then()

    _uploader(case, slot, label, take, **look)


def ask_for_tables(case: Case, label: str, slot: str, layout: Reading | None = None) -> list[Table]:
    """Any number of files, in the order in which they came. One that cannot be read raises its error."""

    def slots() -> list[str]:
        return [name for name in case.files if name.startswith(f"{slot} ")]

    def take(upload: Upload) -> None:
        case.attach(upload, f"{slot} {uuid4().hex}")

    def remove() -> None:
        for name in slots():
            case.remove(name)

    if not case.is_quiet:
        _uploader(case, slot, label, take, accept_multiple_files=True)
        if slots():
            st.caption(
                literal(f"Added, in this order: {', '.join(case.files[s].upload.name for s in slots())}.")
            )
            st.button("Remove these files", key=f"upload:{slot}:remove", type="tertiary", on_click=remove)
    tables = {name: held_table(case, name, layout) for name in slots()}
    for name, table in tables.items():
        if table is None:
            raise InputError(
                case.files[name].opened.error.problem, "Remove the files, and add those that open."
            )
    return list(filter(None, tables.values()))


def held_table(case: Case, slot: str = MAIN, layout: Reading | None = None) -> Table | None:
    """Returns what `ask_for_table` will return, before that is drawn. Give both the same `layout`."""
    if not (held := case.files.get(slot)):
        return None
    saved = {name: value for name, value in layout or () if value is not None}
    asked = saved | held.corrections
    if held.opened is None or held.opened.asked != asked:
        with st.spinner("Opening the file"), progress_bar(partial(_undo_opening, case, slot)) as progress:
            opened = _open(held.upload, asked, progress)
            if opened.error and asked != held.corrections:
                problem, opened = opened.error.problem, _open(held.upload, held.corrections, progress)
                opened.asked, opened.set_aside = asked, problem if opened.table else ""
        held.opened, opened.corrections = opened, dict(held.corrections)
    return held.opened.table


def ask_for_file(
    case: Case,
    slot: str,
    label: str,
    read: Callable[[bytes], T],
    then: Callable[[Upload, T], object] | None = None,
) -> None:
    """An uploader for a small JSON file. A file that `read` refuses is explained here, and changes nothing.

    A good one is put in `slot` before the page runs. With `then`, it is handed to that instead.
    """
    faults = case.keep("faults", dict[str, InputError])

    def receive(upload: Upload) -> None:
        try:
            value = read(upload.content)
            then(upload, value) if then else case.attach(upload, slot)
        except InputError as error:
            faults[slot] = InputError(error.problem, error.cure)

    _uploader(case, slot, label, receive, type="json", max_upload_size=5)
    if slot in faults:
        explain(faults.pop(slot))


def held_file(case: Case, slot: str, read: Callable[[bytes], T]) -> T | None:
    """Returns the result of `read` on the small file in `slot`."""
    if held := case.files.get(slot):
        if held.opened is None:
            held.opened = read(held.upload.content)
        return held.opened
    return None


def remove_button(case: Case, slot: str = MAIN, label: str = "Remove file") -> None:
    key = f"upload:{case.files[slot].id}:remove"
    st.button(label, key=key, type="tertiary", icon=":material/close:", on_click=case.remove, args=(slot,))


def _uploader(case: Case, slot: str, label: str, take: Callable[[Upload], None], **options: Any) -> None:
    """Draws an uploader that empties after each file, so that the same file can be given twice."""
    taken = case.keep("uploads taken", dict[str, int])
    key = f"upload:{case.contents.id}:{slot}:{taken.get(slot, 0)}"

    def receive() -> None:
        given = st.session_state.pop(key, None) or []
        for file in given if isinstance(given, list) else [given]:
            taken[slot] = taken.get(slot, 0) + 1
            take(Upload(file.name, file.getvalue()))
            # Streamlit would keep its own copy until the session ends, even after Remove.
            context = get_script_run_ctx()
            if context and isinstance(context.uploaded_file_mgr, MemoryUploadedFileManager):
                context.uploaded_file_mgr.remove_file(context.session_id, file.file_id)

    st.file_uploader(label, key=key, on_change=receive, **options)


def _undo_opening(case: Case, slot: str) -> None:
    """Lets go of a new file, or returns an open one to the way in which it was last read."""
    held = case.files.get(slot)
    if held and held.opened:
        held.corrections = dict(held.opened.corrections)
    elif held:
        case.remove(slot)


def _open(upload: Upload, asked: Mapping[str, Any], progress: Progress) -> _Opened:
    opened = _Opened(asked)
    try:
        file = File(upload)
        kind = file.kind()
        opened.sheets, opened.kind = sheet_names(file) if kind == "workbook" else (), kind
        table = Table(file, asked_layout(cast(LayoutOptions, asked)), progress)
        opened.found = table.layout
        table.head()
    except InputError as error:
        opened.error = InputError(error.problem, error.cure)  # without the traceback and all that it holds
    else:
        opened.table = table
    return opened


def _ask_for_layout(held: HeldFile) -> None:
    opened: _Opened = held.opened
    found, corrections = opened.found, held.corrections

    def wired(name: str) -> dict[str, Any]:
        key, option = f"upload:{held.id}:{name}", Reading.keywords()[name].option

        def correct() -> None:
            corrections[name] = st.session_state[key]
            if corrections[name] is None:
                del corrections[name]

        st.session_state[key] = corrections.get(name)
        return {"label": option.label, "key": key, "on_change": correct, "width": 290}

    def choose(name: str, options: dict[str, str]) -> None:
        value = getattr(found, name)
        hint = f"Found: {options.get(value, value)}" if value else "Find it for me"
        label_of = options.__getitem__
        st.selectbox(options=options, index=None, format_func=label_of, placeholder=hint, **wired(name))

    with st.container(horizontal=True):
        if opened.kind == "workbook":
            choose("sheet", {name: name for name in opened.sheets})
        if opened.kind in ("text", "jsonl"):
            choose("encoding", _ENCODINGS)
        if opened.kind == "text":
            choose("delimiter", _SEPARATORS)
        if opened.kind in ("text", "workbook"):
            st.number_input(
                min_value=0,
                value=None,
                placeholder="Find it for me" if found.header_row is None else f"Found: {found.header_row}",
                help="The row that names the columns, counted from 1. Give 0 if no row does.",
                **wired("header_row"),
            )
        choose("decimal", _DECIMALS)
    for note in opened.table.notes if opened.table else ():
        st.caption(worded(note))
