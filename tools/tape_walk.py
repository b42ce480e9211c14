"""Takes two robots through tape-measured distances, over a link of their own."""

import contextlib
import hashlib
import math
import secrets
import socket
import time
from collections import defaultdict
from collections.abc import Callable, Sequence

from lingodroids.core import Envelope, Message, Output
from lingodroids.errors import UserError
from lingodroids.link import Link
from lingodroids.onboard.calibration import allowing_for
from lingodroids.onboard.earshot import HearingSettings, Reading
from lingodroids.onboard.hearing import MESSAGES, Hearing
from lingodroids.onboard.sound_card import SoundCard
from lingodroids.settings import Positive

LEADER, FOLLOWER = ROSTER = ("leader", "follower")
POLL_S = 0.01
JOINING_S = 180.0
ANSWERING_S = 5.0
MAX_DATAGRAM = 1 << 16


class Joined(Message, frozen=True):
    max_latency_s: Positive


class Placed(Message, frozen=True):
    distance_m: Positive


class Finished(Message, frozen=True):
    complete: bool


class TapeWalk:
    def __init__(
        self, name: str, code: str, radio: socket.socket, card: SoundCard, settings: HearingSettings
    ) -> None:
        """The socket is connected to the other robot's, and does not block."""
        self.settings = settings
        self.readings: dict[float, list[Reading]] = defaultdict(list)
        self._name, self._partner = name, FOLLOWER if name == LEADER else LEADER
        self._radio, self._card = radio, card
        key = hashlib.sha256(code.encode()).digest()
        self._link = Link(name, [self._partner], key, (*MESSAGES, Joined, Placed, Finished))
        self._hearing: Hearing | None = None
        self._distance_m = 0.0
        self._finished: Finished | None = None

    def lead(self, distances: Sequence[float], beeps: int, ask: Callable[[float], None]) -> None:
        complete = False
        try:
            hearing = self._join()
            for self._distance_m in distances:
                ask(self._distance_m)
                self._tell(Placed(self._distance_m))
                for _ in range(beeps):
                    out = Output()
                    hearing.call(time.monotonic(), self._partner, secrets.randbits(32), out)
                    self._send(out.mail)
                    self._run_until(lambda: not hearing.busy)
            complete = True
        finally:
            with contextlib.suppress(UserError):
                self._tell(Finished(complete))

    def follow(self) -> None:
        self._join()
        self._run_until(lambda: self._finished is not None)
        if self._finished != Finished(complete=True):
            raise UserError("The other robot stopped early. Start again on both.")

    def _join(self) -> Hearing:
        self._send([Envelope(self._partner, Joined(self.settings.max_latency_s))])
        self._run_until(lambda: self._hearing is not None and self._link.idle, JOINING_S)
        assert self._hearing
        return self._hearing

    def _tell(self, message: Message) -> None:
        self._send([Envelope(self._partner, message)])
        self._run_until(lambda: self._link.idle, ANSWERING_S)

    def _run_until(self, done: Callable[[], bool], limit_s: float = math.inf) -> None:
        give_up_at = time.monotonic() + limit_s
        while not done():
            if time.monotonic() > give_up_at:
                raise UserError("The other robot does not answer. Check its address and the code.")
            time.sleep(POLL_S)
            self._step()

    def _step(self) -> None:
        audio, inbox, out = self._card.read(), self._receive(), Output()
        for _, message, _ in inbox:
            match message:
                case Joined():
                    self.settings = allowing_for(message.max_latency_s, self.settings)
                    self._hearing = Hearing(self._name, ROSTER, self.settings)
                case Placed():
                    self._distance_m = message.distance_m
                case Finished():
                    self._finished = message
        if self._hearing:
            sound, verdicts = self._hearing.step(time.monotonic(), audio, inbox, out)
            if sound is not None:
                self._card.play(sound)
            for verdict in verdicts:
                self.readings[self._distance_m].append(verdict.reading)
        self._send(out.mail)

    def _receive(self) -> list[Envelope]:
        inbox = []
        with contextlib.suppress(OSError):  # nothing is waiting, or the partner is not up yet
            while True:
                inbox += self._link.receive(time.monotonic(), self._radio.recv(MAX_DATAGRAM))
        return inbox

    def _send(self, mail: Sequence[Envelope]) -> None:
        for envelope in mail:
            self._link.send(envelope)
        for _, datagram in self._link.transmit(time.monotonic()):
            with contextlib.suppress(OSError):  # the link sends it again
                self._radio.send(datagram)
