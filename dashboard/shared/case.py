"""A `Case` is what a visitor is working on: its answers, its files and its results. Widgets only edit it.

A page (visit.py) has a Case for each sample and one for the visitor's upload. One of them is in view:

    page = start_page("Audit a model", Criteria.keywords() | {"join": "Second file"})  # title and Reset
    name = page.choices.ask(st.segmented_control, "choice.data", "Data", "COMPAS", options=names)
    case = page.sample("audit.compas") if name == "COMPAS" else page.upload()
    table = ask_for_table(case, "Upload predictions")            # None until there is one that opens
    alpha = case.field(Criteria, "alpha", widget=st.slider, min_value=0.005, max_value=0.25)
    tabs, step = page.choices.tabs("step", ["Findings", "Report"])
    result = case.remember("audit", (table.key, alpha), compute)

The cases of a page
    page.sample(name)   Its answers are in the URL as NAME.ANSWER, with the labels of choices as values.
    page.upload(name)   Private, and never in the URL. A page may have several, under different names.
    page.common(name)   Settings that hold for all the page's cases. They are in the URL, and Reset too.
    page.choices        Which case and tab are in view. Names are whole URL parameters. Reset leaves them.
    page_of("audit")    Another page's cases.

Answers: `ask`, `pick_or_none`, `field`, `tabs`, `within`, `quiet`, `answer` and `set`, below. Only what the
visitor or a link gave is kept, so an untouched control follows its default. Whatever `ask` returns is what
its control shows. Writing to `st.session_state` changes nothing, and in a popover a widget's key may change.

Files (files.py), each in a named slot of `case.files`
    ask_for_table(case, label, slot=MAIN, layout=None), held_table(case, slot=MAIN, layout=None)
    ask_for_file(case, slot, label, read), held_file(case, slot, read)      for settings and scenarios
    case.attach(upload, slot), case.remove(slot)      Removing MAIN drops the whole Case.

Results: `remember` and `memory`. For what belongs to no Case, such as an opened sample, `memory.shared`.
Dependants: `keep` holds a background job, and `on_drop` ends whatever else must go with the Case.

Links (visit.py). `go_to` opens exactly the case that its parameters describe, and Back returns in one press:

    go_to("bandits", {"log.source": "Synthetic study", "bandits.rows": 200})

    handed = page_of("audit").anew("handed")        # the audit page shows it with page.upload("handed")
    handed.attach(Upload("predictions.csv", content))
    case.on_drop("audit", handed.drop)
    go_to("audit", {"choice.data": "From another page"})

Messages (blocks.py). `explained()`, `show(...)`, `warn(text)` and `worded(text)` write an option as the label
that the keywords given to `start_page` have for it.

Tests: see tests/app/wandering.py.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, Self, TypeVar
from uuid import uuid4

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dashboard.privacy import release_removed_file
from dashboard.shared.address import Address, warn_before_leaving
from dashboard.shared.memory import Results, recall, shared
from dashboard.shared.questions import Question, plain_control
from dashboard.shared.text import literal
from fairness_core.base.errors import listed
from fairness_core.base.options import Options
from fairness_core.tables import Table, Upload

T = TypeVar("T")
MAIN = "main"


@dataclass
class HeldFile:
    """An upload, the visitor's corrections to its layout, and the result of last opening it."""

    upload: Upload
    corrections: dict[str, Any] = field(default_factory=dict)
    opened: Any = None
    id: str = field(default_factory=lambda: uuid4().hex[:8])


@dataclass
class Contents:
    """All that a Case holds. `work` describes the answers that are the visitor's own work, by name."""

    answers: dict[str, Any] = field(default_factory=dict)
    work: dict[str, str] = field(default_factory=dict)
    files: dict[str, HeldFile] = field(default_factory=dict)
    results: Results = field(default_factory=dict)
    kept: dict[str, Any] = field(default_factory=dict)
    dependants: dict[str, Callable[[], object]] = field(default_factory=dict)
    in_url: dict[str, list[str]] = field(default_factory=dict)
    typed: set[str] = field(default_factory=set)
    lasting: set[str] = field(default_factory=set)
    widget_keys: dict[str, str] = field(default_factory=dict)
    is_dropped: bool = False
    id: str = field(default_factory=lambda: uuid4().hex[:8])


