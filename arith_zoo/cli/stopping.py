"""Stopping when asked: Ctrl-C and SIGTERM end a command promptly, and leave no half-written file."""

import os
import signal
import socket
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from arith_zoo.core.storage import drop_unfinished

_SECONDS_TO_UNWIND = 1.0
_STOPS = (signal.SIGINT, signal.SIGTERM)


class Terminated(KeyboardInterrupt):
    """SIGTERM. It unwinds as Ctrl-C does."""


def exit_status(stop: KeyboardInterrupt) -> int:
    return 128 + (signal.SIGTERM if isinstance(stop, Terminated) else signal.SIGINT)


def _terminate(*_: object) -> None:
    raise Terminated


@contextmanager
def unwinding_on_sigterm() -> Iterator[None]:
    """Unless the host program handles or ignores it."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (is_main and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL):
        yield
        return
    signal.signal(signal.SIGTERM, _terminate)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)


def exit_if_slow_to_stop(said: threading.Event) -> None:
    """Python handles a signal only between its own instructions, and one call of a back end can take minutes.

    The wake-up socket hears of it at once. A thread then gives the command a moment to unwind, and ends the process.

    Args:
        said: set once the command has told the user that it stopped.
    """
    heard, told = socket.socketpair()
    told.setblocking(False)
    signal.set_wakeup_fd(told.detach())

    def watch() -> None:
        number = 0
        while number not in _STOPS:
            (number,) = heard.recv(1)
        time.sleep(_SECONDS_TO_UNWIND)
        with suppress(OSError):
            drop_unfinished()
            os.write(2, b"" if said.is_set() else b"\nStopped.\n")
        os._exit(128 + number)

    threading.Thread(target=watch, daemon=True).start()
