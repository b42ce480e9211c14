"""Takes two robots through tape-measured distances."""

import contextlib
import math
import secrets
import time
from collections import defaultdict
from collections.abc import Callable, Sequence

from lingodroids.core import Envelope, Message, Output
from lingodroids.errors import UserError
from lingodroids.link.udp import UdpLink
from lingodroids.onboard.calibration import allowing_for
from lingodroids.onboard.earshot import HearingSettings, Reading
from lingodroids.onboard.hearing import MESSAGES, Hearing
from lingodroids.onboard.sound_card import SoundCard
from lingodroids.settings import Positive
from lingodroids.tools.calibrate.prompts import ask

POLL_S = 0.01
JOINING_S = 180.0
ANSWERING_S = 5.0


class Joined(Message, frozen=True):
    max_latency_s: Positive


class Placed(Message, frozen=True):
    distance_m: Positive


class Finished(Message, frozen=True):
    complete: bool


VOCABULARY: tuple[type[Message], ...] = (*MESSAGES, Joined, Placed, Finished)


class TapeWalk:
    def __init__(
        self,
        name: str,
        roster: Sequence[str],
        radio: UdpLink,
        card: SoundCard,
        settings: HearingSettings,
    ) -> None:
        self.settings = settings
        self.readings: dict[float, list[Reading]] = defaultdict(list)
        self._name, self._roster = name, roster
        [self._partner] = set(roster) - {name}
        self._radio, self._card = radio, card
        self._hearing: Hearing | None = None
        self._distance_m = 0.0
        self._finished: Finished | None = None

    def lead(self, distances: Sequence[float], beeps: int) -> None:
        complete = False
        try:
            hearing = self._join()
            for self._distance_m in distances:
                ask(f"Stand the robots {self._distance_m:g} m apart, step back, and press Enter.")
                self._tell(Placed(self._distance_m))
                for _ in range(beeps):
                    out = Output()
                    hearing.call(time.monotonic(), self._partner, secrets.randbits(32), out)
                    self._radio.send(time.monotonic(), out.mail)
                    self._run_until(lambda: not hearing.busy)
            complete = True
        finally:
            with contextlib.suppress(UserError):
                self._tell(Finished(complete))

    def follow(self) -> None:
        self._join()
        self._run_until(lambda: self._finished is not None)
        if self._finished != Finished(complete=True):
            raise UserError(f"{self._partner} stopped early. Start again on both robots.")

    def _join(self) -> Hearing:
        self._tell(Joined(self.settings.max_latency_s), JOINING_S)
        self._run_until(lambda: self._hearing is not None, ANSWERING_S)
        assert self._hearing
        return self._hearing

    def _tell(self, message: Message, limit_s: float = ANSWERING_S) -> None:
        self._radio.send(time.monotonic(), [Envelope(self._partner, message)])
        self._run_until(lambda: self._radio.link.idle, limit_s)

    def _run_until(self, done: Callable[[], bool], limit_s: float = math.inf) -> None:
        give_up_at = time.monotonic() + limit_s
        while not done():
            if complaint := self._radio.complaints.get(self._partner):
                raise UserError(complaint)
            if time.monotonic() > give_up_at:
                raise UserError(f"{self._partner} does not answer. Check its address in the site.")
            time.sleep(POLL_S)
            self._step()

    def _step(self) -> None:
        audio, inbox, out = self._card.read(), self._radio.receive(time.monotonic()), Output()
        for _, message, _ in inbox:
            match message:
                case Joined():
                    self.settings = allowing_for(message.max_latency_s, self.settings)
                    self._hearing = Hearing(self._name, self._roster, self.settings)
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
        self._radio.send(time.monotonic(), out.mail)
