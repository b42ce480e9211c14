"""What the sonar discs and the laser measure."""

import math
from collections.abc import Sequence

import numpy as np

from lingodroids.geometry import Floats, Ints, Pose
from lingodroids.kernels import kernel
from lingodroids.onboard.pioneer import (
    LASER_POSE,
    SONAR_HALF_CONE,
    SONAR_MAX_RANGE,
    SONAR_TABLE,
)
from lingodroids.planar import then
from lingodroids.sim.rays import cast

CONE_RAYS = 7
SURE_ECHO, NO_ECHO = math.radians(25), math.radians(55)  # angles from a face's normal
ROUGHNESS = 0.1  # the chance of an echo at any angle, from an edge or a rough patch
MISFIRE = 0.02
SONAR_NOISE = 0.015
LASER_NOISE = 0.01


def ping(faces: Floats, pose: Pose, discs: Sequence[int], rng: np.random.Generator) -> list[float]:
    """The nearest echo in each disc's cone. Faces met at a glancing angle mostly return none."""
    luck, ranges = rng.random(len(discs)), rng.standard_normal(len(discs))
    _ping(ranges, luck, np.array(discs, int), faces, *map(float, pose))
    echoes: list[float] = ranges.tolist()
    return echoes


@kernel
def _ping(
    noise: Floats, luck: Floats, discs: Ints, faces: Floats, x: float, y: float, heading: float
) -> None:
    """Turns the noise into ranges, in place."""
    for i, disc in enumerate(discs):
        echo = _echo(faces, *then(x, y, heading, SONAR_TABLE[disc]), luck[i])
        is_heard = echo < SONAR_MAX_RANGE and luck[i] <= 1 - MISFIRE
        noise[i] = max(echo + SONAR_NOISE * noise[i], 0.0) if is_heard else math.inf


@kernel
def _echo(faces: Floats, x: float, y: float, heading: float, luck: float) -> float:
    first, step = heading - SONAR_HALF_CONE, 2 * SONAR_HALF_CONE / (CONE_RAYS - 1)
    ranges, hits = cast(faces, x, y, first, step, np.zeros(CONE_RAYS))
    nearest = np.inf
    for ray in range(CONE_RAYS):
        if ranges[ray] < nearest:
            face = faces[hits[ray]]
            along = math.atan2(face[3] - face[1], face[2] - face[0])
            incidence = abs((first + ray * step - along) % math.pi - math.pi / 2)
            if luck < max((NO_ECHO - incidence) / (NO_ECHO - SURE_ECHO), ROUGHNESS):
                nearest = ranges[ray]
    return nearest


def sweep(faces: Floats, pose: Pose, count: int, rng: np.random.Generator) -> Floats:
    """The laser's ranges, from right to left over 180°."""
    ranges = rng.standard_normal(count)
    _sweep(ranges, faces, *pose.then(LASER_POSE))
    return ranges


@kernel
def _sweep(noise: Floats, faces: Floats, x: float, y: float, heading: float) -> None:
    """Turns the noise into ranges, in place."""
    count = len(noise)
    ranges, _ = cast(faces, x, y, heading - math.pi / 2, math.pi / (count - 1), np.zeros(count))
    for beam in range(count):
        noise[beam] = ranges[beam] + LASER_NOISE * noise[beam]
