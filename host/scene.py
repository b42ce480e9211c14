"""What a report's pictures share: one view of the maps, and one colour for each word."""

import colorsys
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lingodroids.games.lexicon import Lexicon
from lingodroids.geometry import Floats, Pose
from lingodroids.host.agenda import Stage
from lingodroids.host.results import Results
from lingodroids.messages import WordKind

GOLDEN_TURN = (3 - math.sqrt(5)) / 2  # steps of this much hue never bunch up
FIRST_HUE = 0.58
LIGHTNESSES = (0.46, 0.54, 0.38)  # these tell apart the hues that come close


class Picture(NamedTuple):
    """A floor plan in grey pixels. Its lower left corner is the origin."""

    pixels: NDArray[np.uint8]
    width_m: float
    height_m: float


class Backdrop(NamedTuple):
    """A floor plan, from the simulator or from the user. It is for display alone."""

    faces: Floats  # a row for each segment: x0, y0, x1, y1
    frames: dict[str, Pose]  # carries each robot's map onto the plan
    picture: Picture | None = None


class Chart(NamedTuple):
    """One robot's map and toponyms, in the scene's frame."""

    experiences: Floats
    links: Floats  # the two ends of each
    toponyms: Lexicon


class Scene:
    def __init__(self, results: Results, backdrop: Backdrop | None) -> None:
        self.results = results
        self.faces = (backdrop.faces if backdrop else np.empty(0)).reshape(-1, 2, 2)
        self.picture = backdrop.picture if backdrop else None
        self.colours = _colours(results)
        self._frames = backdrop.frames if backdrop else {}
        first_map = results.snapshot(results.robots[0], Stage.EXPLORATION).experiences
        self._view = self._frames.get(results.robots[0]) or _upright(np.array(first_map))

    def chart(self, robot: str, stage: Stage) -> Chart:
        frame = self._frames.get(robot) or self._view.then(self.results.frame(robot, stage))
        snapshot = self.results.snapshot(robot, stage)
        experiences = frame.carry(np.array(snapshot.experiences).reshape(-1, 2))
        links = experiences[np.array(snapshot.links, int).reshape(-1, 2)]
        toponyms = self.results.lexicon(robot, stage, WordKind.TOPONYM, frame)
        return Chart(experiences, links, toponyms)


def _upright(points: Floats) -> Pose:
    """The turn that fits a map in the smallest box, which squares its walls with the page."""
    if not len(points):
        return Pose()
    turns = [Pose(heading=math.radians(degrees)) for degrees in range(90)]
    return min(turns, key=lambda turn: float(np.ptp(turn.carry(points), axis=0).prod()))


def _colours(results: Results) -> dict[str, str]:
    """Words take their colours in the order in which they were first heard."""
    words = [game.response.word for game in results.games]
    words += [game.speaker.word for game in results.go_tos]
    for robot in results.robots:
        for stage in Stage:
            for uses in results.snapshot(robot, stage).uses.values():
                words += [use.word for use in uses]
    return {word: colour(index) for index, word in enumerate(dict.fromkeys(words))}


def colour(index: int) -> str:
    hue = (FIRST_HUE + index * GOLDEN_TURN) % 1
    channels = colorsys.hls_to_rgb(hue, LIGHTNESSES[index % len(LIGHTNESSES)], 0.7)
    return "#" + bytes(round(255 * channel) for channel in channels).hex()
