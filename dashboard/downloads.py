"""Keeps a download that was made on a click until its visitor has had the chance to fetch it.

Streamlit ties such a file to no visitor, and deletes it once any two runs of any page have ended. In a class,
that can happen between the click and the browser's request for the file.
"""

from functools import cache
from pathlib import PurePosixPath

from streamlit import runtime


@cache
def keep_downloads() -> None:
    """From now on, each such file lasts until its own visitor's page runs again, or their session ends."""
    files = runtime.get_instance().media_file_mgr
    make = files.execute_deferred

    def make_and_keep(file_id: str) -> str:
        button = files._deferred_callables.get(file_id)
        url = make(file_id)
        if button:
            with files._lock:
                in_use = files._files_by_session_and_coord.get(button["session_id"], {})
                if button["coordinates"] in in_use:  # or else the visitor has moved on while it was made
                    in_use[f"{button['coordinates']}:made"] = PurePosixPath(url).stem
        return url

    files.execute_deferred = make_and_keep  # type: ignore[method-assign]
