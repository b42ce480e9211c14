import math

import cv2
import numpy as np
from ruamel.yaml import YAML

from lingodroids.geometry import Pose
from lingodroids.mapping.occupancy import MAX_SIDE, OCCUPIED, Scans, write_map_server

WALL = np.column_stack([np.full(200, 2.02), np.linspace(-1, 1, 200)])


def test_map_server_finds_the_wall_where_the_final_pose_puts_it(tmp_path):
    scans = Scans()
    scans.add(1, Pose(), WALL)
    write_map_server(scans.grid([Pose(), Pose(-7, 3, math.pi / 2)]), tmp_path / "map.yaml")
    meta = YAML(typ="safe").load(tmp_path / "map.yaml")
    image = cv2.imread(tmp_path / meta["image"], cv2.IMREAD_UNCHANGED)

    def state(*point):
        column, row = (np.subtract(point, meta["origin"][:2]) // meta["resolution"]).astype(int)
        chance = (255 - image[-1 - row, column]) / 255
        return (
            100 if chance > meta["occupied_thresh"] else 0 if chance < meta["free_thresh"] else -1
        )

    assert [state(-7.2, y) for y in (3.1, 4.5, 5.02, 5.2)] == [-1, 0, 100, -1]
    assert (meta["negate"], meta["origin"][2]) == (0, 0)


def test_a_passer_by_leaves_no_wall():
    scans, poses = Scans(), [Pose(0, 0.11 * (frame % 2)) for frame in range(8)]
    for frame, pose in enumerate(poses):
        scans.add(frame, pose, WALL if frame else np.array([[1.0, 0.0]]))
    assert len(set(np.nonzero(scans.grid(poses).cells == OCCUPIED)[1])) == 1


def test_scans_from_a_standstill_or_with_no_near_return_are_not_kept():
    scans = Scans()
    scans.add(0, Pose(), WALL * 50)
    assert scans.grid([Pose()]) is None
    scans.add(1, Pose(), WALL)
    scans.add(2, Pose(0.01), -WALL)
    assert scans.grid([Pose()] * 3).origin[0] == -0.5


def test_a_vast_site_gets_coarser_cells():
    scans, poses = Scans(), [Pose(), Pose(5000)]
    for frame, pose in enumerate(poses):
        scans.add(frame, pose, WALL)
    grid = scans.grid(poses)
    assert MAX_SIDE / 2 < grid.cells.shape[1] <= MAX_SIDE
    assert grid.origin[0] + grid.cells.shape[1] * grid.resolution > 5002
