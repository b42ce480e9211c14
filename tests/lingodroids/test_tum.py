import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from lingodroids.geometry import Pose
from lingodroids.tum import write_tum


def test_a_line_is_time_position_and_quaternion_with_the_scalar_last(tmp_path):
    write_tum(tmp_path / "a.tum", [(1.5, Pose(2, -3.25, math.pi / 3))])
    assert (tmp_path / "a.tum").read_text() == "1.500000 2.0000 -3.2500 0 0 0 0.500000 0.866025\n"


def test_scipy_reads_back_every_heading_in_order(tmp_path):
    headings = [-3.1, -1.0, 0.0, 2.0, 3.1]
    write_tum(tmp_path / "a.tum", enumerate(Pose(0, 0, heading) for heading in headings))
    turns = Rotation.from_quat(np.loadtxt(tmp_path / "a.tum")[:, 4:]).as_rotvec()
    assert turns[:, 2] == pytest.approx(headings, abs=1e-5)
