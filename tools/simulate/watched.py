"""`sim --console` in lockstep: the operator is attended to between ticks."""

import time
from collections.abc import Callable, Generator
from contextlib import closing
from pathlib import Path

from lingodroids.host.console.board import Board
from lingodroids.host.console.pace import Pace
from lingodroids.host.console.server import Console
from lingodroids.host.director import Director
from lingodroids.host.summary import Summary
from lingodroids.sim.overlay import Overlay
from lingodroids.sim.side_link import SideLink
from lingodroids.sim.simulation import Simulation
from lingodroids.tools.operating import Terminal, open_desk

NAP_S = 0.005
WAKING_S = 3.0  # a run that begins paused first lets its robots report


def run_watched(
    simulation: Simulation,
    folder: Path,
    carry_on: Callable[[Director], bool],
    console: Console,
    pace: Pace,
    paused: bool = False,
) -> Summary:
    def ticks() -> Generator[bool]:
        """It begins once the run has started its host, and yields whenever a tick is due."""
        lockstep, settings = simulation.lockstep, simulation.settings
        board = Board(console, list(lockstep.minds), settings.language)
        overlay = Overlay(board, simulation.office.world, simulation.truth)
        link = SideLink(lockstep, settings)
        with open_desk(lockstep.host, board, folder, paused, pace) as desk:
            terminal, woken_s = Terminal(desk), lockstep.now + WAKING_S
            while carry_on(lockstep.host.director) and lockstep.host.director.task:
                host = desk.host = lockstep.host  # which a fault may have restarted
                host.onlooker = desk.hear
                terminal.attend()
                desk.see(link.step(desk.attend()))
                overlay.update()
                # A stop takes hold, and a note is stored, only as the clock moves.
                is_waking = lockstep.now < woken_s and not host.supervisor.has_gathered
                if pace.allows(lockstep.now, real_time=desk.is_halted) or desk.notes or is_waking:
                    yield True
                else:
                    time.sleep(NAP_S)

    with closing(ticks()) as due:
        return simulation.run(folder, lambda _: next(due, False))
