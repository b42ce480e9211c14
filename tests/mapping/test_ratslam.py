import itertools
import math

import numpy as np
import pytest

from lingodroids.errors import UserError
from lingodroids.geometry import Pose
from lingodroids.mapping import ratslam
from lingodroids.mapping.pose_cells import PoseCells
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.sim.floor_plan import FloorPlan, Furniture, Wall

OUTFITS = [("camera",), ("laser",), ("camera", "laser")]


@pytest.mark.parametrize("senses", OUTFITS)
def test_three_laps_end_with_far_less_error_than_odometry(rig, laps, senses):
    slam = RatSlam()
    rig.drive(slam, laps(3), senses)
    assert rig.wheels.length > 1
    assert slam.pose.length < 0.15
    assert rig.error(slam) < (0.03 if "laser" in senses else 0.1)


@pytest.mark.parametrize("senses", OUTFITS)
def test_the_veer_of_the_wheels_is_learned(rig, laps, senses):
    slam = RatSlam()
    rig.drive(slam, laps(6), senses)
    turn = slam.perception.odometer.correct(Pose(1.02, 0, math.radians(1))).heading
    assert abs(turn) < math.radians(0.4)


def test_known_ground_adds_few_experiences(rig, laps):
    slam = RatSlam()
    rig.drive(slam, laps(1))
    once = len(slam.map.live)
    rig.drive(slam, laps(4))
    assert once >= 14
    assert len(slam.map.live) < 1.2 * once


@pytest.mark.parametrize("has_wheels", [True, False])
@pytest.mark.parametrize("sense", ["camera", "laser"])
def test_standing_still_for_an_hour_of_changing_light_moves_nothing(rig, sense, has_wheels):
    slam, here = RatSlam(), Pose(4.6, 4.7)
    for now in range(0, 3600, 12):
        image, scan = (rig.shoot(here, now), None) if sense == "camera" else (None, rig.scan(here))
        pose = slam.update(now, Pose(3, 2, 1) if has_wheels else None, image, scan)
        assert pose == pytest.approx((0, 0, 0), abs=0.0 if has_wheels else 0.05)
    assert len(slam.map.poses) == 1


@pytest.mark.parametrize("senses", [("camera",), ("camera", "laser")])
def test_a_robot_that_is_carried_finds_itself_within_five_metres(rig, laps, senses):
    slam = RatSlam()
    rig.drive(slam, laps(2), senses)
    rig.drive(slam, [(7.8, 4.0), (7.8, 0.8), (6.2, 0.8)], senses)
    expected = rig.truths[0].to(rig.truths[-1])
    assert slam.pose.point == pytest.approx(expected.point, abs=0.25)


def false_closures_in_look_alike_corridors(rig_in):
    """Two corridors of shelves with the same window bay. The robot is carried to the second."""
    walls = [Wall([(0, y), (14, y)], "windows") for y in (-1, 1, 3.8, 5.8)]
    shelves = [
        Furniture(((start, y + side * 0.7), (end, y + side * 0.95)), "shelves", height=2.6)
        for y, side, (start, end) in itertools.product((0, 4.8), (-1, 1), ((0, 6.1), (7.9, 14)))
    ]
    rig, slam = rig_in(FloorPlan(walls=tuple(walls), furniture=tuple(shelves))), RatSlam()
    for y in (0, 4.8):
        rig.drive(slam, [(2, y), (12, y)])
    pairs = [(rig.truths[now], rig.truths[then]) for now, then in slam.revisits.items()]
    return sum(math.dist(now.point, then.point) > 1.5 for now, then in pairs)


def test_look_alike_corridors_close_falsely_only_when_pose_cells_are_bypassed(rig_in, monkeypatch):
    monkeypatch.setattr(ratslam, "INSISTENCE_M", 0)  # a second guard, which would hide the first
    assert false_closures_in_look_alike_corridors(rig_in) == 0
    monkeypatch.setattr(PoseCells, "step", lambda _, motion, believed, seen: [believed, *seen][-1])
    assert false_closures_in_look_alike_corridors(rig_in) > 0


def test_a_glimpse_of_a_look_alike_cannot_undo_an_old_doubt(rig, laps):
    """A blank frame loses track. Later, 1.6 m of the way shows pictures from the start."""
    slam, shoot = RatSlam(), rig.shoot

    def mirage(pose, now):
        if math.dist(pose.point, (6.0, 0.8)) < 0.15:
            return np.zeros((32, 180), np.uint8)
        is_alike = pose.x > 7.7 and 2.0 < pose.y < 3.6
        return shoot(Pose(4.7, 6.2 - pose.y, -math.pi / 2) if is_alike else pose, now)

    rig.shoot = mirage
    rig.drive(slam, laps(1)[:-1])
    assert rig.error(slam) < 0.25


@pytest.mark.parametrize("senses", OUTFITS)
def test_passing_through_doorways_raises_no_doubt(rig, senses):
    slam = RatSlam()
    rig.world.open_doors()
    rig.drive(
        slam, [(3.4, 1.2), (3.4, -1.6), (3.4, 0.8), (7.2, 0.8), (7.2, -1.6), (7.2, 1)], senses
    )
    assert not slam.map.links.table["doubtful"].any()


def test_before_any_reading_the_pose_is_the_odometry_since_the_start(rig):
    slam = RatSlam()
    slam.update(0.0, Pose(5, 5, math.pi / 2))
    assert slam.update(9.0, Pose(4, 8, math.pi / 2)) == pytest.approx((3, 1, 0))
    assert slam.map.locate(slam.here) == pytest.approx((3, 1))
    image = rig.shoot(Pose(4.6, 4.7))
    assert slam.update(10.0, Pose(4, 9, math.pi / 2), image) == pytest.approx((4, 1, 0))
    track = [pose for _, pose in slam.trajectory()]
    assert np.array(track) == pytest.approx(np.array([(0, 0, 0), (3, 1, 0), (4, 1, 0)]))


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        ({"odometry": Pose(math.nan)}, "must be numbers"),
        ({"image": np.zeros((32, 180, 3), np.uint8)}, "grey uint8"),
        ({"scan": np.zeros(181)}, "rows of x and y"),
    ],
)
def test_a_bad_frame_is_refused_and_leaves_no_trace(frame, cause):
    slam = RatSlam()
    with pytest.raises(UserError, match=cause):
        slam.update(0.0, **frame)
    assert slam.frames == 0
