import math

import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt

from lingodroids.geometry import Pose, distances
from lingodroids.onboard import local_paths
from lingodroids.onboard.pioneer import BODY_RADIUS
from lingodroids.onboard.surroundings import CELL, MEMORY_S, ROOMIEST, Surroundings

NO_LINES = np.zeros((0, 2, 2))


def wall(low, high):
    return np.column_stack([np.ones(200), np.linspace(low, high, 200)])


def having_felt(points):
    surroundings = Surroundings()
    surroundings.add_contact(0.0, points)
    surroundings.refresh((0.0, 0.0), NO_LINES)
    return surroundings


def test_a_path_goes_round_an_obstacle_with_room_for_the_body():
    path = local_paths.plan(having_felt(wall(-0.4, 0.4)), (0, 0), (2, 0), 0.1)
    assert math.dist(path[-1], (2, 0)) < 0.15
    assert min(distances(path, point).min() for point in wall(-0.4, 0.4)) > BODY_RADIUS


def test_a_path_stops_short_of_a_gap_that_is_too_narrow():
    jambs = np.vstack([wall(-3.5, -0.2), wall(0.2, 3.5)])
    assert local_paths.plan(having_felt(jambs), (0, 0), (2, 0), 0.1)[:, 0].max() < 1


def test_sonar_cannot_clear_what_was_felt_but_time_does():
    surroundings, spot = having_felt(wall(-0.1, 0.1)), np.array([[1.0, 0.0]])
    for _ in range(50):
        surroundings.add_echo(Pose(), 3, 3.0)
    surroundings.fade(1.0)
    surroundings.refresh((0.5, 0.0), NO_LINES)
    assert surroundings.clearance_at(spot) < 0.07
    surroundings.fade(MEMORY_S + 1)
    surroundings.refresh((0.5, 0.0), NO_LINES)
    assert surroundings.clearance_at(spot) == pytest.approx(ROOMIEST * CELL)


@pytest.mark.parametrize("occupied", [0.001, 0.02, 0.5])
def test_clearance_is_the_exact_distance_up_to_the_roomiest(occupied):
    surroundings = Surroundings()
    free = np.random.default_rng(0).random(surroundings.evidence.shape) > occupied
    surroundings.evidence[~free] = 1
    surroundings.refresh((0.0, 0.0), NO_LINES)
    exact = np.minimum(distance_transform_edt(free), ROOMIEST) * CELL
    assert surroundings.clearance == pytest.approx(exact, abs=1e-6)


def test_it_turns_on_the_spot_towards_a_path_behind_it():
    path = np.column_stack([np.linspace(0, -1, 18), np.linspace(0, 0.2, 18)])
    speed, turn_rate = local_paths.follow(path, Pose(), 0.4)
    assert speed == 0
    assert turn_rate > 0
