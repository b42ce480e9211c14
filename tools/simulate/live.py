"""`sim --live`: the field programs themselves, on the simulator's ptys and on real UDP sockets."""

import math
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

import msgspec

from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.host.console.board import Board
from lingodroids.host.console.server import Console
from lingodroids.host.core import Host
from lingodroids.host.field import HostShell
from lingodroids.host.run_folder import RunFolder
from lingodroids.host.summary import Summary
from lingodroids.link.udp import free_addresses
from lingodroids.messages import HOST
from lingodroids.sim.live import LiveOffice
from lingodroids.sim.lockstep import RUN
from lingodroids.sim.overlay import Overlay
from lingodroids.sim.settings import RunSettings
from lingodroids.sim.simulation import Simulation
from lingodroids.tools.field.host import direct, open_link
from lingodroids.tools.operating import in_real_time
from lingodroids.tools.site import SITE_FILE, Robot, Site, SiteSettings, write_key
from lingodroids.tum import read_tum

SAVING_S = 60.0
RESTART_S = 2.0  # as the robot's service waits


def run_live(
    simulation: Simulation,
    folder: Path,
    addresses: Mapping[str, str] | None = None,
    launcher: Callable[[str], Sequence[str]] = lambda robot: (),
    console: Console | None = None,
    paused: bool = False,
) -> Summary:
    """This process is the host and the office. `launcher` goes before each robot's command."""
    settings, office = simulation.settings, simulation.office
    with ExitStack() as stack:
        start_s = stack.enter_context(simulation.opened(folder))
        private = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        live = stack.enter_context(LiveOffice(office, private, start_s))
        site = write_site(
            private, settings, live, addresses or free_addresses(HOST, *settings.names)
        )
        files = stack.enter_context(RunFolder(folder, settings.names, settings.language))

        def store(now: float, records: Sequence[Message]) -> None:
            if records:
                simulation.witness(now, records)
                files.commit(now, records)

        def turn_the_world() -> None:
            live.catch_up(shell.epoch)
            simulation.watch(live.now)
            overlay.update()
            if core.needs_doors_opened:
                office.world.open_doors()
                core.open_doors()
            for robot in () if core.supervisor.ended else robots:
                robot.keep_running()

        link = stack.enter_context(open_link(site))
        core = Host(settings.experiment, settings.names, RUN, files.earlier)
        shell = HostShell(link, core.supervisor, core.step, store, start_s)
        board = Board(console or Console(""), settings.names, settings.language)
        overlay = Overlay(board, office.world, simulation.truth)
        robots = [
            stack.enter_context(_Robot(name, launcher(name), site, live, folder))
            for name in settings.names
        ]
        direct(core, shell, in_real_time(core, board, folder, paused), turn_the_world)
        simulation.witness(live.now, ())

    tracks = {name: folder / name / "trajectory.tum" for name in settings.names}
    believed = {name: read_tum(path) if path.exists() else [] for name, path in tracks.items()}
    return simulation.conclude(files, folder, believed, live.now)


def write_site(
    folder: Path, run: RunSettings, live: LiveOffice, addresses: Mapping[str, str]
) -> Site:
    robots = {
        name: Robot(
            address=addresses[name],
            base=cables.base.path,
            laser="lms200" if run.robot.laser else "none",
            laser_port=cables.laser.path,
        )
        for name, cables in live.cables.items()
    }
    shared = {
        key: getattr(run, key) for key in ("seed", "recipe", "experiment", "language", "robot")
    }
    settings = SiteSettings(host=addresses[HOST], robots=robots, **shared)
    (folder / SITE_FILE).write_bytes(msgspec.toml.encode(settings))
    write_key(folder)
    return Site(folder, settings)


class _Robot:
    """A robot's program, started again if it is killed, as its service would be."""

    def __init__(
        self, name: str, launcher: Sequence[str], site: Site, live: LiveOffice, folder: Path
    ) -> None:
        command = [*launcher, sys.executable, "-P", "-m", "lingodroids.tools.cli", "robot", name]
        paths = {"site": site.folder, "out": folder / name, "simulator": live.cables[name].path}
        self._command = command + [f"--{option}={path}" for option, path in paths.items()]
        self._restart_at = math.inf
        self._start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._process.terminate()
        self._process.wait(SAVING_S)

    def keep_running(self) -> None:
        if (status := self._process.poll()) is None:
            return
        if status > 0:
            raise UserError("A robot's program has failed. Mend the cause, and use --resume.")
        self._restart_at = min(self._restart_at, time.monotonic() + RESTART_S)
        if time.monotonic() >= self._restart_at:
            self._start()

    def _start(self) -> None:
        # Its own session, so that Ctrl-C reaches it as it would in the field: through the host.
        self._process = subprocess.Popen(
            self._command, stdin=subprocess.DEVNULL, start_new_session=True
        )
        self._restart_at = math.inf
