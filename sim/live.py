"""The simulated office on the wall clock, for the field programs to plug into."""

import contextlib
import socket
import time
from collections import deque
from pathlib import Path
from typing import Self

from lingodroids.errors import UserError
from lingodroids.geometry import Floats
from lingodroids.onboard.hearing import Audio, joined
from lingodroids.onboard.steps import Frame
from lingodroids.pipe import Pipe
from lingodroids.sim.lockstep import TICKS_PER_SECOND
from lingodroids.sim.office import Office
from lingodroids.sim.pty_port import PtyPort


class Cables:
    """One robot's: a pty for the base and for the laser, and a socket for pictures and sound."""

    def __init__(self, path: Path) -> None:
        self.base, self.laser, self.path = PtyPort(), PtyPort(), path
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._listener.bind(str(path))
        self._listener.listen()
        self._listener.setblocking(False)
        self._pipe: Pipe | None = None

    def sounds(self) -> list[tuple[float, Floats]]:
        """What the robot has played, and when."""
        with contextlib.suppress(BlockingIOError):
            old, self._pipe = self._pipe, Pipe(self._listener.accept()[0])
            if old:
                old.close()
        return self._pipe.receive() if self._pipe else []

    def deliver(self, frame: Frame | None, audio: Audio) -> None:
        if self._pipe:
            self._pipe.send((frame, audio))

    def close(self) -> None:
        for each in (self.base, self.laser, self._listener, self._pipe):
            if each:
                each.close()


class LiveOffice:
    def __init__(self, office: Office, private_folder: Path, start_s: float = 0.0) -> None:
        self.cables = {name: Cables(private_folder / f"{name}.socket") for name in office.pioneers}
        self._office = office
        self._ticks = round(start_s * TICKS_PER_SECOND)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        for cables in self.cables.values():
            cables.close()

    @property
    def now(self) -> float:
        return self._ticks / TICKS_PER_SECOND

    def catch_up(self, epoch: float) -> None:
        """Its clock read 0 at the epoch, by `time.monotonic`."""
        office = self._office
        for name, cables in self.cables.items():
            pioneer = office.pioneers[name]
            pioneer.base.receive(self.now, cables.base.read())
            pioneer.laser.receive(self.now, cables.laser.read())
            for played_at, samples in cables.sounds():
                office.air.play(name, played_at - epoch, samples)
        while self._ticks + 1 <= (time.monotonic() - epoch) * TICKS_PER_SECOND:
            self._ticks += 1
            for name, audio in office.advance(self.now, 1 / TICKS_PER_SECOND).items():
                cables, pioneer = self.cables[name], office.pioneers[name]
                base, laser, frame = pioneer.sense(
                    self.now, office.seen_by(name), office.world.strip
                )
                cables.base.write(base)
                cables.laser.write(laser)
                cables.deliver(
                    frame and frame._replace(time=frame.time + epoch),
                    audio._replace(time=audio.time + epoch),
                )


class SimulatedDevices:
    """The robot's end of the socket: a camera and a sound card."""

    def __init__(self, path: Path) -> None:
        end = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        end.connect(str(path))
        self._pipe = Pipe(end)

    def __enter__(self) -> tuple[_Camera, _SoundCard]:
        camera = _Camera()
        return camera, _SoundCard(self._pipe, camera)

    def __exit__(self, *exception: object) -> None:
        self._pipe.close()


class _Camera:
    problem = ""

    def __init__(self) -> None:
        self.newest: deque[Frame] = deque(maxlen=1)

    def read(self) -> Frame | None:
        return self.newest.pop() if self.newest else None


class _SoundCard:
    problem = ""

    def __init__(self, pipe: Pipe, camera: _Camera) -> None:
        self._pipe, self._camera = pipe, camera

    def play(self, samples: Floats) -> None:
        self._pipe.send((time.monotonic(), samples))

    def read(self) -> Audio | None:
        arrived = self._pipe.receive()
        if not self._pipe.is_open:
            raise UserError("The simulator has ended.")
        self._camera.newest.extend(frame for frame, _ in arrived if frame)
        blocks = [audio for _, audio in arrived]
        return joined(blocks) or blocks[-1] if blocks else None
