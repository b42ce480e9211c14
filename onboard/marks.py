"""What the operator marked on a robot's map: lines that it must not cross, and a home."""

from typing import Literal

import msgspec
import numpy as np

from lingodroids.geometry import Floats, Place, Point
from lingodroids.mapping.experience_map import ExperienceMap
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.routes import Routes
from lingodroids.messages import Mark

FORBIDDEN_S = 1e5  # for a link across a keep-out line


class Marks(msgspec.Struct):
    version: Literal[1] = 1
    ends: list[Place] = []  # two for each keep-out line
    home: Place | None = None

    def add(self, mark: Mark, here: Place) -> None:
        match mark.what:
            case "line":
                self.ends.append(here)
            case "home":
                self.home = here
            case "undo":
                del self.ends[max(len(self.ends) - 1, 0) // 2 * 2 :]

    def whole(self) -> Marks:
        """A copy without any line that has only one end."""
        return Marks(ends=self.ends[: len(self.ends) // 2 * 2], home=self.home)

    def describe(self) -> str:
        begun = ", and one end of another, which counts only with its second" * (len(self.ends) % 2)
        home = "marked" if self.home else "none"
        return f"Keep-out lines: {len(self.ends) // 2}{begun}. Home: {home}."

    def lines(self, chart: ExperienceMap) -> Floats:
        """Each whole line's two ends, where the map has them now."""
        return np.array([chart.locate(end) for end in self.whole().ends]).reshape(-1, 2, 2)

    def link_seconds(self, chart: ExperienceMap) -> Floats:
        seconds: Floats = chart.links.table["seconds"].copy()
        if self.ends:
            crosses = share_before(self.lines(chart), chart.poses[chart.links.ends, :2]) < 1
            seconds += FORBIDDEN_S * crosses
        return seconds


class Bounds:
    """The map as the games see it: no route leads across a keep-out line."""

    def __init__(self, slam: RatSlam, marks: Marks) -> None:
        self._slam = slam
        self._marks = marks

    def locate(self, place: Place) -> Point:
        return self._slam.map.locate(place)

    def attach(self, point: Point) -> Place:
        return self._slam.map.attach(point)

    def reachable(self, point: Point, radius: float) -> Place | None:
        chart = self._slam.map
        place = chart.reachable(point, radius)
        if place and self._marks.ends:
            routes = Routes(chart, self._slam.anchor, self._marks.link_seconds(chart))
            return place if routes.seconds[place.experience] < FORBIDDEN_S else None
        return place


def share_before(lines: Floats, ways: Floats) -> Floats:
    """How much of each straight way lies before it meets a line: 1 if it meets none."""
    start, end = (ways @ (1, 1j)).T[..., None]
    first, last = (lines @ (1, 1j)).T
    way, line, gap = end - start, last - first, first - start
    with np.errstate(divide="ignore", invalid="ignore"):
        on_way, on_line = (
            (gap.conj() * each).imag / (way.conj() * line).imag for each in (line, way)
        )
    meets = (on_way >= 0) & (on_line >= 0) & (on_line <= 1)
    shares: Floats = np.min(on_way, axis=1, where=meets, initial=1.0)
    return shares
