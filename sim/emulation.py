"""One simulated Pioneer on the wall clock, for any client that opens its ports."""

import select
import time

from lingodroids.seeds import stream
from lingodroids.sim.arcos_emulator import ArcosEmulator
from lingodroids.sim.camera import Light
from lingodroids.sim.lms200_emulator import LmsEmulator
from lingodroids.sim.pioneer import Pioneer
from lingodroids.sim.pty_port import PtyPort
from lingodroids.sim.settings import SimulationSettings
from lingodroids.sim.tcp_port import TcpPort
from lingodroids.sim.urg_emulator import UrgEmulator
from lingodroids.sim.world import World

STEP_S = 0.02
LONGEST_STEP_S = 0.1  # so that a pause cannot carry the robot through a wall
SEED = 1


class Emulation:
    def __init__(self, world: World, subtype: str, laser: str) -> None:
        (start,) = world.start_poses(1, stream(SEED, "start"))
        world.open_doors()
        light = Light(0.0, stream(SEED, "light"))
        self.pioneer = Pioneer("emulator", start, SimulationSettings(), light, SEED)
        self.pioneer.base = ArcosEmulator(subtype)
        self.pioneer.laser = UrgEmulator() if laser == "urg" else LmsEmulator()
        self._world = world
        self._began = time.monotonic()
        self._now = 0.0

    def step(self, base: PtyPort | TcpPort, laser: PtyPort | None) -> None:
        """Wait briefly for bytes, and catch up with the clock."""
        pioneer, world = self.pioneer, self._world
        select.select([base, laser] if laser else [base], [], [], STEP_S)
        before, now = self._now, time.monotonic() - self._began
        self._now = now
        pioneer.base.receive(now, base.read(), base.baud)
        if isinstance(base, TcpPort) and not base.connected:
            pioneer.base.hang_up()
        if laser:
            pioneer.laser.receive(now, laser.read(), laser.baud)
        pioneer.move(now, min(now - before, LONGEST_STEP_S), world.faces, [])
        from_base, from_laser, _ = pioneer.sense(now, world.faces, world.strip)
        base.write(from_base)
        if laser:
            laser.write(from_laser)
