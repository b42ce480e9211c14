import math

import numpy as np
import pytest

from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.messages import Trip
from lingodroids.geometry import Pose
from lingodroids.host.agenda import Stage
from lingodroids.host.ground import Ground
from lingodroids.host.journal import DoorsOpened, GoToPlayed, Surveyed
from lingodroids.host.results import Results
from lingodroids.messages import Game, Play, Snapshot
from lingodroids.onboard.pioneer import BODY_RADIUS
from lingodroids.sim.floor_plan import FloorPlan, Wall
from lingodroids.sim.ground import TrueGround
from lingodroids.sim.world import read_floor_plan

ROBOTS = ("ann", "bob")
OFFICE = read_floor_plan("office")
CENTRE, NORTH_EAST, SOUTH_EAST, SOUTH = (4.6, 4.7), (10.5, 6.0), (10.5, 2.4), (3.4, -1.5)


def ground(records, ann=(), bob=(), plan=OFFICE):
    """Each robot starts in the centre, and is at its next spot each second."""
    results = Results(ROBOTS, LanguageSettings())
    for record in (*records, DoorsOpened()):
        results.add(record)
    tracks = {
        robot: [(float(time), Pose(*spot)) for time, spot in enumerate([CENTRE, *spots])]
        for robot, spots in zip(ROBOTS, (ann, bob), strict=True)
    }
    return TrueGround(results, 1.5, plan, tracks)


def chance_in_a_square(side):
    r = 1.5 / side
    return math.pi * r**2 - 8 / 3 * r**3 + r**4 / 2


def test_chance_in_a_bare_square_room_is_the_textbooks():
    plan = FloorPlan(walls=(Wall([(0, 0), (9, 0), (9, 9), (0, 9), (0, 0)], thickness=0),))
    chance = ground([], plan=plan).luck(Stage.INITIAL).chance
    assert chance == pytest.approx(chance_in_a_square(9 - 2 * BODY_RADIUS), abs=0.005)


def test_without_the_truth_chance_comes_from_the_maps():
    points = [(x, y) for x in np.arange(0, 8.1, 0.25) for y in np.arange(0, 8.1, 0.25)]
    snapshot = Snapshot(0, points, [0.0] * len(points), [], {}, {})
    results = ground([Surveyed(Stage.EXPLORATION, each, snapshot) for each in ROBOTS]).results
    luck = Ground(results, 1.5).luck
    assert luck(Stage.INITIAL).chance == pytest.approx(chance_in_a_square(9), abs=0.005)
    assert luck(Stage.FINAL).chance is None


def test_open_doors_add_floor_and_lower_the_chance():
    office = ground([])
    assert office.floor(Stage.INITIAL).max(axis=0) == pytest.approx((8.75, 8.25), abs=0.1)
    assert office.floor(Stage.FINAL).max(axis=0) == pytest.approx((12.45, 8.25), abs=0.1)
    assert office.luck(Stage.FINAL).chance < 0.7 * office.luck(Stage.INITIAL).chance


def test_different_words_meet_only_within_earshot_and_not_through_a_wall():
    spots = {"west": (1.0, 4.7), "beside": (2.2, 4.7), "inner": (8.5, 3.5), "outer": (9.6, 3.5)}

    def survey(robot, frame, bend):
        own = frame.carry(np.array(list(spots.values())))
        own[-1] += bend  # so that a rigid fit would bring the last place through the wall
        points = [tuple(point) for point in own.tolist()]
        readings = dict(zip(spots, points, strict=True))
        snapshot = Snapshot(0, points, [1.0, 2.0, 3.0, 4.0], [], {}, {}, readings)
        return Surveyed(Stage.FURTHER_EXPLORATION, robot, snapshot)

    surveys = [survey("ann", Pose(3, -2, 2.0), 0), survey("bob", Pose(), (-1, 0))]
    luck = ground(surveys, spots.values(), spots.values()).luck(Stage.FINAL)
    assert luck.different_words == pytest.approx(2 / 12)


def test_a_closed_room_is_reached_when_both_meet_in_it_at_an_imagined_place():
    def game(second, imagined=True, heard=True):
        trip = Trip(second, "reya", began=True, found=True, heard=heard)
        order = Play(second, 60.0, second, Game.GO_TO, *ROBOTS, 0.0)
        return GoToPlayed(Stage.FINAL, 0.0, float(second), order, imagined, trip, trip)

    games = [game(1), game(2), game(3), game(4), game(5, heard=False), game(6, imagined=False)]
    ann = [NORTH_EAST, NORTH_EAST, CENTRE, (3.4, -0.6), SOUTH_EAST, SOUTH]
    bob = [NORTH_EAST, NORTH_EAST, CENTRE, (3.4, 0.6), SOUTH_EAST, SOUTH]
    assert ground(games, ann, bob).scores() == {"closed_rooms": 4, "closed_rooms_reached": 1}
