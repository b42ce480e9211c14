"""Whether another robot is within earshot, by an exchange of beeps.

    caller                        answerer
    RangeCall        --->
                     <---         beeps, RangeBeeped
    waits a slot
    beeps, RangeBeeped --->
    waits a slot                  waits a slot
    RangeReport      <--->        RangeReport

The radio only takes turns and carries what each microphone heard, so late mail delays a verdict
but cannot bend it. A robot that gives up, or is busy, says so with a RangeQuit. If either report
says that other beeps got in the way, the caller waits for a random time and calls again.
"""

import math
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from lingodroids.core import Envelope, Message, Output
from lingodroids.dtmf.arrival import Miss, first_arrival
from lingodroids.dtmf.beeps import BEEP_S, MAX_ROBOTS, beep
from lingodroids.dtmf.ranging import Observation
from lingodroids.dtmf.tones import RATE
from lingodroids.errors import UserError
from lingodroids.geometry import Floats
from lingodroids.onboard.earshot import HearingSettings, Verdict, distance, read
from lingodroids.seeds import stream

__all__ = ["MESSAGES", "Audio", "Hearing", "HearingSettings", "Verdict", "joined"]

TURN_SLOTS = 2.5  # how long an exchange fills the air
MAX_TURNS_WAITED = 2  # after a collision


class Audio(NamedTuple):
    time: float  # when the first sample was captured
    index: int  # type: ignore[assignment]  # of the first sample; lost samples leave a jump
    samples: Floats


def joined(blocks: Sequence[Audio]) -> Audio | None:
    """The blocks as one, unless samples were lost between them."""
    first, last = blocks[0], blocks[-1]
    samples = np.concatenate([block.samples for block in blocks])
    unbroken = last.index + len(last.samples) - first.index == len(samples)
    return first._replace(samples=samples) if unbroken else None


class RangeCall(Message, frozen=True):
    exchange: int
    attempt: int = 0


class RangeBeeped(Message, frozen=True):
    exchange: int


class RangeReport(Message, frozen=True):
    exchange: int
    observation: Observation | None
    collided: bool = False


class RangeQuit(Message, frozen=True):
    exchange: int


MESSAGES: tuple[type[Message], ...] = (RangeCall, RangeBeeped, RangeReport, RangeQuit)


@dataclass
class _Exchange:
    id: int
    attempt: int
    partner: str
    calling: bool
    give_up_at: float
    call_at: float = math.inf
    beep_at: float = math.inf
    split_at: float = math.inf  # the answerer's beep lies before this, and the caller's after
    end_at: float = math.inf
    recording: list[Audio] = field(default_factory=list)
    mine: RangeReport | None = None
    theirs: RangeReport | None = None


