import math

import numpy as np
import pytest

from lingodroids.geometry import Pose, wrap
from lingodroids.mapping.estimate import Estimate
from lingodroids.mapping.senses.panorama import Panorama

MIDDLE = Pose(4.6, 4.7, 0.3)
EYE = Panorama(has_wheels=True)


def remember(rig, pose):
    trail = [(EYE.perceive(rig.shoot(pose.then(step))), step) for step in (Pose(-0.2), Pose(-0.4))]
    return EYE.enrich(EYE.perceive(rig.shoot(pose)), trail)


def compare(memory, image, turn):
    return EYE.compare(memory, EYE.perceive(image), Estimate.within(Pose(0, 0, turn), 0.2, 0.1))


@pytest.mark.parametrize(
    "offset", [Pose(0, 0, 2.0), Pose(0.25, 0, 0), Pose(0, -0.25, -1.0), Pose(-0.2, 0.2, 3.1)]
)
def test_comparing_recovers_the_offset_and_the_turn_from_a_rough_heading(rig, offset):
    image = rig.shoot(MIDDLE.then(offset))
    (found, _), likeness = compare(remember(rig, MIDDLE), image, offset.heading + math.radians(3))
    assert math.dist(found.point, offset.point) < 0.1
    assert abs(wrap(found.heading - offset.heading)) < math.radians(1.5)
    assert 0.7 < likeness <= 1


def test_a_view_of_somewhere_else_fits_at_no_heading(rig):
    memory, image = remember(rig, MIDDLE), rig.shoot(Pose(7.8, 1.0))
    assert not any(compare(memory, image, turn) for turn in np.linspace(0, math.tau, 45))


def test_a_view_changes_little_when_the_light_dims(rig):
    image = rig.shoot(MIDDLE)
    assert compare(remember(rig, MIDDLE), image // 2, 0.0).likeness > 0.9


def test_a_blank_frame_is_like_nothing(rig):
    assert compare(remember(rig, MIDDLE), np.zeros((32, 180), np.uint8), 0.0) is None


def test_parallax_tells_the_shelves_alongside_from_the_far_side_of_the_room(rig):
    _, nearness = remember(rig, Pose(5.1, 2.9, math.pi / 2))  # shelves 0.8 m to the right
    above_desks = nearness[5:8]
    assert 1 / above_desks[:, 18:27].mean() == pytest.approx(0.8, abs=0.25)
    assert 1 / above_desks[:, 63:72].mean() > 2
