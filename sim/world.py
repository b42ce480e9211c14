"""A floor plan made solid: what bodies bump into, and what light and sound meet."""

import math
from pathlib import Path

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats, Point, Pose, distances
from lingodroids.onboard.pioneer import BODY_RADIUS
from lingodroids.settings import convert, read_toml
from lingodroids.sim import rays
from lingodroids.sim.aria_map import read_aria_map
from lingodroids.sim.floor_plan import MAX_FACES, Face, FloorPlan
from lingodroids.sim.rooms import Rooms
from lingodroids.sim.textures import paint

BUILT_IN = {path.stem: path for path in (Path(__file__).parent / "worlds").glob("*.toml")}
MAX_FACE_METRES = 20_000
STRIP_START = 5  # the column of a face's row that says where its texture starts

ROBOT_HEIGHT = 0.45
START_CLEARANCE = 0.45
START_SPACING = 2.0
START_RADIUS = 4.0
START_TRIES = 20  # in a small room, the first robot can leave no space for the next


def read_floor_plan(world: str) -> FloorPlan:
    """A built-in world by name, or a TOML or ARIA file by path."""
    path = BUILT_IN.get(world, Path(world))
    if path.suffix.lower() == ".map":
        plan = read_aria_map(path)
    elif path.suffix.lower() == ".toml":
        plan = convert(read_toml(path), FloorPlan, path)
    else:
        names = ", ".join(BUILT_IN)
        raise UserError(f"No world {world!r}. Give a .toml or .map file, or one of: {names}.")
    faces = plan.faces(doors_open=False, limit=MAX_FACES + 1)
    if not faces:
        raise UserError(f"{path} has no wall of any length. Give each wall two different ends.")
    if len(faces) > MAX_FACES:
        raise UserError(f"{path} has over {MAX_FACES} faces. Crop or simplify it.")
    if sum(math.dist(face.start, face.end) for face in faces) > MAX_FACE_METRES:
        raise UserError(f"{path} has over {MAX_FACE_METRES} m of faces. Crop or simplify it.")
    return plan


class World:
    def __init__(self, plan: FloorPlan) -> None:
        self.plan = plan
        self._build(doors_open=False)

    def open_doors(self) -> None:
        self._build(doors_open=True)

    def _build(self, doors_open: bool) -> None:
        faces = self.plan.faces(doors_open)
        self.strip, starts = paint([*faces, Face((0, 0), (0.5, 0), "desk", ROBOT_HEIGHT)])
        angles = np.linspace(0, math.tau, 13)
        ring = BODY_RADIUS * np.column_stack([np.cos(angles), np.sin(angles)])
        looks = np.tile((ROBOT_HEIGHT, starts.pop()), (12, 1))
        self.robot_faces = np.hstack([ring[:-1], ring[1:], looks])  # of a robot at the origin
        rows = zip(faces, starts, strict=True)
        self.faces = np.array([(*face.start, *face.end, face.height, at) for face, at in rows])
        is_wall = np.array([face.is_wall for face in faces])
        self.walls, self.furniture = self.faces[is_wall], self.faces[~is_wall]

    def obstruction(self, a: Point, b: Point) -> tuple[int, int]:
        """How many faces of walls, and of furniture, stand between two points."""
        return rays.crossings(self.walls, *a, *b), rays.crossings(self.furniture, *a, *b)

    def images(self, source: Point) -> Floats:
        """A sound's mirror images in the walls that it sees."""
        _, hits = rays.cast(self.walls, *source, 0.0, math.tau / 8, np.zeros(8))
        walls = self.walls[sorted(set(hits.tolist()) - {-1})]
        along, reach = walls[:, 2:4] - walls[:, :2], source - walls[:, :2]
        share = (reach * along).sum(axis=1) / (along * along).sum(axis=1)
        mirrored: Floats = source + 2 * (share[:, None] * along - reach)
        return mirrored

    def start_poses(self, count: int, rng: np.random.Generator) -> list[Pose]:
        """Random poses, well apart, that a robot could drive to from the plan's start."""
        free = self.start_room()
        anchor = self.plan.start or tuple(free[len(free) // 2])
        gaps = distances(free, anchor)
        for _ in range(START_TRIES):
            left = free[np.argsort(gaps // START_RADIUS + rng.random(len(free)))]
            spots: list[Point] = []
            while len(left) and len(spots) < count:
                spots.append(tuple(left[0].tolist()))
                left = left[distances(left, spots[-1]) >= START_SPACING]
            if len(spots) == count:
                return [Pose(*spot, rng.uniform(-math.pi, math.pi)) for spot in spots]
        raise UserError(
            f"The start room has no space for {count} robots {START_SPACING:g} m apart. "
            "Move the world's start to a larger room."
        )

    def start_room(self) -> Floats:
        """The clear floor of the closed room nearest the plan's start, or else of the largest."""
        rooms = Rooms(self.plan, doors_open=False, clearance=START_CLEARANCE)
        points, labels, outdoors = rooms.points, rooms.labels, rooms.outdoors
        if (labels == outdoors).all():
            raise UserError(
                "The world has no closed room that a robot fits in. "
                "Close the gaps in its outer walls, and check its units."
            )
        if start := self.plan.start:
            room = rooms.at(start)
        else:
            room = int(np.bincount(labels[labels != outdoors]).argmax())
        if room == outdoors:
            raise UserError(
                f"The world's start, {start}, is not on the floor of a closed room. "
                "Move it, or close the gaps in the walls round it."
            )
        inside: Floats = points[labels == room]
        return inside
