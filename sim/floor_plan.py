"""A floor plan as users write it in TOML, and the upright faces that it stands for."""

import itertools
import math
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

import msgspec

from lingodroids.geometry import Point, Pose
from lingodroids.settings import Settings

CEILING = 2.6
MAX_EXTENT = 200.0  # from the origin, in metres
MAX_FACES = 20_000
MIN_LENGTH = 1e-6  # a shorter face has no direction

Texture = Literal["plain", "posters", "windows", "shelves", "desk", "partition", "door"]
Coordinate = Annotated[float, msgspec.Meta(ge=-MAX_EXTENT, le=MAX_EXTENT)]
Spot = tuple[Coordinate, Coordinate]


class Face(NamedTuple):
    start: Point
    end: Point
    texture: Texture
    height: float = CEILING
    is_wall: bool = True  # a door is a wall; furniture is not


class Wall(Settings, frozen=True):
    path: Annotated[list[Spot], msgspec.Meta(min_length=2)]
    texture: Texture = "plain"
    thickness: Annotated[float, msgspec.Meta(ge=0, le=2)] = 0.1

    def outlines(self) -> Iterator[list[Point]]:
        for start, end in itertools.pairwise(self.path):
            if self.thickness == 0:
                yield [start, end]
            elif start != end:
                along = Pose(*start, math.atan2(end[1] - start[1], end[0] - start[0]))
                half = self.thickness / 2
                yield rectangle(along, (0, -half), (math.dist(start, end), half))

    def face(self, start: Point, end: Point) -> Face:
        return Face(start, end, self.texture)


class Furniture(Settings, frozen=True):
    corners: tuple[Spot, Spot]
    texture: Texture = "desk"
    height: Annotated[float, msgspec.Meta(gt=0, le=CEILING)] = 0.75

    def __post_init__(self) -> None:
        if self.corners[0] == self.corners[1]:
            raise ValueError("Expected two different `corners`")

    def outlines(self) -> Iterator[list[Point]]:
        yield rectangle(Pose(), *self.corners)

    def face(self, start: Point, end: Point) -> Face:
        return Face(start, end, self.texture, self.height, is_wall=False)


class Door(Settings, frozen=True):
    hinge: Spot
    latch: Spot
    swing_deg: Annotated[float, msgspec.Meta(ge=-180, le=180)] = 90.0

    def __post_init__(self) -> None:
        if self.hinge == self.latch:
            raise ValueError("Expected the `latch` to be apart from the `hinge`")

    def face(self, is_open: bool) -> Face:
        hinge = Pose(*self.hinge, math.radians(self.swing_deg) if is_open else 0.0)
        leaf = Pose(self.latch[0] - hinge.x, self.latch[1] - hinge.y)
        return Face(self.hinge, hinge.then(leaf).point, "door")


class FloorPlan(Settings, frozen=True, kw_only=True):
    version: Literal[1] = 1
    start: Spot | None = None
    walls: Annotated[tuple[Wall, ...], msgspec.Meta(min_length=1)]
    doors: tuple[Door, ...] = ()
    furniture: tuple[Furniture, ...] = ()

    @property
    def solids(self) -> list[Wall | Furniture]:
        return [*self.walls, *self.furniture]

    def faces(self, doors_open: bool, limit: int | None = None) -> list[Face]:
        sides = (
            solid.face(*side)
            for solid in self.solids
            for outline in solid.outlines()
            for side in itertools.pairwise(outline)
        )
        faces = itertools.chain(sides, (door.face(doors_open) for door in self.doors))
        real = (face for face in faces if math.dist(face.start, face.end) >= MIN_LENGTH)
        return list(itertools.islice(real, limit))


def rectangle(frame: Pose, corner: Point, opposite: Point) -> list[Point]:
    """The closed outline of a rectangle that is square to a frame."""
    (left, bottom), (right, top) = corner, opposite
    ring = [(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)]
    return [frame.then(Pose(x, y)).point for x, y in ring]
