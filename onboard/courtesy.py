"""Giving way: a robot that cannot get on asks those that stand close by to move."""

import numpy as np

from lingodroids.geometry import Place, distances
from lingodroids.onboard.explorer import PATIENCE, somewhere
from lingodroids.onboard.navigator import Navigator, Script
from lingodroids.onboard.partnership import GiveWay, Voice
from lingodroids.onboard.pioneer import BODY_RADIUS

IN_THE_WAY_M = 2.0
ASIDE_M = 1.2, 3.0  # how far it moves
ROOMY_M = 1.0  # from anything: there, another robot can pass on either side
ASIDE_S = 6.0


class Courtesy:
    def __init__(self, navigator: Navigator, is_on: bool, rng: np.random.Generator) -> None:
        self._navigator = navigator
        self._is_on = is_on
        self._rng = rng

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
        voice.hearing.answers = voice.others
        while True:
            mailbox.is_in_the_way = False
            while not (self._is_on and mailbox.is_in_the_way):
                yield
            yield from self._move_aside()
            if post:
                yield from navigator.pause(ASIDE_S)
                yield from navigator.travel(post, lambda _: False)

    def _move_aside(self) -> Script[None]:
        """To a roomy spot in plain sight, which cannot lie beyond the robot that asked."""
        navigator, chart = self._navigator, self._navigator.slam.map
        navigator.look()
        points = chart.poses[chart.live, :2]
        local, here = navigator.map_to_odometry().carry(points), navigator.odometry.point
        gaps, surroundings = distances(local, here), navigator.surroundings
        near = np.flatnonzero((ASIDE_M[0] < gaps) & (gaps < ASIDE_M[1]))
        near = near[surroundings.in_plain_sight(here, local[near], BODY_RADIUS)]
        if not len(near):
            return (yield from somewhere(navigator, self._rng, gaps * (gaps < ASIDE_M[1])))
        room = np.minimum(surroundings.clearance_at(local[near]), ROOMY_M)
        spot = Place(int(chart.live[near[self._rng.normal(room, 0.1).argmax()]]))
        yield from navigator.travel(spot, lambda setbacks: setbacks > PATIENCE)
