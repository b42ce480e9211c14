"""A long job's progress on standard error, and the operator's request to stop it."""

import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

from lingodroids import disk


def progress_bar() -> Progress:
    columns = (BarColumn(), TaskProgressColumn(), TimeElapsedColumn())
    console = Console(stderr=True)
    return Progress(*columns, console=console, transient=True, disable=not console.is_terminal)


@contextmanager
def stop_request() -> Iterator[threading.Event]:
    """An event that Ctrl-C, SIGTERM and a closed terminal set, in place of ending the process."""
    stop = threading.Event()

    def note(*_: object) -> None:
        stop.set()
        disk.impatient.set()

    with ExitStack() as handlers:
        handlers.callback(disk.impatient.clear)
        for request in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if request is signal.SIGHUP and signal.getsignal(request) is signal.SIG_IGN:
                continue  # under nohup
            handlers.callback(signal.signal, request, signal.signal(request, note))
        yield stop
