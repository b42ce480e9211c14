import math

import numpy as np
import pytest

from lingodroids.geometry import Pose
from lingodroids.mapping.estimate import Estimate
from lingodroids.mapping.experience_map import ExperienceMap
from lingodroids.mapping.routes import Routes


@pytest.fixture
def chart():
    """From 0 to 1 is a slow metre, or a quick detour by 2 and 3. Nothing leads to 4."""
    chart = ExperienceMap()
    for point in [(0, 0), (1, 0), (0, 3), (1, 3), (9, 9)]:
        chart.add(Pose(*point), time=0)
    for start, end, seconds in [(0, 1, 20.0), (0, 2, 6.0), (2, 3, 2.0), (3, 1, 6.0)]:
        step = chart.pose(start).to(chart.pose(end))
        chart.links.add(start, end, Estimate.within(step, 0.1, 0.1), seconds)
    return chart


def test_the_quickest_way_wins_over_the_shortest_in_both_directions(chart):
    assert Routes(chart, root=1).way_from(0) == [0, 2, 3, 1]
    assert Routes(chart, root=0).way_from(1) == [1, 3, 2, 0]


def test_travel_times_add_up_and_are_infinite_where_no_link_leads(chart):
    assert Routes(chart, root=0).seconds.tolist() == [0, 14, 6, 8, math.inf]


@pytest.mark.parametrize(("delay", "way", "seconds"), [(5, [0, 2, 3, 1], 19), (7, [0, 1], 20)])
def test_a_blocked_way_is_avoided_once_its_delay_outweighs_the_saving(chart, delay, way, seconds):
    routes = Routes(chart, root=1, seconds=np.array([20, 6, 2 + delay, 6]))
    assert (routes.way_from(0), routes.seconds[0]) == (way, seconds)


def test_a_map_of_one_experience_has_a_way_of_one():
    chart = ExperienceMap()
    assert Routes(chart, chart.add(Pose(), time=0)).way_from(0) == [0]
