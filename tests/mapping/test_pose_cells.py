import math

import pytest

from lingodroids.geometry import Pose
from lingodroids.mapping.pose_cells import PoseCells

STRIDE = Pose(0.2)
ELSEWHERE = Pose(5, 5, math.pi / 2)


class Walk:
    def __init__(self, *start):
        self.cells, self.believed = PoseCells(40, 36), Pose(*start)
        self.cells.reset(self.believed)

    def step(self, motion, *seen):
        self.believed = self.believed.then(motion)
        self.packet = self.cells.step(motion, self.believed, list(seen))

    def is_at(self, pose):
        return self.cells.share_cells(self.packet, pose)


def test_poses_share_cells_the_short_way_round():
    cells = PoseCells(40, 36)
    assert cells.share_cells(Pose(0.1, 15.9, 3.1), Pose(15.8, 0.3, -3.1))
    assert not cells.share_cells(Pose(0.1, 15.9, 3.1), Pose(15.4, 0.3, -3.1))
    assert not cells.share_cells(Pose(), Pose(0, 0, 0.4))


def test_the_packet_integrates_a_path_by_itself():
    cells, far = PoseCells(40, 36), Pose(8, 8, 3)
    for motion in [STRIDE] * 10 + [Pose(0, 0, math.pi / 4)] * 2 + [STRIDE] * 5:
        far = far.then(Pose(0, 1.3, 1))  # a belief that scatters, and so builds no rival
        packet = cells.step(motion, far, [])
    assert packet == pytest.approx((2, 1, math.pi / 2), abs=0.2)


def test_the_packet_crosses_the_networks_corner_whole():
    walk = Walk(0.6, 0.6, -0.75 * math.pi)
    for _ in range(10):
        walk.step(STRIDE)
    assert walk.packet.point == pytest.approx((16 - 0.81, 16 - 0.81), abs=0.15)


@pytest.mark.parametrize("stride", [0.2, 0.5, 1.5])
def test_odd_views_die_away_when_they_come_one_at_a_time(stride):
    walk = Walk()
    for step in range(1, 31):
        walk.step(Pose(stride), *[ELSEWHERE] * (step % 10 == 5))
        assert walk.is_at(walk.believed)


def test_a_run_of_views_that_agree_takes_over():
    walk = Walk()
    for step in range(8):
        walk.step(STRIDE, ELSEWHERE.then(Pose(0.2 * step)))
    assert walk.is_at(Pose(5, 6.4, math.pi / 2))


def test_staring_at_one_odd_view_moves_nothing():
    walk = Walk()
    for _ in range(50):
        walk.step(Pose(), ELSEWHERE)
    assert walk.is_at(Pose())
