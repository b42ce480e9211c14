import math

import numpy as np
import pytest

from lingodroids.geometry import Pose
from lingodroids.sim.range_finders import ping, sweep

LEFT, RIGHT = 0, 7
LEFT_DISC = Pose(0.069, 0.136, math.pi / 2)


def face(distance, bearing_deg=0, tilt_deg=0, width=40):
    """A face whose centre lies at a range and bearing from the left disc."""
    centre = LEFT_DISC.then(Pose(0, 0, math.radians(bearing_deg)))
    centre = centre.then(Pose(distance, 0, math.radians(tilt_deg)))
    return np.array([[*centre.carry(np.array([[0, -width / 2], [0, width / 2]])).ravel(), 2.0]])


def echoes(faces, disc=LEFT):
    """The ranges of the echoes from 1000 pings."""
    rng = np.random.default_rng(0)
    ranges = np.array(ping(faces, Pose(), [disc] * 1000, rng))
    return ranges[np.isfinite(ranges)]


def test_a_square_wall_nearly_always_echoes_at_its_range():
    ranges = echoes(face(2))
    assert 960 < len(ranges) < 995
    assert ranges.mean() == pytest.approx(2, abs=0.003)
    assert ranges.std() == pytest.approx(0.015, abs=0.003)


def test_a_disc_hears_nothing_behind_it_or_past_five_metres():
    assert len(echoes(face(2), RIGHT)) == len(echoes(face(5.1))) == 0
    assert len(echoes(face(4.9))) > 950


@pytest.mark.parametrize(("bearing", "expected"), [(-20, 3), (-14, 1), (14, 1), (20, 3)])
def test_the_nearest_thing_within_fifteen_degrees_answers(bearing, expected):
    faces = np.vstack([face(3), face(1, bearing, width=0.1)])
    assert np.median(echoes(faces)) == pytest.approx(expected, abs=0.01)


def test_echoes_drop_out_as_a_wall_turns_away():
    slight, oblique, glancing = (len(echoes(face(1, tilt_deg=tilt))) for tilt in (30, 55, 75))
    assert slight > 950
    assert 300 < oblique < 700
    assert 50 < glancing < 150


def test_the_laser_sweeps_from_right_to_left_with_a_centimetre_of_noise():
    # Facing north, the laser has walls 1 m to its right, 3 m ahead and 2 m to its left.
    walls = np.array([[1, -9, 1, 9, 2], [-9, 3.021, 9, 3.021, 2], [-2, -9, -2, 9, 2]], float)
    ranges = sweep(walls, Pose(0, 0, math.pi / 2), 181, np.random.default_rng(0))
    angles = np.radians(np.arange(181))
    expected = 1 / np.max([np.cos(angles), np.sin(angles) / 3, -np.cos(angles) / 2], axis=0)
    assert np.mean(ranges - expected) == pytest.approx(0, abs=0.003)
    assert np.std(ranges - expected) == pytest.approx(0.01, abs=0.002)


def test_the_laser_reads_infinity_where_nothing_stands():
    ranges = sweep(face(2), Pose(), 3, np.random.default_rng(0))
    assert ranges == pytest.approx([math.inf, math.inf, 2.136], abs=0.04)
