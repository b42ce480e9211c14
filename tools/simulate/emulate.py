"""`lingodroids emulate`."""

import math
import signal
import sys
from contextlib import ExitStack, closing, suppress
from typing import Literal

from lingodroids.errors import UserError
from lingodroids.sim.emulation import Emulation
from lingodroids.sim.pty_port import PtyPort
from lingodroids.sim.tcp_port import TcpPort
from lingodroids.sim.world import World, read_floor_plan

ARIA_ADDRESS = "127.0.0.1:8101"


def emulate(
    *,
    tcp: str | None = None,
    pty: bool = False,
    world: str = "office",
    subtype: Literal["p3dx-sh", "p3dx"] = "p3dx-sh",
    laser: Literal["none", "lms200", "urg"] = "none",
) -> None:
    """Offer an emulated Pioneer to any ARIA program, until Ctrl-C.

    Parameters
    ----------
    tcp
        HOST:PORT to listen on. The default is 127.0.0.1:8101, where ARIA looks first.
    pty
        Offer a pseudo-terminal instead, which a program opens as a serial port.
    world
        A .toml or ARIA .map file, or the built-in office.
    subtype
        The controller to emulate.
    laser
        Offer this laser too, on a pseudo-terminal of its own.
    """
    if tcp and pty:
        raise UserError("The robot has one port. Give --tcp or --pty, but not both.")
    emulation = Emulation(World(read_floor_plan(world)), subtype, laser)
    body = emulation.pioneer.body
    start = body.pose
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with ExitStack() as ports, suppress(KeyboardInterrupt):
        base = PtyPort() if pty else TcpPort(tcp or ARIA_ADDRESS)
        ports.callback(base.close)
        print(f"base: {base.path}", flush=True)
        laser_port = None if laser == "none" else ports.enter_context(closing(PtyPort()))
        if laser_port:
            print(f"laser: {laser_port.path}", flush=True)
        print("Ctrl-C ends it.", file=sys.stderr)
        while True:
            emulation.step(base, laser_port)
    x, y, heading = start.to(body.pose)
    print(f"true pose, from the start: {x:.3f} m, {y:.3f} m, {math.degrees(heading):.1f}°")
