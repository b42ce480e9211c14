import math

import numpy as np
import pytest

from lingodroids.geometry import Pose, wrap
from lingodroids.mapping.panorama import align, estimate_nearness, prepare

MIDDLE = Pose(4.6, 4.7, 0.3)


def remember(shoot, pose):
    view = prepare(shoot(pose))
    earlier = [(prepare(shoot(pose.then(step))), step) for step in (Pose(-0.2), Pose(-0.4))]
    return view, estimate_nearness(view, earlier)


@pytest.mark.parametrize(
    "offset", [Pose(0, 0, 2.0), Pose(0.25, 0, 0), Pose(0, -0.25, -1.0), Pose(-0.2, 0.2, 3.1)]
)
def test_alignment_recovers_the_offset_and_the_turn_from_a_rough_heading(shoot, offset):
    view = prepare(shoot(MIDDLE.then(offset)))
    found, likeness = align(*remember(shoot, MIDDLE), view, offset.heading + math.radians(3))
    assert math.dist(found.point, offset.point) < 0.1
    assert abs(wrap(found.heading - offset.heading)) < math.radians(1.5)
    assert 0.7 < likeness <= 1


def test_a_view_of_somewhere_else_aligns_badly_at_every_heading(shoot):
    memory, view = remember(shoot, MIDDLE), prepare(shoot(Pose(7.8, 1.0)))
    assert max(align(*memory, view, turn)[1] for turn in np.linspace(0, math.tau, 45)) < 0.55


def test_a_view_changes_little_when_the_light_dims(shoot):
    image = shoot(MIDDLE)
    assert np.sum(prepare(image) * prepare(image // 2)) == pytest.approx(1, abs=0.02)


def test_a_blank_frame_is_like_nothing(shoot):
    blank = prepare(np.zeros((32, 180), np.uint8))
    assert align(*remember(shoot, MIDDLE), blank, 0.0)[1] == pytest.approx(0, abs=0.2)


def test_parallax_tells_the_shelves_alongside_from_the_far_side_of_the_room(shoot):
    _, nearness = remember(shoot, Pose(5.1, 2.9, math.pi / 2))  # shelves 0.8 m to the right
    above_desks = nearness[5:8]
    assert 1 / above_desks[:, 63:72].mean() == pytest.approx(0.8, abs=0.25)
    assert 1 / above_desks[:, 18:27].mean() > 2
