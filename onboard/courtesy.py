"""Giving way. A robot that cannot get on asks those that stand close by to move, and backs off."""

import math
from collections.abc import Sequence

import numpy as np

from lingodroids.geometry import Place, Point, distances
from lingodroids.onboard.navigator import Navigator, Script
from lingodroids.onboard.partnership import GiveWay, Voice, alongside
from lingodroids.onboard.pioneer import BODY_RADIUS
from lingodroids.onboard.wandering import remoteness

IN_THE_WAY_M = 2.0
JAMMED_M, JAMMED_S = 0.6, 5.0  # it is jammed if, with setbacks, it gets no farther in this time
ASIDE_M = 1.0, 3.0  # how far it moves
ROOMY_M = 0.9  # from anything: there, another robot can pass on either side
MOVING_S = 12.0  # at most
ASIDE_S = 8.0


class Courtesy:
    def __init__(self, navigator: Navigator, is_on: bool, rng: np.random.Generator) -> None:
        self._navigator = navigator
        self._is_on = is_on
        self._rng = rng

    def travel(self, voice: Voice, goal: Place, deadline: float = math.inf) -> Script[bool]:
        """False if it is not there by the deadline."""
        return alongside(self.ask_for_way(voice), self._persevere(goal, deadline))

    def ask_for_way(self, voice: Voice) -> Script[None]:
        """Beside a script that drives. Only standing robots answer, and beeps tell how near."""
        while True:
            setbacks = self._navigator.setbacks
            while not self._is_on or self._navigator.setbacks == setbacks:
                yield
            for robot in voice.others:
                metres = (yield from voice.call(robot)).distance_m
                if metres is not None and metres <= IN_THE_WAY_M:
                    voice.mailbox.out.send(robot, GiveWay())

    def stand_by(self, voice: Voice, post: Place | None = None) -> Script[None]:
        """Stand, move aside when asked, and then go back to any post."""
        navigator, mailbox = self._navigator, voice.mailbox
        while True:
            voice.hearing.answers, mailbox.is_in_the_way = voice.others, False
            while not (self._is_on and mailbox.is_in_the_way):
                yield
            voice.hearing.answers = ()
            yield from navigator.pause(JAMMED_S)  # the only way out may be where the asker stands
            yield from self._move_aside()
            if post:
                yield from navigator.pause(ASIDE_S)
                yield from self._persevere(post, math.inf)

    def park(self, voice: Voice, named: Sequence[Point]) -> Script[None]:
        """Leave the named places to the robots that play next, and then stand by."""
        if self._is_on:
            yield from self._move_aside(named)
        yield from self.stand_by(voice)

    def _persevere(self, goal: Place, deadline: float) -> Script[bool]:
        """Of two robots that back off from each other, chance lets one go first."""
        navigator = self._navigator
        since = navigator.now, navigator.odometry.point, navigator.setbacks

        def gives_up(_: int) -> bool:
            nonlocal since
            time, spot, setbacks = since
            if math.dist(spot, navigator.odometry.point) > JAMMED_M:
                since = navigator.now, navigator.odometry.point, navigator.setbacks
            elif self._is_on and navigator.setbacks > setbacks and navigator.now > time + JAMMED_S:
                return True
            return navigator.now >= deadline

        while not (yield from navigator.travel(goal, gives_up)):
            if navigator.now + MOVING_S + ASIDE_S >= deadline:
                return (yield from navigator.travel(goal, lambda _: navigator.now >= deadline))
            yield from self._move_aside()
            yield from navigator.pause(self._rng.uniform(0, ASIDE_S))
            since = navigator.now, navigator.odometry.point, navigator.setbacks
        return True

    def _move_aside(self, shunned: Sequence[Point] = ()) -> Script[None]:
        """To a roomy spot, and by choice one in plain sight, which cannot lie beyond a robot."""
        navigator, chart = self._navigator, self._navigator.slam.map
        navigator.look()
        local = navigator.map_to_odometry().carry(chart.poses[chart.live, :2])
        here, surroundings = navigator.odometry.point, navigator.surroundings
        gaps = distances(local, here)
        near = np.flatnonzero((ASIDE_M[0] < gaps) & (gaps < ASIDE_M[1]))
        if len(near):
            room = np.minimum(surroundings.clearance_at(local[near]), ROOMY_M)
            room += surroundings.in_plain_sight(here, local[near], BODY_RADIUS) * ROOMY_M / 2
            if shunned:
                room += np.minimum(remoteness(navigator, shunned)[near], IN_THE_WAY_M) * ROOMY_M / 2
            spot = Place(int(chart.live[near[self._rng.normal(room, 0.1).argmax()]]))
            until = navigator.now + MOVING_S
            yield from navigator.travel(spot, lambda _: navigator.now >= until)
