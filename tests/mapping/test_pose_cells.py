import math

import pytest

from lingodroids.geometry import Pose
from lingodroids.mapping.pose_cells import SPAN, PoseCells, separation

STRIDE = Pose(0.2)
ELSEWHERE = Pose(5, 5, math.pi / 2)


def assert_near(packet, pose):
    distance, angle = separation(packet, pose)
    assert distance < 0.4
    assert angle < math.radians(10)


def walk(cells, motions):
    return [cells.step(motion, []) for motion in motions][-1]


def test_separation_is_measured_the_short_way_round():
    near = separation(Pose(0.1, SPAN - 0.1, 3.1), Pose(SPAN - 0.2, 0.3, -3.1))
    assert near == pytest.approx((0.5, math.tau - 6.2))


def test_the_packet_integrates_a_path():
    quarter_turn = [Pose(0, 0, math.pi / 4)] * 2
    packet = walk(PoseCells(), [STRIDE] * 15 + quarter_turn + [STRIDE] * 10)
    assert_near(packet, Pose(3, 2, math.pi / 2))


def test_the_packet_moves_along_its_own_heading_and_over_the_networks_edge():
    cells = PoseCells()
    cells.reset(Pose(0.6, 0.6, -0.75 * math.pi))
    assert_near(walk(cells, [STRIDE] * 10), Pose(-0.81, -0.81, -0.75 * math.pi))


def test_odd_views_die_away_when_they_come_one_at_a_time():
    cells = PoseCells()
    for step in range(1, 31):
        seen = ELSEWHERE if step % 10 == 5 else Pose(0.2 * step)
        assert_near(cells.step(STRIDE, [seen]), Pose(0.2 * step))


def test_one_odd_view_never_takes_over_even_if_no_other_view_follows():
    cells = PoseCells()
    walk(cells, [STRIDE] * 3)
    assert_near(cells.step(STRIDE, [ELSEWHERE]), Pose(0.8))
    assert_near(walk(cells, [STRIDE] * 10), Pose(2.8))


def test_a_run_of_views_that_agree_takes_over_and_carries_on():
    cells = PoseCells()
    for step in range(15):
        cells.step(STRIDE, [ELSEWHERE.then(Pose(0.2 * step))])
    assert_near(walk(cells, [STRIDE] * 5), Pose(5, 8.8, math.pi / 2))


def test_staring_at_one_odd_view_moves_nothing():
    cells = PoseCells()
    assert_near([cells.step(Pose(), [ELSEWHERE]) for _ in range(50)][-1], Pose())