class Hearing:
    def __init__(self, name: str, roster: Sequence[str], settings: HearingSettings) -> None:
        if len(roster) > MAX_ROBOTS:
            raise UserError(f"Beeps can name {MAX_ROBOTS} robots, not {len(roster)}. Use fewer.")
        self.answers: Container[str] = roster  # the callers that it does not refuse
        self.range_m = settings.range_m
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
        give_up_at = now + self._settings.timeout_s
        self._exchange = _Exchange(exchange, 0, partner, True, give_up_at, call_at=now)
        self._take_turn(now, self._exchange, out)

    def step(
        self, now: float, audio: Audio | None, inbox: Sequence[Envelope], out: Output
    ) -> tuple[Floats | None, list[Verdict]]:
        """The samples to play now, and the verdicts of the exchanges that have ended."""
        if self._exchange and audio:
            self._record(now, self._exchange, audio, out)
        for sender, message, _ in inbox:
            if isinstance(message, RangeCall) and sender in self._numbers:
                self._answer(now, sender, message, out)
            elif isinstance(message, RangeBeeped | RangeReport | RangeQuit):
                self._follow(now, sender, message)
        if self._exchange and now >= self._exchange.give_up_at:
            self._give_up(self._exchange, out)
        sound = self._take_turn(now, self._exchange, out) if self._exchange else None
        verdicts, self._verdicts = self._verdicts, []
        return sound, verdicts

    def _answer(self, now: float, caller: str, call: RangeCall, out: Output) -> None:
        current, give_up_at = self._exchange, now + self._settings.timeout_s
        asked = _Exchange(call.exchange, call.attempt, caller, False, give_up_at, beep_at=now)
        if call.attempt:  # or else this robot has given up, and said so
            if self._shared(caller, call.exchange):
                self._exchange = asked
            return
        # When two robots call each other at once, the earlier in the roster has its way.
        outranked = self._numbers[caller] < self._numbers[self._name]
        if current and current.calling and current.partner == caller and outranked:
            self._give_up(current, out)
        if self.busy or caller not in self.answers:
            self._give_up(asked, out)
        else:
            self._exchange = asked

    def _shared(self, robot: str, number: int) -> _Exchange | None:
        exchange = self._exchange
        return exchange if exchange and (exchange.partner, exchange.id) == (robot, number) else None

    def _follow(
        self, now: float, sender: str, message: RangeBeeped | RangeReport | RangeQuit
    ) -> None:
        if not (exchange := self._shared(sender, message.exchange)):
            return
        if isinstance(message, RangeQuit):
            self._conclude(exchange)
        elif isinstance(message, RangeReport):
            exchange.theirs = message
            self._compare(now, exchange)
        elif exchange.calling:
            exchange.beep_at = now + self._slot_s
        else:
            exchange.end_at = now + self._slot_s

    def _take_turn(self, now: float, exchange: _Exchange, out: Output) -> Floats | None:
        sound = None
        if now >= exchange.call_at:
            out.send(exchange.partner, RangeCall(exchange.id, exchange.attempt))
            exchange.call_at, exchange.recording = math.inf, []
        if now >= exchange.beep_at:
            sound = self._beep(self._name, exchange)
            out.send(exchange.partner, RangeBeeped(exchange.id))
            exchange.beep_at = math.inf
            if exchange.calling:
                exchange.split_at, exchange.end_at = now, now + self._slot_s
            else:
                exchange.split_at = now + self._slot_s
        out.wake(min(exchange.call_at, exchange.beep_at, exchange.give_up_at))
        return sound

    def _record(self, now: float, exchange: _Exchange, audio: Audio, out: Output) -> None:
        if exchange.mine:
            return
        exchange.recording.append(audio)
        if audio.time + len(audio.samples) / RATE >= exchange.end_at:
            exchange.mine = self._observe(exchange)
            out.send(exchange.partner, exchange.mine)
            self._compare(now, exchange)

    def _observe(self, exchange: _Exchange) -> RangeReport:
        if not (audio := joined(exchange.recording)):
            return RangeReport(exchange.id, None)  # lost samples would read as a shorter flight
        samples = audio.samples
        # Apart, because a robot's own beep would drown its partner's.
        split = round(np.clip((exchange.split_at - audio.time) * RATE, 0, len(samples)))
        order = -1 if exchange.calling else 1
        answerer, caller = (self._name, exchange.partner)[::order]
        first = first_arrival(samples[:split], self._beep(answerer, exchange))
        if isinstance(first, Miss):
            return RangeReport(exchange.id, None, first is Miss.COLLIDED)
        second = first_arrival(samples[split:], self._beep(caller, exchange))
        if isinstance(second, Miss):
            return RangeReport(exchange.id, None, second is Miss.COLLIDED)
        second = second._replace(time=second.time + split / RATE)
        return RangeReport(exchange.id, Observation(*(first, second)[::order]))

    def _beep(self, robot: str, exchange: _Exchange) -> Floats:
        return beep(self._numbers[robot], exchange.id, exchange.attempt)

    def _compare(self, now: float, exchange: _Exchange) -> None:
        """With both reports in, both robots come to the same choice: conclude, or try again."""
        if not exchange.mine or not exchange.theirs:
            return
        attempt = exchange.attempt + 1
        if attempt < self._settings.attempts and (
            exchange.mine.collided or exchange.theirs.collided
        ):
            turns = stream(exchange.id, f"retry {attempt}").integers(MAX_TURNS_WAITED + 1)
            call_at = now + float(turns) * TURN_SLOTS * self._slot_s
            give_up_at = call_at + self._settings.timeout_s
            retry = _Exchange(exchange.id, attempt, exchange.partner, exchange.calling, give_up_at)
            retry.call_at = call_at if exchange.calling else math.inf
            self._exchange = retry
        else:
            self._conclude(exchange)

    def _give_up(self, exchange: _Exchange, out: Output) -> None:
        out.send(exchange.partner, RangeQuit(exchange.id))
        self._conclude(exchange)

    def _conclude(self, exchange: _Exchange) -> None:
        reading = read(*(r.observation if r else None for r in (exchange.mine, exchange.theirs)))
        metres = distance(reading, self._settings)
        heard = metres is not None and metres <= self._settings.range_m
        self._verdicts.append(Verdict(exchange.id, exchange.partner, metres, heard, reading))
        if exchange is self._exchange:
            self._exchange = None
