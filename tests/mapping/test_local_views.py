import math

import pytest

from lingodroids.geometry import Pose, wrap
from lingodroids.mapping.local_views import LocalViews
from lingodroids.mapping.panorama import estimate_nearness, prepare

# By cell. The ids are far apart, as on a large map.
PLACES = {0: Pose(4.6, 4.7), 7: Pose(4.6, 1.0, 2.0), 900: Pose(8.2, 4.7, -1.0)}


@pytest.fixture
def views(shoot):
    views = LocalViews(min_likeness=0.65)
    for cell, pose in PLACES.items():
        view = prepare(shoot(pose))
        views.learn(cell, view, estimate_nearness(view, []))
    return views


@pytest.mark.parametrize("cell", PLACES)
@pytest.mark.parametrize("turn", [0.0, 1.3, -2.9])
def test_a_place_is_recognised_unasked_at_any_heading_and_in_later_light(views, shoot, cell, turn):
    frame = shoot(PLACES[cell].then(Pose(0.1, 0, turn)), now=1500.0)
    [match] = views.recall(prepare(frame), expected=[])
    assert match.cell == cell
    assert math.dist(match.offset.point, (0.1, 0)) < 0.1
    assert abs(wrap(match.offset.heading - turn)) < math.radians(2)


def test_a_new_place_is_not_recognised_even_where_a_known_one_is_expected(views, shoot):
    assert views.recall(prepare(shoot(Pose(0.7, 7.8))), expected=PLACES) == []


def test_a_forgotten_view_is_not_recalled(views, shoot):
    views.forget(7)
    assert views.recall(prepare(shoot(PLACES[7])), expected=[7]) == []


def test_an_empty_memory_recalls_nothing(shoot):
    assert LocalViews(min_likeness=0.0).recall(prepare(shoot(PLACES[0])), expected=[0]) == []
