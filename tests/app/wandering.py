"""A visitor who acts at random on a page, and what must hold after each action.

    def upload(visitor, rng):
        visitor.choose("choice.data", "Your file")
        if not visitor.case.files:
            visitor.upload("Upload predictions", "hires.csv", rng.choice(FILES))

    def test_any_actions():
        actions = [change_a_control] * 4 + [upload, pressing("Remove file"), reset, following(LINKS)]
        wander("audit", actions, report=lambda visitor: visitor.download("Download the report"), steps=20)

An action takes the `Visitor` and a `Random`. One that cannot be taken just now returns False, and another is
drawn. `Visitor` is an AppTest, and serves for any other test of a page too.
"""

import logging
import random
import re
from collections.abc import Callable, Mapping, Sequence
from copy import deepcopy
from html import unescape
from unittest.mock import patch

from streamlit.runtime.media_file_manager import MediaFileManager
from streamlit.runtime.memory_media_file_storage import MemoryMediaFileStorage
from streamlit.testing.v1 import AppTest, app_test
from streamlit.testing.v1.element_tree import Widget
from streamlit.util import calc_hash

from dashboard.launch import APP
from dashboard.shared import memory
from dashboard.shared.case import HeldFile
from dashboard.shared.visit import CURRENT, PAGES, PageState

TEXTS = ["", "x", "30, 50", "-1", "1e999", "<b>"]
CHOOSERS = ("selectbox", "radio", "select_slider", "button_group", "multiselect")
CONTROLS = (*CHOOSERS, "slider", "number_input", "text_input", "text_area", "toggle", "checkbox")
_WORDS = ("markdown", "caption", "subheader", "text", "code", "error", "warning", "info", "success", "latex")

# Streamlit warns each time that a test reads a widget.
logging.getLogger("streamlit.runtime.scriptrunner_utils.script_run_context").disabled = True


class Visitor(AppTest):
    """A session that opens `page` by a link with these parameters. No run may end in an exception."""

    _components = None  # finding them takes longer than most runs

    def __init__(self, page, link=None, *, cases=None):
        super().__init__(str(APP), default_timeout=120)
        self._storage = MemoryMediaFileStorage("/mock/media")
        self._media = MediaFileManager(self._storage)
        self._bidi_component_manager, self._page_hash = Visitor._components, calc_hash(page)
        self.query_params = dict(link or {})
        if cases:
            self.session_state[PAGES] = {page: cases}
        self.run()
        Visitor._components = self._bidi_component_manager

    def _run(self, *arguments, **options):
        with patch.object(app_test, "MediaFileManager", lambda _: self._media):
            super()._run(*arguments, **options)
        assert not self.exception, "\n".join([self.exception[0].message, *self.exception[0].stack_trace])
        return self

    @property
    def page(self) -> PageState:
        return self.session_state[PAGES][self.session_state[CURRENT]]

    @property
    def case(self):
        return self.page.cases[self.page.in_view["case"]]

    def controls(self, label=""):
        """The widgets, buttons included, whose label starts with this."""
        widgets = [node for node in self._tree if isinstance(node, Widget)]
        return [one for one in widgets if getattr(one, "label", "").startswith(label)]

    def control(self, label):
        found = self.controls(label)
        assert found, f"Nothing is labelled {label!r}: {[one.label for one in self.controls()]}"
        return next((one for one in found if one.label == label), found[0])

    def give(self, label, value):
        return self.control(label).set_value(value).run()

    def press(self, label):
        return self.give(label, True)

    def upload(self, label, name, content):
        return self.give(label, (name, content, "application/octet-stream"))

    def choose(self, name, value, case=None):
        """Answers by name, in `case` or else in the page's choices. AppTest cannot click a tab."""
        (case or self.page.choices).set(name, value)
        return self.run()

    def follow(self, link, page=None):
        """Leaves for the home page, and comes back by a link. An empty one is the menu's."""
        page = page or self.page.name
        self.switch_page("home/page.py").query_params = {}
        self.run().switch_page(f"{page}/page.py").query_params = dict(link)
        return self.run()

    def download(self, label):
        """What the button gives: text, or bytes if it is not text."""
        button = self.control(label).proto
        if button.deferred_file_id:
            content = self._media._deferred_callables[button.deferred_file_id]["callable"]()
        else:
            content = self._storage.get_file(button.url.rpartition("/")[2]).content
        try:
            return content.decode() if isinstance(content, bytes) else content
        except UnicodeDecodeError:
            return content

    @property
    def findings(self):
        """The headlines on the screen."""
        bodies = (html.proto.body for html in self.get("html") if 'class="finding' in html.proto.body)
        return [unescape(re.search("<strong>(.*?)</strong>", body, re.S)[1]) for body in bodies]

    def screen(self):
        """The words, tables, charts and controls on the page, outside any dialog."""
        shown = []
        for node in self.main:
            if node.type in _WORDS:
                shown.append(node.value)
            elif node.type in CONTROLS:
                shown.append((node.label, node.value, getattr(node, "options", None), node.disabled))
            elif node.type == "dataframe":
                shown.append(node.value.to_csv())
            elif node.type == "plotly_chart":
                shown.append(node.proto.spec)
            elif node.type == "html" and "<style>" not in node.proto.body:
                shown.append(node.proto.body)
        return shown

    def copy_of_cases(self):
        """The page's files and answers, and nothing that was made from them."""
        copy = PageState(self.page.name)
        copy.address.link = deepcopy(self.page.address.link)
        for name, case in self.page.cases.items():
            contents = copy._case(name, private=case.private).contents
            contents.answers, contents.work = deepcopy((case.contents.answers, case.contents.work))
            for slot, held in case.files.items():
                contents.files[slot] = HeldFile(held.upload, dict(held.corrections))
        return copy


