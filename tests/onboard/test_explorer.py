import numpy as np
import pytest

from lingodroids.mapping.ratslam import RatSlam
from lingodroids.onboard.explorer import explore
from lingodroids.onboard.marks import Marks
from lingodroids.onboard.navigator import Navigator
from lingodroids.onboard.reflex import Senses
from lingodroids.onboard.surroundings import MEMORY_S


class Hemmed(Navigator):
    """It sees open floor all round, and gets nowhere."""

    def __init__(self):
        super().__init__(RatSlam(), Marks(), 0.4, True, np.random.default_rng(0))
        self.goals = []

    def travel(self, goal, gives_up):
        self.goals.append(goal)
        yield


@pytest.mark.parametrize(("is_again", "tries"), [(False, 1), (True, 2)])
def test_once_the_doors_are_open_each_blocked_lead_gets_one_more_try(is_again, tries):
    navigator = Hemmed()
    for _ in explore(navigator, is_again):
        navigator.now += 0.1
    assert len(set(navigator.goals)) >= 8
    assert {navigator.goals.count(goal) for goal in navigator.goals} == {tries}


def test_what_it_sees_after_a_long_stop_is_not_faded_for_that_stop():
    navigator = Hemmed()
    navigator.look()
    navigator.sense(10 * MEMORY_S, Senses([], []))
    navigator.surroundings.add_scan(navigator.odometry, np.full(181, 1.0))
    navigator.look()
    assert navigator.surroundings.clearance_at(np.array([[1.0, 0.0]])) < 0.1