@dataclass(frozen=True, eq=False)
class Case:
    """One thing that a visitor works on. `within` and `quiet` give other views of the same `contents`."""

    name: str
    address: Address
    private: bool = False
    contents: Contents = field(default_factory=Contents)
    prefix: str = ""
    is_quiet: bool = False

    def within(self, name: str) -> Self:
        """For answers that belong to `name`, such as the threshold of one score column."""
        return replace(self, prefix=f"{self.prefix}{name}.")

    @property
    def quiet(self) -> Self:
        """A view that draws no controls, but returns the answers that the controls would give."""
        return replace(self, is_quiet=True)

    def columns(self, spec: int | Sequence[float], **options: Any) -> Sequence[AbstractContextManager[Any]]:
        """`st.columns`, for code that also runs on a quiet view."""
        if self.is_quiet:
            return [nullcontext()] * (spec if isinstance(spec, int) else len(spec))
        return st.columns(spec, **options)

    def key(self, name: str) -> str:
        """Unique to this answer of this Case. On a sample, it is the parameter in the URL."""
        return ".".join(filter(None, [self.name, self.contents.id * self.private, self.prefix + name]))

    def ask(
        self,
        widget: Callable[..., Any],
        name: str,
        label: str,
        default: Any,
        *,
        linked: bool = True,
        lasting: bool = False,
        on_change: Callable[[], object] | None = None,
        **options: Any,
    ) -> Any:
        """Draws `widget` and returns its answer. `linked=False` keeps that out of the URL, as for free text.

        A number that no longer fits is moved to the nearest limit, and a choice gives way to the default.
        The answer comes back if it fits again. A link's value that does not fit is refused, with a notice.
        Reset leaves a `lasting` answer: one to a question about the file, which has no default to go back to.
        """
        if lasting:
            self.contents.lasting.add(self.prefix + name)
        question = Question(widget.__name__, default, options)
        value = self._answer_to(question, name, label, linked=linked)
        if not self.is_quiet:
            in_popover = "popover" in widget.__self__._active_dg._ancestor_block_types  # type: ignore[attr-defined]
            key = self._key_showing(name, value, is_deaf=in_popover)
            is_typed = question.is_text and not linked
            edit = partial(self._edited, name, key, on_change, is_typed=is_typed)
            wiring: dict[str, Any] = {"key": key, "on_change": edit}
            widget(label, **wiring, **options, **question.starting_at(value))
            if is_typed and value != default:
                self.contents.typed.add(self.prefix + name)
                warn_before_leaving()
            elif is_typed:
                self.contents.typed.discard(self.prefix + name)
        return value

    def pick_or_none(
        self,
        name: str,
        label: str,
        default: str | None,
        *,
        options: Iterable[str],
        none: str = "None",
        **more: Any,
    ) -> str | None:
        """A select box with an added choice for none, because a box that has a default cannot be emptied."""
        more |= {"options": ["", *options], "format_func": lambda option: option or f"({none.lower()})"}
        return self.ask(st.selectbox, name, label, default or "", **more) or None

    def field(self, start: Options | type[Options], option: str, /, **overrides: Any) -> Any:
        """The plain control of an option, which opens at its value in `start`, or at its default.

        `overrides` are any of `ask`'s arguments: `widget`, `name`, `label`, `default`, `step` and so on.
        """
        keyword = start.keywords()[option]
        default = keyword.default if isinstance(start, type) else getattr(start, option)
        return self.ask(**plain_control(option, keyword.option, default) | overrides)

    def tabs(self, name: str, labels: Sequence[str]) -> tuple[Mapping[str, DeltaGenerator], str]:
        """Draws tabs, and returns them by label, with the label of the open one."""
        opened = self.quiet.ask(st.radio, name, "Tab", labels[0], options=labels)
        return self.row_of_tabs(name, labels, opened), opened

    def row_of_tabs(
        self, name: str, labels: Sequence[str], opened: str, row: str = ""
    ) -> Mapping[str, DeltaGenerator]:
        """Draws one of several rows of tabs that share an answer. Each `row` has its own name."""
        key = self._key_showing(name + row, opened, is_deaf=True)
        tabs = st.tabs(labels, key=key, on_change=self._edited, args=(name, key, None))
        return dict(zip(labels, tabs, strict=True))

    def answer(self, name: str, default: Any = None) -> Any:
        """Returns the stored answer, without fitting it to a control's limits. `quiet.ask` does fit it."""
        if not self.private and (texts := self.address.link.get(self.key(name))):
            return Question.like(default).read(texts)[0]
        return self.contents.answers.get(self.prefix + name, default)

    def set(self, name: str, value: Any, *, work: str = "") -> None:
        """Gives an answer, which need have no control. Do it in a callback, or before the control is drawn.

        With `work`, such as "your edited map", Reset asks before it discards this, and a reload warns.
        """
        self.forget(name)
        self.contents.answers[self.prefix + name] = value
        if work:
            self.contents.work[self.prefix + name] = work

    def forget(self, name: str) -> None:
        """Returns one answer to its default."""
        self.contents.answers.pop(self.prefix + name, None)
        self.contents.work.pop(self.prefix + name, None)
        self.contents.typed.discard(self.prefix + name)
        self.contents.in_url.pop(self.key(name), None)
        self.address.link.pop(self.key(name), None)

    def reset(self) -> None:
        """Returns every answer to its default. The files stay, and so do lasting answers."""
        contents = self.contents
        lasting = {name: answer for name, answer in contents.answers.items() if name in contents.lasting}
        for part in (contents.answers, contents.work, contents.typed, contents.in_url):
            part.clear()
        contents.answers.update(lasting)

    def from_link(self, parameter: str) -> str | None:
        """Returns a link's value for a parameter that has no control. It is returned only once."""
        return None if self.private else self.address.link.pop(parameter, [None])[-1]

    def to_link(self, parameter: str, *texts: str) -> None:
        """Puts this parameter in the URL while the Case is in view. With no text, it is left out."""
        if not self.private and self.contents.in_url.get(parameter) != list(texts):
            self.contents.in_url[parameter] = list(texts)
            self.address.write()

    @property
    def files(self) -> dict[str, HeldFile]:
        return self.contents.files

    def attach(self, upload: Upload, slot: str = MAIN) -> None:
        if slot in self.files:
            self._release()
        self.files[slot] = HeldFile(upload)

    def remove(self, slot: str = MAIN) -> None:
        if slot == MAIN:
            self.drop()
        elif self.files.pop(slot, None):
            self._release()

    def drop(self) -> None:
        """Ends the Case and its dependants. Its page will start an empty one under the same name."""
        contents, self.contents.is_dropped = self.contents, True
        while contents.dependants:
            contents.dependants.popitem()[1]()
        contents.lasting.clear()
        self.reset()
        contents.files.clear()
        contents.kept.clear()
        self._release()

    def on_drop(self, name: str, end: Callable[[], object]) -> None:
        """Calls `end` when the Case is dropped. It takes the place of an earlier one of this `name`."""
        self.contents.dependants[name] = end

    def keep(self, name: str, make: Callable[[], T], end: Callable[[T], object] | None = None) -> T:
        """Holds an object such as a background job.

        It is made once, survives Reset, and ends with the Case.
        """
        if name not in self.contents.kept:
            thing = self.contents.kept[name] = make()
            if end:
                self.on_drop(name, lambda: end(thing))
        return self.contents.kept[name]

    def remember(self, kind: str, key: Hashable, compute: Callable[[], T], *, most: int = 2) -> T:
        """Returns `compute()`, or its earlier result. `key` must hold everything that it depends on,
        including `table.key`.

        Visitors share a sample's results. A Case with a file or the visitor's own work keeps its `most`
        latest results privately.
        """
        if self.private or self.files or self.contents.work:
            return recall(self.contents.results, kind, key, compute, most)
        return shared(kind, (self.name, key), compute)

    def memory(self, kind: str, files: Sequence[Table], key: Hashable, compute: Callable[[], T]) -> T:
        """`remember`, in the form that the core takes: `AuditCase(..., memory=case.memory)`."""
        return self.remember(kind, (tuple(table.key for table in files), key), compute, most=3)

    def memory_for_a_job(self) -> Callable[[str, Sequence[Table], Hashable, Callable[[], Any]], Any]:
        """Like `memory`, but without the kept objects.

        A job that referred to its own `Hold` would never be freed.
        """
        held = self.contents
        contents = Contents(work=held.work, files=held.files, results=held.results)
        return Case(self.name, self.address, self.private, contents).memory

    @property
    def is_unsaved(self) -> bool:
        """Whether a reload would lose something."""
        return bool(self.files or self.contents.work or self.contents.typed)

    def _answer_to(self, question: Question, name: str, label: str, *, linked: bool) -> Any:
        answers, key, is_linked = self.contents.answers, self.key(name), linked and not self.private
        if is_linked and (texts := self.address.link.pop(key, None)):
            self.contents.in_url.pop(key, None)
            value, refused = question.read(texts)
            if not refused or value != question.default:
                answers[self.prefix + name] = value
            if refused:
                notice = literal(f"The link gives {listed(refused)}, which is not used. It does not fit")
                st.toast(f"{notice} “{label}”.", icon=":material/link_off:", duration="long")
        value = question.fitted(answers.get(self.prefix + name, question.default))
        if is_linked:
            self.to_link(key, *question.written(value))
        return value

    def _key_showing(self, name: str, value: Any, *, is_deaf: bool) -> str:
        """Returns the key of a widget that shows `value`.

        The value is assigned only if it differs, or it would undo what the visitor is typing or dragging.
        Tabs, and widgets in a closed popover, can miss a new value and send the old one back. Such a widget
        `is_deaf`, and is replaced by one with a new key.
        """
        keys, first = self.contents.widget_keys, self.key(name)
        key = keys.get(first, first)
        if key not in st.session_state or st.session_state[key] != value:
            if key in st.session_state and is_deaf:
                key = keys[first] = f"{first}:{uuid4().hex[:8]}"
            st.session_state[key] = value
        return key

    def _edited(
        self, name: str, key: str, then: Callable[[], object] | None, *, is_typed: bool = False
    ) -> None:
        self.set(name, st.session_state[key])
        if is_typed:  # recorded now, because a press of Reset may follow in this same run
            self.contents.typed.add(self.prefix + name)
        if then:
            then()

    def _release(self) -> None:
        self.contents.results.clear()
        release_removed_file()
