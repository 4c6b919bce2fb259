"""Shows how far a run has come, and stops it cleanly on a Ctrl-C."""

import signal
import sys
import threading
import time
from typing import Any

from whorl._library import Progress

_SECONDS_BETWEEN = 0.3


def _notebook_display() -> Any:
    """IPython's module `display` within a notebook, and otherwise None."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return sys.modules["IPython.display"] if hasattr(shell, "kernel") else None


class Watcher:
    """The library calls `callback` several times a second. Python runs its signal handlers only then."""

    def __init__(self, shows: bool | None) -> None:
        self.display = _notebook_display()
        self.shows = (self.display is not None or sys.stderr.isatty()) if shows is None else shows
        self.callback = Progress(self._watch)
        self.is_interrupted = False
        self._shown: Any = None
        self._next = time.monotonic() + _SECONDS_BETWEEN
        self._takes_signal = threading.current_thread() is threading.main_thread() and (
            signal.getsignal(signal.SIGINT) is signal.default_int_handler
        )

    def __enter__(self) -> "Watcher":
        if self._takes_signal:
            signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, *_: object) -> None:
        if self._takes_signal:
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if self._shown and self.display:
            self._shown.update(self.display.HTML(""))
        elif self._shown:
            sys.stderr.write("\r\033[K")

    def _interrupt(self, *_: object) -> None:
        self.is_interrupted = True

    def _watch(self, _: int, flow_time: float, share: float, mlups: float) -> int:
        if self.shows and time.monotonic() > self._next:
            self._next = time.monotonic() + _SECONDS_BETWEEN
            self._show(f"t = {flow_time:.4g} s ({share:.0%}), {mlups:.0f} MLUPS", share)
        return self.is_interrupted

    def _show(self, text: str, share: float) -> None:
        if not self.display:
            self._shown = sys.stderr.write(f"\r{text}\033[K")
            sys.stderr.flush()
            return
        bar = self.display.HTML(f"<progress value='{share:.4f}'></progress> {text}")
        if self._shown:
            self._shown.update(bar)
        else:
            self._shown = self.display.display(bar, display_id=True)
