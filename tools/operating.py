"""The operator's page and terminal, joined to a run."""

import queue
import sys
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import segno
from cyclopts import Parameter

from lingodroids.core import Envelope, Output
from lingodroids.host.console.board import Board
from lingodroids.host.console.commands import Command
from lingodroids.host.console.desk import Desk
from lingodroids.host.console.pace import Pace
from lingodroids.host.console.server import Console, lan_addresses
from lingodroids.host.console.terminal import answer
from lingodroids.host.core import Host
from lingodroids.host.run_folder import read_journal
from lingodroids.notices import Notices

HINT = "Enter is the emergency stop. Type help for the other commands. Ctrl-C ends the run."


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ConsoleOptions:
    """How the console is served.

    Parameters
    ----------
    lan
        Also serve the console to this computer's networks, and print a QR code for a phone.
    port
        The console's TCP port. The default is any free one.
    paused
        Wait for the operator to press Start.
    """

    lan: bool = False
    port: int = 0
    paused: bool = False


DEFAULTS = ConsoleOptions()


@contextmanager
def serving(title: str, options: ConsoleOptions) -> Iterator[Console]:
    """Serve the page, and print its links."""
    with Console(title, options.port, lan_addresses() if options.lan else ()) as console:
        announce("Console", console.links)
        yield console


def announce(page: str, links: Sequence[str]) -> None:
    here, *elsewhere = links
    print(f"{page}: {here}", file=sys.stderr)
    for link in elsewhere:
        print(f"On a phone: {link}", file=sys.stderr)
        segno.make(link).terminal(sys.stderr, compact=True, border=2)


@contextmanager
def open_desk(
    host: Host, board: Board, folder: Path, paused: bool, pace: Pace | None = None
) -> Iterator[Desk]:
    with board:
        desk = Desk(host, board, pace)
        for now, record in read_journal(folder):  # of a run that is being resumed
            desk.hear(now, (), Output(records=[record]))
        if paused:
            desk.obey(Command("pause"))
            print("Paused. Press Start on the page, or type start.", file=sys.stderr)
        try:
            yield desk
        finally:
            desk.end()


@contextmanager
def in_real_time(host: Host, board: Board, folder: Path, paused: bool) -> Iterator[None]:
    """Every step of the host also attends to the operator."""
    with open_desk(host, board, folder, paused) as desk:
        terminal = Terminal(desk)

        def look_on(now: float, inbox: Sequence[Envelope], out: Output) -> None:
            terminal.attend()
            out.mail += desk.attend()
            desk.hear(now, inbox, out)

        host.onlooker = look_on
        yield


class Terminal:
    """Obeys typed lines, and says whether the emergency stop took hold."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._notices = desk, Notices()
        self._lines: queue.SimpleQueue[str] = queue.SimpleQueue()
        print(HINT, file=sys.stderr)
        threading.Thread(target=self._listen, daemon=True).start()

    def attend(self) -> None:
        while not self._lines.empty():
            Notices().show([answer(self._desk, self._lines.get())])
        self._notices.show([self._desk.alert()])

    def _listen(self) -> None:
        # Unbuffered, as a thread that waits on `sys.stdin` holds a lock that Python needs to exit.
        with open(sys.stdin.fileno(), "rb", buffering=0, closefd=False) as terminal:
            # In a terminal, Ctrl-D is one more way to press the stop, and not the end of it.
            while (line := terminal.readline()) or terminal.isatty():
                self._lines.put(line.decode(errors="replace"))
            print("The input has ended, so Enter cannot stop the robots.", file=sys.stderr)
