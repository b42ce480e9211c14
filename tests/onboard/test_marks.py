import numpy as np
import pytest

from lingodroids.geometry import Place, Pose
from lingodroids.mapping.estimate import EXACTLY_HERE
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.messages import Mark
from lingodroids.onboard.marks import Bounds, Marks, share_before

LINES = np.array([[(1, -1), (1, 1)], [(3, -1), (3, 5)]], float)


@pytest.mark.parametrize(
    ("way", "share"),
    [
        ([(0, 0), (4, 0)], 0.25),
        ([(4, 0), (2, 0)], 0.5),
        ([(0, 2), (4, 2)], 0.75),
        ([(0, 0), (0.9, 0)], 1),
        ([(0, 0), (-4, 0)], 1),
        ([(0, -3), (0, 3)], 1),
        ([(2, 2), (2, 2)], 1),
    ],
)
def test_a_way_ends_at_the_first_line_that_it_meets(way, share):
    assert share_before(LINES, np.array([way], float)) == pytest.approx([share])
    assert share_before(LINES[:0], np.array([way], float)) == [1]


def test_undo_takes_back_a_begun_line_and_then_a_whole_one():
    marks, left = Marks(), []
    for experience in range(5):
        marks.add(Mark("line"), Place(experience))
    for _ in range(4):
        marks.add(Mark("undo"), Place(9))
        left.append(len(marks.ends))
    assert left == [4, 2, 0, 0]


def test_a_place_beyond_a_keep_out_line_has_no_route():
    slam, marks = RatSlam(), Marks()
    for x in range(1, 6):
        slam.anchor = slam.map.add(Pose(x), time=x)
        slam.map.links.add(x - 1, x, EXACTLY_HERE._replace(pose=Pose(1)), 3.0, False)
    bounds = Bounds(slam, marks)
    assert bounds.reachable((1, 0), 1) and bounds.reachable((4.5, 0), 1)
    marks.ends += [Place(0, 2.55, -1), Place(0, 2.55, 1)]
    assert bounds.reachable((4.5, 0), 1) and not bounds.reachable((1, 0), 1)
