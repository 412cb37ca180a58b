"""Thirty visitors move a slider at once, compared with a bare page under the same load.

A visitor is a websocket on loopback that sends what the browser sends. Each moves to a different value.
"""

import asyncio
import statistics
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from typing import Any, NamedTuple

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.driving import Server, serving
from benchmarks.measure import bare_server, record

VISITORS, FRESH_SERVERS, ROUNDS_FOR_MEMORY = 30, 5, 17


class Slider(NamedTuple):
    page: str
    query: str
    label: str


BARE = Slider("", "", "Height")
SLIDERS = {
    "Audit, α": Slider("audit", "", "α"),
    "Audit, the target": Slider("audit", "", "BPS target"),
    "Audit of Lending, the threshold": Slider("audit", "choice.data=Lending+(synthetic)", "hreshold"),
    "Safe learning, δ": Slider("bandits", "", "δ"),
    "Safe learning, ε": Slider("bandits", "", "ε"),
    "Safe learning, τ": Slider("bandits", "", "τ"),
    "Safe learning, ε, after the share was changed": Slider("bandits", "bandits.share=30", "ε"),
    "Safe learning, the minority's share": Slider("bandits", "", "minority's share"),
    "Search and rescue, a sailor's worth": Slider("rescue", "rescue.step=Tier+2", "Worth of"),
    "Search and rescue, the battery": Slider("rescue", "", "Battery"),
    "History windows, required BPS": Slider("history", "", "Required FPR"),
    "Lessons, a threshold": Slider("lessons", "", "Threshold"),
}


class Visitor:
    def __init__(self, socket: Any, page: str, query: str, label: str) -> None:
        self.socket, self.page, self.query, self.label = socket, page, query, label
        self.slider: Any = None
        self.fragment = ""

    @property
    def unused_stops(self) -> list[Any]:
        """The slider's values, except the one that the page opens with."""
        slider = self.slider
        opening = (slider.value or slider.default)[0]
        if slider.options:
            chosen = slider.raw_value[0] if slider.raw_value else slider.options[int(opening)]
            return [option for option in slider.options if option != chosen]
        count = round((slider.max - slider.min) / slider.step) + 1
        stops = (round(slider.min + place * slider.step, 9) for place in range(count))
        return [stop for stop in stops if stop != round(opening, 9)]

    async def rerun(self, seat: int | None = None) -> float:
        """Returns the seconds until the script has finished. The seats are spread over the whole slider."""
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string = self.page, self.query
        if seat is not None:
            state.fragment_id = self.fragment
            stops, widget = self.unused_stops, state.widget_states.widgets.add(id=self.slider.id)
            values = widget.string_array_value if self.slider.options else widget.double_array_value
            values.data.append(stops[seat % VISITORS * len(stops) // VISITORS])
        start = time.perf_counter()
        await self.socket.send(message.SerializeToString())
        while not (reply := ForwardMsg.FromString(await self.socket.recv())).HasField("script_finished"):
            element = reply.delta.new_element
            if element.HasField("exception") or (
                element.HasField("alert") and element.alert.format == element.alert.ERROR
            ):
                raise RuntimeError(f"The page {self.page!r} showed an error.")
            if self.slider is None and self.label in element.slider.label:
                self.slider, self.fragment = element.slider, reply.delta.fragment_id
        return time.perf_counter() - start


@asynccontextmanager
async def seated(server: Server, slider: Slider) -> AsyncIterator[list[Visitor]]:
    """Gives thirty visitors who have opened the slider's page."""
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    async with AsyncExitStack() as stack, asyncio.timeout(600):
        opening = {"max_size": None, "proxy": None, "ping_interval": None, "subprotocols": ["streamlit"]}
        sockets = [await stack.enter_async_context(connect(address, **opening)) for _ in range(VISITORS)]  # type: ignore[arg-type]
        visitors = [Visitor(socket, *slider) for socket in sockets]
        await asyncio.gather(*(visitor.rerun() for visitor in visitors))
        yield visitors


async def slowest_wait(visitors: list[Visitor], turn: int) -> float:
    return max(await asyncio.gather(*(visitor.rerun(seat + turn) for seat, visitor in enumerate(visitors))))


async def two_moves(server: Server, slider: Slider) -> tuple[float, float, int]:
    """Returns the slowest wait for new values and then for used ones, and how many new values there were."""
    async with seated(server, slider) as visitors:
        while psutil.Process(server.pid).cpu_percent(0.5) > 10:  # some pages prepare results while idle
            await asyncio.sleep(0)
        values = min(len(visitors[0].unused_stops), VISITORS)
        return await slowest_wait(visitors, 0), await slowest_wait(visitors, VISITORS // 2), values


async def megabytes(server: Server, slider: Slider) -> list[float]:
    """Returns the server's memory after some 500 reruns, and after as many again."""
    sizes = []
    async with seated(server, slider) as visitors:
        for _ in range(2):
            for turn in range(ROUNDS_FOR_MEMORY):
                await slowest_wait(visitors, turn)
            sizes.append(psutil.Process(server.pid).memory_info().rss / 1e6)
    return sizes


def waits() -> None:
    """The bare page is timed beside each slider, because the machine's speed drifts."""
    runs: dict[str, list[tuple[float, float, int, float]]] = {name: [] for name in SLIDERS}
    with bare_server() as bare:
        for _ in range(FRESH_SERVERS):
            with serving() as server:
                for name, slider in SLIDERS.items():
                    floor = asyncio.run(two_moves(bare, BARE))[0]
                    runs[name].append((*asyncio.run(two_moves(server, slider)), floor))
    for name, own in runs.items():
        new, used, values, floor = map(statistics.median, zip(*own, strict=True))
        detail = f"{new:.2f} s against {floor:.2f} s, on {values:.0f} values; once used, {used / floor:.1f}×"
        record(name, new / floor, "x", at_most=5, detail=detail)


def memory() -> None:
    for page, slider in {slider.page: slider for slider in reversed(SLIDERS.values())}.items():
        with serving() as server:
            half, whole = asyncio.run(megabytes(server, slider))
        detail = (
            f"{half:.0f} MB after {ROUNDS_FOR_MEMORY * VISITORS} reruns, {whole:.0f} MB after as many again"
        )
        record(f"Growth in memory, {page} page", whole / half, "x", at_most=1.05, detail=detail)


def main() -> None:
    waits()
    memory()


if __name__ == "__main__":
    main()
