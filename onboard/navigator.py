"""Getting to a place: along a route on the experience map, and round whatever is in the way."""

import math
from collections.abc import Callable, Generator

import numpy as np

from lingodroids.geometry import Floats, Place, Point, Pose
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.onboard import local_paths
from lingodroids.onboard.arcos_driver import BaseState
from lingodroids.onboard.itinerary import HORIZON, Itinerary
from lingodroids.onboard.marks import Marks, share_before
from lingodroids.onboard.pioneer import BODY_CENTRE, BODY_RADIUS, REAR_DISCS
from lingodroids.onboard.reflex import Senses
from lingodroids.onboard.safety import COAST_S
from lingodroids.onboard.surroundings import CELL, Surroundings

type Script[Result] = Generator[None, None, Result]  # a behaviour, which yields to await a step

REPLAN_S = 0.6
GOAL_TOLERANCE, WAYPOINT_TOLERANCE, NEARLY = 0.1, 0.45, 0.75
AT_GOAL = 0.25
BESIDE_GOAL = 0.9  # a robot on the goal keeps another's axle some 0.7 m from it
STUCK_S, PROGRESS_M = 9.0, 0.15
ESCAPE_SPEED, ESCAPE_TURN_RATE, ESCAPE_S = 0.15, 0.6, 1.5
ESCAPE_LOOK, ESCAPE_CHANCE = 0.2, 0.05  # metres
CONTACT_ARC = np.linspace(-0.6, 0.6, 7)
CLOSE_BEHIND = 0.5  # where the laser cannot look


