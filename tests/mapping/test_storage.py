import numpy as np
import pytest

from lingodroids.errors import UserError
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.storage import load_map, save_map

BOTH = ("camera", "laser")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "map.npz"


def contents(slam):
    chart, perception = slam.map, slam.perception
    memories = {name: views.memories for name, views in perception.senses.items()}
    arrays = chart.poses, chart.heirs, chart.live, chart.born, chart.links.table
    return slam.settings, slam.pose, slam.here, arrays, perception.odometer.knowledge, memories


@pytest.mark.parametrize("senses", [("camera",), ("laser",), BOTH])
def test_a_map_loads_exactly(rig, laps, path, senses):
    slam = RatSlam()
    rig.drive(slam, laps(2), senses)
    save_map(slam, path)
    np.testing.assert_equal(contents(load_map(path)), contents(slam))


def test_an_empty_map_loads(path):
    save_map(RatSlam(), path)
    assert load_map(path).map.poses.tolist() == [[0, 0, 0]]


@pytest.mark.parametrize("senses", [("camera",), ("laser",), BOTH])
def test_a_robot_switched_on_elsewhere_finds_itself_within_five_metres(rig, laps, path, senses):
    slam = RatSlam()
    rig.drive(slam, laps(2), senses)
    save_map(slam, path)
    slam = load_map(path)
    rig.drive(slam, [(7.8, 1.2), (7.8, 4.7), (6.5, 4.7)], senses)
    expected = rig.truths[0].to(rig.truths[-1])
    assert slam.pose.point == pytest.approx(expected.point, abs=0.25)


@pytest.mark.parametrize("kept", [0, 10, -200])
def test_a_cut_file_is_named_as_damaged(path, kept):
    save_map(RatSlam(), path)
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(UserError, match=r"map\.npz is damaged"):
        load_map(path)


def test_a_newer_format_asks_for_an_upgrade(path):
    np.savez(path, version=99)
    with pytest.raises(UserError, match="Upgrade"):
        load_map(path)
