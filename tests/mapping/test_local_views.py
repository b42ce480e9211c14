import math

import numpy as np
import pytest

from lingodroids.geometry import Pose, wrap
from lingodroids.mapping.local_views import LocalViews
from lingodroids.mapping.senses.glance import Glance
from lingodroids.mapping.senses.panorama import Panorama

# By cell. The ids are far apart, as on a large map.
PLACES = {0: Pose(4.6, 4.7), 7: Pose(4.6, 1.0, 2.0), 900: Pose(8.2, 4.7, -1.0)}


@pytest.fixture
def views(rig):
    views = LocalViews(Panorama(has_wheels=True))
    for cell, pose in PLACES.items():
        views.learn(cell, views.sense.perceive(rig.shoot(pose)))
    return views


def recognised(views, image, ignored=()):
    view = views.sense.perceive(image)
    checked = [views.check(cell, view, guess) for cell, guess in views.recall(view, ignored)]
    return [match for match in checked if match]


@pytest.mark.parametrize("cell", PLACES)
@pytest.mark.parametrize("turn", [0.0, 1.3, -2.9])
def test_a_place_is_recognised_at_any_heading_and_in_later_light(views, rig, cell, turn):
    [match] = recognised(views, rig.shoot(PLACES[cell].then(Pose(0.1, 0, turn)), now=1500.0))
    assert match.cell == cell
    assert math.dist(match.offset.pose.point, (0.1, 0)) < 0.1
    assert abs(wrap(match.offset.pose.heading - turn)) < math.radians(2)


def test_a_new_place_is_not_recognised(views, rig):
    assert recognised(views, rig.shoot(Pose(0.7, 7.8))) == []


def test_ignored_and_forgotten_views_are_not_recalled(views, rig):
    assert recognised(views, rig.shoot(PLACES[7]), ignored=[7]) == []
    views.forget(7)
    assert recognised(views, rig.shoot(PLACES[7])) == []


def test_an_empty_memory_recalls_nothing(rig):
    assert recognised(LocalViews(Panorama(has_wheels=True)), rig.shoot(PLACES[0])) == []


def test_an_unchecked_view_counts_only_if_it_stands_out():
    views = LocalViews(Glance(1.0, (64, 16), 16, has_wheels=False))
    tunnel, *stations = np.random.default_rng(0).integers(0, 255, (10, 16, 64), np.uint8)
    for cell, image in enumerate(stations + [tunnel] * 9):
        views.learn(cell, views.sense.perceive(image))
    assert [match.cell for match in recognised(views, stations[4])] == [4]
    assert recognised(views, tunnel) == []