class Navigator:
    """Its scripts steer by setting `velocity`, which lasts for one step."""

    def __init__(
        self,
        slam: RatSlam,
        marks: Marks,
        top_speed: float,
        has_laser: bool,
        rng: np.random.Generator,
    ) -> None:
        self.slam = slam
        self.marks = marks
        self.surroundings = Surroundings()
        self.now = 0.0
        self.base: BaseState | None = None
        self.odometry = Pose()
        self.velocity = (0.0, 0.0)
        self.setbacks = 0  # times that it has found its way blocked
        self._followed: tuple[float, Itinerary] | None = None  # and when it last was
        self._top_speed = top_speed
        self._has_laser = has_laser
        self._rng = rng
        self._moving = (0.0, 0.0)  # the last velocity that it measured, if not zero

    @property
    def is_still(self) -> bool:
        return self.base is not None and abs(self.base.speed) + abs(self.base.turn_rate) < 0.02

    def sense(self, now: float, senses: Senses) -> None:
        self.now, self.velocity = now, (0.0, 0.0)
        self.surroundings.fade(now)
        for self.base in senses.base:
            self.odometry = self.base.pose
            for disc, distance in self.base.sonar:
                if not self._has_laser or (disc in REAR_DISCS and distance < CLOSE_BEHIND):
                    self.surroundings.add_echo(self.odometry, disc, distance)
            if self._collided:
                self._feel_contact()
            elif not self.is_still:
                self._moving = (self.base.speed, self.base.turn_rate)
        for scan in senses.scans:
            self.surroundings.add_scan(self.odometry, scan.ranges)

    def start_afresh(self) -> None:
        """It may have been carried: the obstacles that it knew, and its route, lie elsewhere."""
        self.surroundings = Surroundings()
        self.look()
        if self._followed:
            self._followed[1].plan()

    def look(self) -> None:
        lines = (
            self.map_to_odometry().carry(self.marks.lines(self.slam.map)) if self.marks.ends else ()
        )
        self.surroundings.refresh(self.odometry.point, lines)

    def keep_out(self) -> None:
        """Slow any script's velocity, so that it could not coast up to a keep-out line."""
        speed, turn_rate = self.velocity
        if self.marks.ends and speed:
            pose, reach = self.slam.pose, BODY_RADIUS + COAST_S * abs(speed)
            way = np.array([[pose.point, pose.then(Pose(math.copysign(reach, speed))).point]])
            [share] = share_before(self.marks.lines(self.slam.map), way).tolist()
            slowed = max(share * reach - BODY_RADIUS, 0) / COAST_S
            self.velocity = math.copysign(slowed, speed), turn_rate

    def map_to_odometry(self) -> Pose:
        return self.odometry.then(self.slam.pose.inverse())

    def distance_to(self, place: Place) -> float:
        return math.dist(self.slam.pose.point, self._at(place))

    def route(self) -> Floats:
        """The points still to pass, if it is on its way somewhere."""
        if self._followed and self.now - self._followed[0] <= ESCAPE_S:
            return self._followed[1].points()
        return np.empty((0, 2))

    def pause(self, seconds: float) -> Script[None]:
        until = self.now + seconds
        while self.now < until:
            yield

    def travel(self, goal: Place, gives_up: Callable[[int], bool]) -> Script[bool]:
        """Drive to a goal. False once it `gives_up`, which is told how many setbacks there were."""
        itinerary = Itinerary(self.slam, goal, self.marks)
        earlier, least, least_at = self.setbacks, math.inf, self.now
        while not gives_up(self.setbacks - earlier):
            if self.distance_to(goal) <= AT_GOAL:
                return True
            self.look()
            self._followed = self.now, itinerary
            way, remaining = self._way_ahead(itinerary, goal)
            if remaining < least - PROGRESS_M:
                least, least_at = remaining, self.now
            path, blocked = self._path_to(
                way[-1], is_goal=math.dist(way[-1], self._at(goal)) < 0.01
            )
            stuck = self._collided or self.now - least_at > STUCK_S
            if not (blocked or stuck):
                yield from self._follow(path)
                continue
            # The route's length tells a place beside the goal from one across a wall.
            if self.distance_to(goal) <= BESIDE_GOAL and remaining <= 2 * BESIDE_GOAL:
                return True
            tightest = self.surroundings.clearance_at(self.map_to_odometry().carry(way)).argmin()
            itinerary.avoid(tuple(way[tightest].tolist()))
            yield from self.edge_away() if stuck else self._follow(path)
            self.setbacks, least = self.setbacks + 1, math.inf
        return False

    @property
    def _collided(self) -> bool:
        return self.base is not None and (self.base.stalled or self.base.bumped)

    def _feel_contact(self) -> None:
        """A stall does not say where, so blame the side that the body was moving towards."""
        speed, turn_rate = self._moving
        bearings = math.atan2(turn_rate * BODY_CENTRE, speed) + CONTACT_ARC
        self.surroundings.add_contact(self.now, self._around(BODY_RADIUS + CELL / 2, bearings))

    def edge_away(self) -> Script[None]:
        """Edge towards open floor. Chance breaks the tie between two robots that do the same."""
        bearings = np.linspace(0, math.tau, 16, endpoint=False)
        room = self.surroundings.clearance_at(self._around(ESCAPE_LOOK, bearings))
        way = self.odometry.heading + bearings[self._rng.normal(room, ESCAPE_CHANCE).argmax()]
        for _ in self.pause(ESCAPE_S):
            bearing = way - self.odometry.heading
            self.velocity = ESCAPE_SPEED * math.cos(bearing), -ESCAPE_TURN_RATE * math.sin(bearing)
            yield

    def _around(self, radius: float, bearings: Floats) -> Floats:
        """Points round the body's centre, in the odometry frame."""
        ring = radius * np.column_stack([np.cos(bearings), np.sin(bearings)])
        return self.odometry.then(Pose(BODY_CENTRE)).carry(ring)

    def _at(self, place: Place) -> Point:
        return self.slam.map.locate(place)

    def _way_ahead(self, itinerary: Itinerary, goal: Place) -> tuple[Floats, float]:
        """The next points of the route, after any shortcut in plain sight, and its whole length."""
        shortcuts = itinerary.shortcuts()
        points = np.vstack([self._at(goal), self.slam.map.poses[shortcuts, :2]])
        to_goal = self.distance_to(goal)
        if shortcuts or to_goal < HORIZON:
            local = self.map_to_odometry().carry(points)
            in_sight = self.surroundings.in_plain_sight(self.odometry.point, local, BODY_RADIUS)
            if in_sight[0] and to_goal < HORIZON:
                return points[:1], to_goal
            if in_sight[1:].any():
                itinerary.join_at(shortcuts[in_sight[1:].argmax()])
        return itinerary.ahead()

    def _path_to(self, waypoint: Floats, is_goal: bool) -> tuple[Floats, bool]:
        """A local path towards a point on the map, and whether the way there is blocked."""
        here, target = self.odometry.point, self.map_to_odometry().then(Pose(*waypoint)).point
        tolerance = GOAL_TOLERANCE if is_goal else WAYPOINT_TOLERANCE
        path = local_paths.plan(self.surroundings, here, target, tolerance)
        short = math.dist(path[-1], target) - tolerance
        # A path that gets close is followed to its end: the way may clear, or look better there.
        return path, short > (NEARLY if math.dist(path[-1], here) > AT_GOAL else GOAL_TOLERANCE)

    def _follow(self, path: Floats) -> Script[None]:
        until = self.now + REPLAN_S - 1e-6
        while self.now < until:
            self.velocity = local_paths.follow(path, self.odometry, self._top_speed)
            yield
            if self._collided:
                return
