import pytest

from lingodroids.mapping.recordings import Topics


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("gone.mp4", {}, "No such file"),
        ("", {}, "holds no images"),
        ("a.log", {}, "nothing to map"),
        ("a.log.gz", {}, "nothing to map"),
        ("a.mp4", {}, "frame 0"),
        ("a.bag", {}, "empty"),
        ("a.mcap", {}, "nothing to map"),
        ("a.png", {}, "Give the folder"),
        ("a.log", {"fps": 5}, "--fps is for videos"),
        ("a.bag", {"odometry": "a.csv"}, "--odometry is for videos"),
        ("a.mp4", {"fps": 0}, "above 0"),
        ("a.mp4", {"topics": Topics(scan="/scan")}, "not a ROS bag"),
        ("a.mp4", {"odometry": "a.csv", "no_odometry": True}, "contradicts"),
    ],
)
def test_an_empty_input_or_a_wrong_option_is_an_error(salvage, tmp_path, name, options, cause):
    if name.startswith("a."):
        (tmp_path / name).touch()
    frames, problem = salvage(tmp_path / name, **options)
    assert not frames
    assert cause in problem
