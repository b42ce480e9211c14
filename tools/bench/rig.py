"""A host and an emulated Pioneer with a laser, for timing the start of a robot's program."""

import math
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

from lingodroids.core import Envelope, Output
from lingodroids.errors import UserError
from lingodroids.host.field import HostShell
from lingodroids.host.run_folder import new_run_name
from lingodroids.host.supervisor import Supervisor
from lingodroids.link.udp import free_addresses
from lingodroids.messages import HOST
from lingodroids.sim.live import LiveOffice
from lingodroids.sim.settings import RunSettings
from lingodroids.sim.simulation import Simulation
from lingodroids.tools.bench.cost import Cost, IsRunning, run
from lingodroids.tools.field.host import open_link
from lingodroids.tools.simulate.live import write_site

ROBOT = "alpha"
PATIENCE_S = 120.0  # enough to compile its kernels on a busy machine


def until_ready(folder: Path, words: Sequence[object]) -> Cost:
    """The wall time ends when the host hears that the robot has no fault. The rest runs on."""
    settings, supervisor = RunSettings(), Supervisor([ROBOT], new_run_name())
    ready_at = math.inf

    def supervise(now: float, inbox: Sequence[Envelope]) -> Output:
        supervisor.step(now, inbox, out := Output())
        return out

    def attend(is_running: IsRunning) -> None:
        nonlocal ready_at
        shell = HostShell(link, supervisor, supervise, lambda *_: None)
        while is_running():
            shell.step()
            live.catch_up(shell.epoch)
            if supervisor.has_gathered:
                ready_at = min(ready_at, time.monotonic())
            supervisor.ended = supervisor.has_gathered or shell.now > PATIENCE_S

    with (
        tempfile.TemporaryDirectory() as private,
        LiveOffice(Simulation(settings).office, Path(private)) as live,
    ):
        site = write_site(Path(private), settings, live, free_addresses(HOST, *settings.names))
        places = f"--site={private}", f"--simulator={live.cables[ROBOT].path}"
        with open_link(site) as link:
            cost = run(folder, [*words, *places], attend)
    if not supervisor.has_gathered:
        raise UserError(f"The robot was not ready after {PATIENCE_S:.0f} s.")
    return cost._replace(wall_s=ready_at - cost.began)
