"""A floor plan as users write it in TOML, and the upright faces that it stands for."""

import itertools
import math
from collections.abc import Iterator
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np

from lingodroids.geometry import Point, Pose
from lingodroids.settings import Settings

CEILING = 2.6
MAX_EXTENT = 200.0  # from the origin, in metres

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

    def faces(self) -> Iterator[Face]:
        for start, end in itertools.pairwise(self.path):
            if self.thickness == 0:
                yield Face(start, end, self.texture)
                continue
            along = Pose(*start, math.atan2(end[1] - start[1], end[0] - start[0]))
            half = self.thickness / 2
            for side in _sides(along, (0, -half), (math.dist(start, end), half)):
                yield Face(*side, self.texture)


class Furniture(Settings, frozen=True):
    corners: tuple[Spot, Spot]
    texture: Texture = "desk"
    height: Annotated[float, msgspec.Meta(gt=0, le=CEILING)] = 0.75

    def faces(self) -> Iterator[Face]:
        for side in _sides(Pose(), *self.corners):
            yield Face(*side, self.texture, self.height, is_wall=False)


class Door(Settings, frozen=True):
    hinge: Spot
    latch: Spot
    swing_deg: Annotated[float, msgspec.Meta(ge=-180, le=180)] = 90.0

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

    def faces(self, doors_open: bool) -> list[Face]:
        solids: list[Wall | Furniture] = [*self.walls, *self.furniture]
        faces = [face for solid in solids for face in solid.faces()]
        faces += [door.face(doors_open) for door in self.doors]
        return [face for face in faces if face.start != face.end]


def _sides(frame: Pose, corner: Point, opposite: Point) -> Iterator[tuple[Point, Point]]:
    (left, bottom), (right, top) = corner, opposite
    ring = np.array([(left, bottom), (right, bottom), (right, top), (left, top), (left, bottom)])
    return itertools.pairwise((x, y) for x, y in frame.carry(ring).tolist())
