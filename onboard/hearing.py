"""Whether another robot is within earshot, by an exchange of beeps.

    caller                        answerer
    RangeCall        --->
                     <---         beeps, RangeBeeped
    waits a slot
    beeps, RangeBeeped --->
    waits a slot                  waits a slot
    RangeReport      <--->        RangeReport

The radio only takes turns and carries what each microphone heard, so late mail delays a verdict
but cannot bend it. A robot that gives up, or is busy, says so with an empty report.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lingodroids.core import Envelope, Message, Output
from lingodroids.dtmf.arrival import Arrival, first_arrival
from lingodroids.dtmf.ranging import Observation, direct_distance
from lingodroids.dtmf.tones import BEEP_S, MAX_ROBOTS, RATE, beep_digits, encode
from lingodroids.errors import UserError
from lingodroids.geometry import Floats
from lingodroids.settings import Positive, Settings


class Audio(NamedTuple):
    time: float  # when the first sample was captured
    index: int  # type: ignore[assignment]  # of the first sample, in one unbroken count
    samples: Floats


class HearingSettings(Settings, frozen=True):
    range_m: Positive = 1.5
    spacing_m: Positive = 0.1  # from the robot's speaker to its own microphone
    max_latency_s: Positive = 0.15  # from playing a sample to hearing it
    timeout_s: Positive = 2.0


class Verdict(Message, frozen=True):
    exchange: int
    partner: str
    distance_m: float | None  # None when there is no confident range
    heard: bool


class RangeCall(Message, frozen=True):
    exchange: int


class RangeBeeped(Message, frozen=True):
    exchange: int


class RangeReport(Message, frozen=True):
    exchange: int
    observation: Observation | None


MESSAGES: tuple[type[Message], ...] = (RangeCall, RangeBeeped, RangeReport)


@dataclass
class _Exchange:
    id: int
    partner: str
    calling: bool
    give_up_at: float
    beep_at: float = math.inf
    split_at: float = math.inf  # the answerer's beep lies before this, and the caller's after
    end_at: float = math.inf
    recording: list[Audio] = field(default_factory=list)
    mine: Observation | None = None
    theirs: Observation | None = None


class Hearing:
    def __init__(self, name: str, roster: Sequence[str], settings: HearingSettings) -> None:
        if len(roster) > MAX_ROBOTS:
            raise UserError(f"Beeps can name {MAX_ROBOTS} robots, not {len(roster)}. Use fewer.")
        self._name = name
        self._numbers = {robot: number for number, robot in enumerate(roster)}
        self._settings = settings
        self._slot_s = BEEP_S + settings.max_latency_s
        self._exchange: _Exchange | None = None
        self._verdicts: list[Verdict] = []

    @property
    def busy(self) -> bool:
        return self._exchange is not None

    def call(self, now: float, partner: str, exchange: int, out: Output) -> None:
        """Start an exchange. Only when not busy, and with an id that no robot has used."""
        self._exchange = _Exchange(exchange, partner, True, now + self._settings.timeout_s)
        out.send(partner, RangeCall(exchange))
        out.wake(self._exchange.give_up_at)

    def step(
        self, now: float, audio: Audio | None, inbox: Sequence[Envelope], out: Output
    ) -> tuple[Floats | None, list[Verdict]]:
        """The samples to play now, and the verdicts of the exchanges that have ended."""
        if self._exchange and audio:
            self._record(self._exchange, audio, out)
        for sender, message, _ in inbox:
            if isinstance(message, RangeCall) and sender in self._numbers:
                self._answer(now, sender, message.exchange, out)
            elif isinstance(message, RangeBeeped | RangeReport):
                self._follow(now, sender, message)
        if self._exchange and now >= self._exchange.give_up_at:
            self._give_up(self._exchange, out)
        beep = self._take_turn(now, self._exchange, out) if self._exchange else None
        verdicts, self._verdicts = self._verdicts, []
        return beep, verdicts

    def _answer(self, now: float, caller: str, exchange: int, out: Output) -> None:
        current = self._exchange
        # When two robots call each other at once, the earlier in the roster has its way.
        outranked = self._numbers[caller] < self._numbers[self._name]
        if current and current.calling and current.partner == caller and outranked:
            self._give_up(current, out)
        asked = _Exchange(exchange, caller, False, now + self._settings.timeout_s, beep_at=now)
        if self.busy:
            self._give_up(asked, out)
        else:
            self._exchange = asked

    def _follow(self, now: float, sender: str, message: RangeBeeped | RangeReport) -> None:
        exchange = self._exchange
        if not exchange or (sender, message.exchange) != (exchange.partner, exchange.id):
            return
        if isinstance(message, RangeReport):
            exchange.theirs = message.observation
            if exchange.mine or not exchange.theirs:
                self._conclude(exchange)
        elif exchange.calling:
            exchange.beep_at = now + self._slot_s
        else:
            exchange.end_at = now + self._slot_s

    def _take_turn(self, now: float, exchange: _Exchange, out: Output) -> Floats | None:
        beep = None
        if now >= exchange.beep_at:
            beep = self._beep(self._name, exchange)
            out.send(exchange.partner, RangeBeeped(exchange.id))
            exchange.beep_at = math.inf
            if exchange.calling:
                exchange.split_at, exchange.end_at = now, now + self._slot_s
            else:
                exchange.split_at = now + self._slot_s
        out.wake(min(exchange.beep_at, exchange.give_up_at))
        return beep

    def _record(self, exchange: _Exchange, audio: Audio, out: Output) -> None:
        if exchange.mine:
            return
        exchange.recording.append(audio)
        if audio.time + len(audio.samples) / RATE < exchange.end_at:
            return
        exchange.mine = self._observe(exchange)
        out.send(exchange.partner, RangeReport(exchange.id, exchange.mine))
        if exchange.theirs or not exchange.mine:
            self._conclude(exchange)

    def _observe(self, exchange: _Exchange) -> Observation | None:
        start, last = exchange.recording[0], exchange.recording[-1]
        samples = np.concatenate([audio.samples for audio in exchange.recording])
        if last.index + len(last.samples) - start.index != len(samples):
            return None  # lost samples would read as a shorter flight
        # Apart, because a robot's own beep would drown its partner's.
        split = round(np.clip((exchange.split_at - start.time) * RATE, 0, len(samples)))
        answerer, caller = self._name, exchange.partner
        if exchange.calling:
            answerer, caller = caller, answerer
        first = first_arrival(samples[:split], self._beep(answerer, exchange))
        second = first and first_arrival(samples[split:], self._beep(caller, exchange))
        if not first or not second:
            return None
        second = Arrival(second.time + split / RATE, second.level)
        return Observation(second, first) if exchange.calling else Observation(first, second)

    def _beep(self, robot: str, exchange: _Exchange) -> Floats:
        return encode(beep_digits(self._numbers[robot], exchange.id))

    def _give_up(self, exchange: _Exchange, out: Output) -> None:
        out.send(exchange.partner, RangeReport(exchange.id, None))
        self._conclude(exchange)

    def _conclude(self, exchange: _Exchange) -> None:
        distance = None
        if exchange.mine and exchange.theirs:
            distance = direct_distance(exchange.mine, exchange.theirs, self._settings.spacing_m)
        heard = distance is not None and distance <= self._settings.range_m
        self._verdicts.append(Verdict(exchange.id, exchange.partner, distance, heard))
        if exchange is self._exchange:
            self._exchange = None
