import math

import numpy as np
import pytest

from lingodroids.geometry import Pose, arc
from lingodroids.mapping.estimate import Estimate
from lingodroids.mapping.odometer import Odometer
from lingodroids.mapping.settings import WheelSettings


def trained(steps, metres, radians):
    """On wheels that count 4% long and veer 1° a metre, by a sense that states this spread."""
    odometer, rng = Odometer(WheelSettings()), np.random.default_rng(0)
    for _ in range(steps):
        turn = rng.choice([0, 0, 0.3, -0.3])
        counted = arc(0.26, turn + math.radians(0.25))
        seen = arc(0.25, turn).then(Pose(*rng.normal(0, 0.002, 3)))
        odometer.learn(
            counted, odometer.expect(counted).fuse(Estimate.within(seen, metres, radians))
        )
    return odometer.correct(arc(1.04, math.radians(1)))


def test_a_sure_sense_teaches_the_scale_and_the_veer():
    assert trained(200, 0.01, 0.005) == pytest.approx((1, 0, 0), abs=0.004)


def test_what_a_weak_compass_taught_does_not_fade_on_a_long_day():
    assert trained(6000, 1e3, 0.02).heading == pytest.approx(0, abs=math.radians(0.1))
