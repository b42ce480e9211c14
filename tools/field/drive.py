"""`lingodroids drive`."""

import math
import os
import re
import select
import sys
import termios
import tty
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from lingodroids.core import Envelope, Output
from lingodroids.errors import UserError
from lingodroids.host.field import HostShell
from lingodroids.host.run_folder import new_run_name
from lingodroids.host.supervisor import Supervisor
from lingodroids.messages import Mark, Marked, Teleoperate
from lingodroids.tools.field.host import open_link
from lingodroids.tools.progress import stop_request
from lingodroids.tools.site import HERE, read_site

SPEED, REVERSE, TURN_RATE = 0.3, -0.15, 0.6
HOLD_S = 0.2  # a terminal shows a held key only by repeating it
HEARTBEAT_S = 0.1
CONFIRMING_S = 5.0
MOVES = {
    **dict.fromkeys(("w", "\x1b[a", "\x1boa"), (SPEED, 0.0)),
    **dict.fromkeys(("s", "\x1b[b", "\x1bob"), (REVERSE, 0.0)),
    **dict.fromkeys(("d", "\x1b[c", "\x1boc"), (0.0, -TURN_RATE)),
    **dict.fromkeys(("a", "\x1b[d", "\x1bod"), (0.0, TURN_RATE)),
}
MARKS = {"k": Mark("line"), "h": Mark("home"), "u": Mark("undo")}
HELP = """Hold an arrow key, or W, A, S or D, to move.
Space is the emergency stop, and R releases it.
K marks each end of a keep-out line, U removes the last line, H marks home, and Q ends."""


class Remote:
    """A host core that gives one robot one order, and steers it."""

    def __init__(self, robot: str) -> None:
        self.supervisor = Supervisor([robot], new_run_name(), HEARTBEAT_S)
        self.news: list[str] = []
        self.unconfirmed = 0  # marks
        self._robot = robot
        self._mail: list[Teleoperate | Mark] = [Teleoperate(0, 0.0)]
        self._steered_at = 0.0

    def press(self, now: float, key: str) -> None:
        self.supervisor.steer, self._steered_at = MOVES.get(key, (0.0, 0.0)), now
        if key in MARKS:
            self._mail.append(MARKS[key])
            self.unconfirmed += 1
        self.supervisor.halt = {" ": True, "r": False}.get(key, self.supervisor.halt)

    def step(self, now: float, inbox: Sequence[Envelope]) -> Output:
        out = Output()
        if now - self._steered_at > HOLD_S:
            self.supervisor.steer = 0.0, 0.0
        self.supervisor.step(now, inbox, out)
        answers = [message.text for _, message, _ in inbox if isinstance(message, Marked)]
        self.news += answers
        self.unconfirmed -= len(answers)
        while self._mail and self.supervisor.has_joined(self._robot):
            out.send(self._robot, self._mail.pop(0))
        return out


def drive(robot: str, /, *, site: Path = HERE) -> None:
    """Steer a robot by hand while it maps, and mark keep-out lines and its home.

    Parameters
    ----------
    robot
        Its name in the site file. It must be running `lingodroids robot`.
    site
        The site's folder.
    """
    place = read_site(site)
    place.robot(robot)
    remote = Remote(robot)
    with open_link(place) as link, _keyboard() as terminal, stop_request() as stop:
        print(HELP, file=sys.stderr)
        shell = HostShell(link, remote.supervisor, remote.step, lambda *_: None)
        end = math.inf
        while end == math.inf or (remote.unconfirmed and shell.now < end):
            for key in "q" if stop.is_set() or end < math.inf else _keys(terminal):
                remote.press(shell.now, key)
                end = min(end, shell.now + CONFIRMING_S) if key == "q" else end
            shell.step()
            while remote.news:
                print(remote.news.pop(0), flush=True)
        shell.dismiss()
    if remote.unconfirmed:
        raise UserError(f"{robot} did not confirm the last marks. Drive it again, and check them.")


@contextmanager
def _keyboard() -> Iterator[int]:
    if not sys.stdin.isatty():
        raise UserError("Driving needs a keyboard. Run it in a terminal, or with `ssh -t`.")
    terminal = sys.stdin.fileno()
    before = termios.tcgetattr(terminal)
    tty.setcbreak(terminal)
    try:
        yield terminal
    finally:
        termios.tcsetattr(terminal, termios.TCSAFLUSH, before)


def _keys(terminal: int) -> list[str]:
    if not select.select([terminal], [], [], 0)[0]:
        return []
    typed = os.read(terminal, 1024).decode(errors="replace").lower()
    return re.findall(r"\x1b[\[o][\d;]*.|.", typed or "q", re.DOTALL)
