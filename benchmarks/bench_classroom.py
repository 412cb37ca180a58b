"""Thirty visitors move a slider at once, against a bare page under the same load.

A visitor is a websocket on loopback that speaks as the browser does. Each starts at a different stop.
"""

import asyncio
import statistics
import time
from contextlib import AsyncExitStack
from typing import Any

import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect

from benchmarks.driving import Server, serving
from benchmarks.measure import bare_server, record

VISITORS, ROUNDS, RERUNS = 30, 7, 500
PAGES = {
    "Audit, α": ("audit", "", "α"),
    "Safe learning, δ": ("bandits", "", "δ"),
    "Safe learning, ε": ("bandits", "", "ε"),
    "Search and rescue, a sailor's worth": ("rescue", "rescue.step=Tier+2", "Worth of"),
    "History windows, required BPS": ("history", "", "Required FPR"),
    "Lessons, a threshold": ("lessons", "", "Threshold"),
}


class Visitor:
    def __init__(self, socket: Any, page: str, query: str, label: str) -> None:
        self.socket, self.page, self.query, self.label = socket, page, query, label
        self.slider: Any = None
        self.fragment = ""

    async def rerun(self, stop: int | None = None) -> float:
        """Seconds until the script has finished, with the slider at its `stop`-th value."""
        message = BackMsg()
        state = message.rerun_script
        state.page_name, state.query_string = self.page, self.query
        if stop is not None:
            state.fragment_id = self.fragment
            slider, widget = self.slider, state.widget_states.widgets.add(id=self.slider.id)
            if slider.options:
                widget.string_array_value.data.append(slider.options[stop % len(slider.options)])
            else:
                stops = min(round((slider.max - slider.min) / slider.step) + 1, 50)
                widget.double_array_value.data.append(round(slider.min + stop % stops * slider.step, 9))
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


async def lecture(server: Server, page: str, query: str, label: str) -> tuple[list[float], list[float]]:
    """The slowest visitor's wait in each round, and the server's megabytes after each."""
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    async with AsyncExitStack() as stack, asyncio.timeout(600):
        opening = {"max_size": None, "proxy": None, "ping_interval": None, "subprotocols": ["streamlit"]}
        sockets = [await stack.enter_async_context(connect(address, **opening)) for _ in range(VISITORS)]  # type: ignore[arg-type]
        visitors = [Visitor(socket, page, query, label) for socket in sockets]
        await asyncio.gather(*(visitor.rerun() for visitor in visitors))
        waits, sizes = [], []
        for turn in range(2 * -(-RERUNS // VISITORS)):
            waits.append(
                max(await asyncio.gather(*(v.rerun(seat + turn) for seat, v in enumerate(visitors))))
            )
            sizes.append(psutil.Process(server.pid).memory_info().rss / 1e6)
    return waits, sizes


def main() -> None:
    with bare_server() as bare:
        least = statistics.median(asyncio.run(lecture(bare, "", "", "Height"))[0][:ROUNDS])
    for name, place in PAGES.items():
        with serving() as server:
            waits, sizes = asyncio.run(lecture(server, *place))
        wait, half = statistics.median(waits[:ROUNDS]), len(sizes) // 2
        detail = f"{wait:.2f} s against {least:.2f} s; the very first move {waits[0]:.2f} s"
        record(f"30 visitors: {name} / bare page", wait / least, "x", at_most=3, detail=detail)
        detail = (
            f"{sizes[half - 1]:.0f} MB after {half * VISITORS} reruns, {sizes[-1]:.0f} MB after as many again"
        )
        record(f"30 visitors: {name}, memory", sizes[-1] / sizes[half - 1], "x", at_most=1.05, detail=detail)


if __name__ == "__main__":
    main()
