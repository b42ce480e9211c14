"""Finding another robot by ear, coming close to it, and parting from it."""

import itertools
import math
from collections.abc import Callable, Sequence

import numpy as np

from lingodroids.geometry import Floats, Place, Point
from lingodroids.messages import HOST, Encounter
from lingodroids.onboard.explorer import HOME_GROUND_M
from lingodroids.onboard.hearing import Verdict
from lingodroids.onboard.navigator import Navigator, Script
from lingodroids.onboard.partnership import Partnership, Voice, alongside
from lingodroids.onboard.wandering import from_start, remoteness, somewhere, wander
from lingodroids.onboard.whereabouts import Whereabouts

# Times the hearing range
APART = 2.0
WORTH_STOPPING = 1.15  # a range taken on the move is rough
WORTH_COMING = 3.0
CLOSE = 0.85

PARTING_M = 2.0  # each robot drives this far from where it was
MOVING_ON_S = 8.0  # in a crowd, between one meeting and listening for the next
HAUNT_M = 11.0  # of driving from its start
LINGER_S = 6.0
BETWEEN_CALLS_S = 0.3
LOST = 8  # exchanges in a row with no range
LISTENS = 4
NEW_GUESS_M = 0.5
SURE_M, SECOND_LOOKS = 0.2, 6  # in a crowd, the body that it sees may be another robot's


class Company:
    def __init__(
        self, navigator: Navigator, range_m: float, comes_closer: bool, rng: np.random.Generator
    ) -> None:
        self._navigator = navigator
        self._range_m = range_m
        self._comes_closer = comes_closer
        self._rng = rng

    def mingle(self, voice: Voice, met_at: Sequence[Point]) -> Script[None]:
        """Robots that merely pass each other would meet in the busiest corridor every time."""
        navigator = self._navigator
        if voice.is_in_a_crowd:
            legs = self._loiter(self._home_ground)
            yield from alongside(legs, navigator.pause(MOVING_ON_S))
        else:
            unnamed = remoteness(navigator, [navigator.slam.pose.point, *met_at])
            yield from somewhere(navigator, self._rng, unnamed**2)
            legs = self._loiter(lambda: remoteness(navigator) ** 2)
        voice.mailbox.verdicts.clear()
        voice.hearing.answers = voice.others
        yield from alongside(legs, self._hail(voice))

    def meet(self, pair: Partnership, is_crowded: bool) -> Script[Place | None]:
        """The place that both attend to, if, standing still, they hear each other."""
        navigator, speaker = self._navigator, Whereabouts(self._navigator)
        if self._comes_closer:
            yield from self._halt()
            yield from pair.both()
            closing = self._until_close(pair, speaker, SECOND_LOOKS * is_crowded)
            yield from (
                closing if pair.leads else alongside(self._head_for(speaker, is_crowded), closing)
            )
        verdict = yield from self.listen_standing(pair)
        if not (yield from pair.both(verdict.heard)):
            return None
        if pair.leads or not self._comes_closer or verdict.distance_m is None:
            return navigator.slam.here
        speaker.add(np.array(navigator.odometry.point), verdict.distance_m)
        return navigator.slam.map.attach(speaker.mean)

    def part(self, pair: Partnership) -> Script[None]:
        legs = wander(self._navigator, self._rng)
        yield from alongside(legs, self._until_apart(pair, self._navigator.slam.here))

    def listen_standing(self, pair: Partnership) -> Script[Verdict]:
        yield from self._halt()
        while pair.is_beeping:  # with a robot that was in its way
            yield
        yield from pair.both()
        for _ in range(LISTENS):
            verdict = yield from pair.listen()
            if (yield from pair.both(verdict.distance_m is not None)):
                break
        return verdict

    def _halt(self) -> Script[None]:
        while not self._navigator.is_still:
            yield

    def _loiter(self, appeal: Callable[[], Floats]) -> Script[None]:
        while True:
            yield from self._navigator.pause(self._rng.uniform(0, LINGER_S))
            yield from somewhere(self._navigator, self._rng, appeal())
            yield

    def _home_ground(self) -> Floats:
        """A crowd keeps near where it began, so that each robot hears each word."""
        navigator = self._navigator
        metres = from_start(navigator)[navigator.slam.map.live]
        rings = np.minimum(metres, HOME_GROUND_M).astype(int)
        # Each distance is as likely as another, or else a hall would draw everyone into it.
        appeal: Floats = (metres < HAUNT_M) / np.bincount(rings)[rings]
        return appeal

    def _hail(self, voice: Voice) -> Script[None]:
        """Call the others at random, and report any that is near, whichever of the two called."""
        near = WORTH_COMING if self._comes_closer else WORTH_STOPPING
        calls = self._call_at_random(voice)
        while True:
            for verdict in voice.mailbox.verdicts.values():
                if self._within(verdict, near):
                    encounter = Encounter(voice.order, verdict.partner, verdict.exchange)
                    voice.mailbox.out.send(HOST, encounter)
            next(calls)
            voice.mailbox.verdicts.clear()
            yield

    def _call_at_random(self, voice: Voice) -> Script[None]:
        while True:
            began = self._navigator.now
            if not voice.hearing.busy:
                yield from voice.call(voice.others[self._rng.integers(len(voice.others))])
            # The air is shared. A refused call took none of it, and so almost no time.
            share = (self._navigator.now - began) * len(voice.others) / 2
            yield from self._navigator.pause(BETWEEN_CALLS_S + self._rng.uniform(0, share))

    def _until_close(self, pair: Partnership, speaker: Whereabouts, looks: int) -> Script[None]:
        navigator, silences, done = self._navigator, 0, False
        while not done:
            before = navigator.odometry.point
            verdict = yield from pair.listen()
            silences = silences + 1 if verdict.distance_m is None else 0
            if verdict.distance_m is not None and not pair.leads:
                speaker.add(np.mean([before, navigator.odometry.point], axis=0), verdict.distance_m)
            is_close = self._within(verdict, CLOSE)
            if is_close and looks and speaker.doubt_m > SURE_M:
                is_close, looks = False, looks - 1
            done = yield from pair.both(pair.leads or is_close or silences >= LOST)

    def _head_for(self, speaker: Whereabouts, is_crowded: bool) -> Script[None]:
        """Towards the best guess. One that proves wrong is soon replaced, as the ranges grow."""
        navigator = self._navigator

        def has_moved(goal: Point) -> Callable[[int], bool]:
            return lambda _: math.dist(speaker.guess or goal, goal) > NEW_GUESS_M

        for _ in itertools.takewhile(lambda _: not speaker.guess, wander(navigator, self._rng)):
            yield
        while goal := speaker.guess:
            yield from navigator.travel(navigator.slam.map.attach(goal), has_moved(goal))
            if is_crowded and speaker.doubt_m > SURE_M:
                yield from navigator.edge_away()  # for a range from another side
            yield

    def _until_apart(self, pair: Partnership, start: Place) -> Script[None]:
        while self._navigator.distance_to(start) < PARTING_M:
            yield
        yield from pair.both()
        silences = 0
        while silences < 2:  # one could be a missed beep
            verdict = yield from pair.listen()
            apart = yield from pair.both(not self._within(verdict, APART))
            silences = silences + 1 if apart else 0

    def _within(self, verdict: Verdict, ranges: float) -> bool:
        return verdict.distance_m is not None and verdict.distance_m <= ranges * self._range_m
