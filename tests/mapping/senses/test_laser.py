import math

import numpy as np
import pytest

from lingodroids.geometry import Pose
from lingodroids.mapping.estimate import Estimate
from lingodroids.mapping.senses.laser import Laser
from lingodroids.sim.floor_plan import FloorPlan, Wall

MIDDLE = Pose(4.6, 4.7, 0.3)
LASER = Laser()
NO_IDEA = Estimate.within(Pose(), 0.3, math.radians(10))


def views(rig, *poses):
    return [LASER.perceive(rig.scan(pose)) for pose in poses]


@pytest.mark.parametrize("step", [Pose(0.5, 0, 0), Pose(0.2, -0.3, 0.3), Pose(-0.3, 0.1, -0.35)])
def test_a_step_is_found_from_a_poor_guess(rig, step):
    found = LASER.follow(*views(rig, MIDDLE, MIDDLE.then(step)), NO_IDEA)
    assert found.pose == pytest.approx(step, abs=0.015)


def test_a_scan_of_somewhere_else_is_no_match(rig):
    assert LASER.compare(*views(rig, MIDDLE, Pose(1.0, 7.8)), NO_IDEA) is None


def test_a_plain_corridor_corrects_the_heading_but_neither_the_distance_nor_the_place(rig_in):
    rig = rig_in(FloorPlan(walls=(Wall([(-150, -1), (150, -1)]), Wall([(-150, 1), (150, 1)]))))
    before, after = views(rig, Pose(), Pose(0.5))
    wheels = Estimate.within(Pose(0.5, 0.1, 0.05), 0.05, 0.05)
    assert LASER.follow(before, after, wheels).pose == pytest.approx((0.5, 0, 0), abs=0.03)
    assert LASER.compare(before, after, NO_IDEA) is None


def test_an_empty_scan_loses_track(rig):
    assert LASER.follow(*views(rig, MIDDLE), LASER.perceive(np.zeros((0, 2))), NO_IDEA) is None
