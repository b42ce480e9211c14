"""The Pioneer 3-DX's body, from ARIA's p3dx-sh parameters. The origin is mid-axle, x ahead."""

import math

import numpy as np

from lingodroids.geometry import Pose

# The disc that spans 210 mm ahead of the axle to 301 mm behind it.
BODY_RADIUS = 0.2555
BODY_CENTRE = -0.0455
SWING_RADIUS = 0.301

TOP_SPEED = 2.0  # more than it can reach
# The ramps that the driver sets.
ACCELERATION = 0.5
DECELERATION = 0.8
TURN_ACCELERATION = math.radians(150)

LASER_POSE = Pose(0.021, 0.0, 0.0)

SONAR_HALF_CONE = math.radians(15)
SONAR_MAX_RANGE = 5.0
FRONT_DISCS, REAR_DISCS = range(8), range(8, 16)  # the rear array may be absent


def _sonar_array(*first_half: tuple[float, float, float]) -> list[Pose]:
    poses = [Pose(x, y, math.radians(degrees)) for x, y, degrees in first_half]
    return poses + [Pose(x, -y, -heading) for x, y, heading in reversed(poses)]


# Numbered clockwise: the front array from the left side, then the rear from the right side.
SONAR_POSES: tuple[Pose, ...] = (
    *_sonar_array((0.069, 0.136, 90), (0.114, 0.119, 50), (0.148, 0.078, 30), (0.166, 0.027, 10)),
    *_sonar_array(
        (-0.157, -0.136, -90),
        (-0.203, -0.119, -130),
        (-0.237, -0.078, -150),
        (-0.255, -0.027, -170),
    ),
)
SONAR_TABLE = np.array(SONAR_POSES)  # for kernels
