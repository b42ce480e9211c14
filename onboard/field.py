"""The robot's field shell: the mind on the wall clock, with real devices and UDP."""

import itertools
import shutil
import threading
import time
from collections.abc import Callable
from typing import NamedTuple, Protocol

from lingodroids.core import Envelope, Lane
from lingodroids.geometry import Floats
from lingodroids.link.udp import UdpLink
from lingodroids.messages import HOST, Heartbeat, Status
from lingodroids.notices import Notices
from lingodroids.onboard.hearing import Audio
from lingodroids.onboard.memory import Memory
from lingodroids.onboard.mind import Mind
from lingodroids.onboard.reflex import PERIOD_S
from lingodroids.onboard.reflex_process import ReflexProcess
from lingodroids.onboard.steps import Frame
from lingodroids.onboard.storage import RobotFolder

POLL_S = 0.02
POLLS_PER_STATUS = 20
RESERVE_BYTES = 200_000_000  # left, so that it can still save, and say what is wrong
STARTING_S = 5.0  # in which a silent device is no news


class Eye(Protocol):
    @property
    def problem(self) -> str: ...

    def read(self) -> Frame | None: ...


class Sound(Protocol):
    problem: str

    def read(self) -> Audio | None: ...

    def play(self, samples: Floats) -> None: ...


class Run(NamedTuple):
    name: str
    epoch: float  # when its clock read 0, by `time.monotonic` here
    origin: tuple[str, int] | None

    def now(self) -> float:
        return time.monotonic() - self.epoch


def await_run(link: UdpLink, stop: threading.Event) -> Run | None:
    """Wait for a host. The motors stay off, and the devices free."""
    notices = Notices()
    for poll in itertools.count():
        if stop.wait(POLL_S):
            break
        now = time.monotonic()
        for sender, beat, _ in link.receive(now):
            if sender == HOST and isinstance(beat, Heartbeat) and not beat.ended:
                return Run(beat.run, now - beat.time, beat.origin)
        link.send(now, [] if poll % POLLS_PER_STATUS else [Envelope(HOST, Status(""), Lane.BEAT)])
        notices.show(link.complaints.values())
    return None


def take_part(
    mind: Mind,
    epoch: float,
    link: UdpLink,
    reflex: ReflexProcess,
    eye: Eye,
    sound: Sound,
    folder: RobotFolder,
    memory: Memory,
    is_stopped: Callable[[], bool],
) -> None:
    """Step the mind until its run ends."""
    notices, started = Notices(), time.monotonic()
    while not (is_stopped() or mind.tether.is_released):
        (senses, records), frame, audio = reflex.read(), eye.read(), sound.read()
        if not senses.fault and shutil.disk_usage(folder.path).free < RESERVE_BYTES:
            senses = senses._replace(fault="disk full")
        wall = time.monotonic()
        out = mind.step(
            wall - epoch,
            senses,
            frame and frame._replace(time=frame.time - epoch),
            audio and audio._replace(time=audio.time - epoch),
            link.receive(wall),
        )
        reflex.drive(out.drive)
        if out.sound is not None:
            sound.play(out.sound)
        folder.write(wall - epoch, [*records, *out.records])
        memory.keep(mind)
        link.send(wall, out.mail)
        if wall > started + STARTING_S:
            notices.show([eye.problem, sound.problem, *link.complaints.values()])
        time.sleep(max(wall + PERIOD_S - time.monotonic(), 0))