Action = Callable[[Visitor, random.Random], object]


def changing(*, only: Sequence[str] = ("",), but: Sequence[str] = (), within: Mapping = {}) -> Action:
    """Changes one control on the screen. All three arguments hold the starts of labels.

    `within` gives the values to try for a control whose ends would be slow.
    """

    def change(visitor, rng):
        controls = [one for one in visitor.controls() if one.type in CONTROLS and not one.disabled]
        controls = [one for one in controls if one.label.startswith(tuple(only))]
        if not (controls := [one for one in controls if not one.label.startswith(tuple(but))]):
            return False
        control = rng.choice(controls)
        values = next((values for label, values in within.items() if control.label.startswith(label)), None)
        value = rng.choice(values) if values else _any_value(control, rng)
        control.set_value(value).run()
        return f"{control.label} = {value!r}"

    return change


change_a_control = changing()


def _any_value(control, rng):
    if control.type in CHOOSERS:
        options = _values_of(control)
        if isinstance(control.value, list):
            return rng.sample(options, rng.randint(0, min(2, len(options))))
        return rng.choice(options or [None])
    if control.type == "slider":
        stops = round((control.max - control.min) / control.step)
        stop = rng.choice([0, stops, rng.randint(0, stops)])
        return type(control.value)(min(round(control.min + stop * control.step, 10), control.max))
    if control.type == "number_input":
        kind = int if control.proto.data_type == control.proto.INT else float
        ends = [end for end in (control.min, control.max) if end is not None and abs(end) < 1e9]
        value = rng.choice([*ends, (control.value or 0) + control.step])
        return kind(min(max(value, control.min or value), control.max or value))
    return rng.choice(TEXTS) if control.type.startswith("text") else not control.value


def _values_of(control):
    """AppTest knows only the labels of a control's options. Streamlit's own reader gives their values."""
    read = control.root.session_state._state._new_widget_state.widget_metadata[control.id].deserializer
    if control.type in ("selectbox", "radio"):
        return [read(label) for label in control.options]
    values = [read([label]) for label in control.options]
    return [value[0] if isinstance(value, list) else value for value in values]


def pressing(*labels: str) -> Action:
    """Presses any button on the screen whose label starts with one of these."""

    def press(visitor, rng):
        buttons = [one for one in visitor.button if one.label.startswith(labels) and not one.disabled]
        if not buttons:
            return False
        (button := rng.choice(buttons)).click().run()
        return button.label

    return press


def following(links: Sequence[Mapping]) -> Action:
    def follow(visitor, rng):
        visitor.follow(link := rng.choice(links))
        return link

    return follow


def reset(visitor, rng):
    if visitor.press("Reset").controls("Discard and reset"):
        visitor.press("Discard and reset")


def has_the_findings(findings, report):
    assert findings
    for finding in findings:
        assert finding in unescape(report)


def is_refused(visitor):
    return bool(visitor.error) or not visitor.findings


def wander(
    page: str,
    actions: Sequence[Action],
    *,
    steps: int,
    seed: object = 0,
    link: Mapping | None = None,
    report: Callable[[Visitor], object] = lambda visitor: None,
    agrees: Callable[[list[str], object], None] = has_the_findings,
    is_refused: Callable[[Visitor], bool] = is_refused,
    prepare: Callable[[Visitor], object] = lambda visitor: None,
    screen: Callable[[Visitor], object] = Visitor.screen,
) -> Visitor:
    """After each action the screen and the report equal those of a new session with the same case.

    That session has empty caches. `prepare` is called on both first, as to wait for a background job.
    `report` may act to get the report, and gives None where there is none. `agrees` is given the findings
    that were on the screen and the report, and asserts that they agree. Neither is called on a refused case,
    and at most half of the cases may be refused. After a refusal, Reset is often the next action.
    """

    def look(visitor):
        prepare(visitor)
        shown, findings, refused = screen(visitor), visitor.findings, is_refused(visitor)
        written = None if refused else report(visitor)
        if written is not None:
            agrees(findings, written)
        return shown, written, refused

    visitor, rng, trail, screens, refused = Visitor(page, link), random.Random(seed), [], [], False
    try:
        for _ in range(steps):
            action = reset if refused and rng.random() < 0.5 else rng.choice(actions)
            while (done := action(visitor, rng)) is False:
                action = rng.choice(actions)
            trail.append(action.__name__ + (f": {done}" if isinstance(done, str | Mapping) else ""))
            cases = visitor.copy_of_cases()
            shown, written, refused = look(visitor)
            with patch.object(memory, "_shared", {}):
                fresh_shown, fresh_written, _ = look(Visitor(page, cases=cases))
            assert shown == fresh_shown
            assert written == fresh_written
            screens += [] if refused else [repr(shown)]
    except Exception as error:
        error.add_note("\n  ".join(["After these actions:", *trail]))
        raise
    assert len(screens) >= steps / 2, f"Only {len(screens)} of {steps} cases were not refused: {trail}"
    assert len(set(screens)) > 2, f"The actions changed almost nothing: {trail}"
    return visitor
