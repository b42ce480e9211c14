import math

import numpy as np
import pytest

from lingodroids.geometry import Place, Pose
from lingodroids.mapping.estimate import Estimate
from lingodroids.mapping.experience_map import ExperienceMap

NORTH = math.pi / 2


def link(chart, start, end, *step, seconds=1.0):
    chart.links.add(start, end, Estimate.within(Pose(*step), 0.1, 0.1), seconds)


def relink(chart, start, end, *step):
    chart.links.remove(start, end)
    link(chart, start, end, *step)


def near(expected):
    return pytest.approx(expected, abs=0.005)


@pytest.fixture
def chart():
    """Four experiences in a row, a metre apart. The last two face north."""
    chart = ExperienceMap()
    for x, heading in enumerate([0, 0, NORTH, NORTH]):
        chart.add(Pose(x, 0, heading), time=x)
    for start, step in enumerate([(1, 0, 0), (1, 0, NORTH), (0, -1, 0)]):
        link(chart, start, start + 1, *step)
    return chart


def test_trips_either_way_are_averaged_into_one_link(chart):
    link(chart, 1, 0, -1.3, seconds=2)
    link(chart, 0, 1, 1.0, seconds=6)
    link(chart, 1, 1, 0.1)
    assert chart.links.ends.tolist() == [[0, 1], [1, 2], [2, 3]]
    mean = chart.links.table[0]
    assert (*mean["step"], mean["seconds"], mean["trips"]) == near((1.1, 0, 0, 3, 3))


def test_a_point_attaches_to_the_nearest_experience_in_that_experiences_frame(chart):
    assert chart.attach((3.5, 2)) == near((3, 2, -0.5))
    assert chart.locate(Place(3, 2, -0.5)) == near((3.5, 2))


def test_a_place_moves_and_turns_with_the_map(chart):
    place = chart.attach((3, 2))
    relink(chart, 2, 3, 0, -2, -NORTH)
    chart.relax()
    assert chart.locate(place) == near((6, 0))


def test_a_merge_hands_the_links_to_the_heir_and_moves_nothing(chart):
    chart.merge(1, into=2)
    chart.relax()
    assert {(a, b): chart.links.step(a, b).pose for a, b in chart.links.ends.tolist()} == {
        (0, 2): near((2, 0, NORTH)),
        (2, 3): near((0, -1, 0)),
    }
    assert chart.locate(Place(1, 0.5, 0.25)) == near((1.5, 0.25))
    assert chart.within((1.1, 0), radius=1.5) == [2, 0]


def test_a_place_follows_its_heir_through_two_merges(chart):
    chart.merge(1, into=2)
    chart.merge(2, into=3)
    assert [chart.heir(experience) for experience in range(4)] == [0, 3, 3, 3]
    relink(chart, 0, 3, 3, 1, NORTH)
    chart.relax()
    assert chart.locate(Place(1, 0.5, 0.25)) == near((1.5, 1.25))


def test_a_merged_id_is_never_reused(chart):
    chart.merge(3, into=2)
    assert chart.add(Pose(), time=9) == 4


def test_only_points_near_an_experience_are_reachable(chart):
    assert chart.reachable((2.2, 1), radius=1.5) == Place(2)
    assert chart.reachable((2.2, 1.6), radius=1.5) is None


def test_a_quick_correction_of_a_large_map_closes_a_loop_nearly_as_the_exact_one_does():
    chart, count = ExperienceMap(), 1500
    pose, step = Pose(), Pose(0.5, 0, math.tau / count)
    for experience in range(count):
        chart.add(pose, time=0)
        pose = pose.then(step).then(Pose(0, 0, 1e-4))
        link(chart, experience, (experience + 1) % count, *step)
    assert chart.pose(count - 1).length > 15
    chart.relax(around=0)
    quick = chart.poses[:, :2].copy()
    chart.relax()
    assert chart.pose(count - 1).length == near(0.5)
    errors = np.hypot(*(quick - chart.poses[:, :2]).T)
    assert errors[np.arange(-20, 20)].max() < 0.05
    assert errors.max() < 2  # on the far side, 240 m away
