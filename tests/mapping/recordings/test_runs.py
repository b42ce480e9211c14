import numpy as np
import pytest

from lingodroids.geometry import Pose
from lingodroids.mapping.recordings.runs import RecordedFrame
from lingodroids.runlog import RunLog

IMAGE = np.random.default_rng(0).integers(0, 256, (32, 180), np.uint8)
SCANS = [np.array([[1.5, -2.25]]), np.empty((0, 2)), None]


def write_log(folder, scans=SCANS):
    folder.mkdir()
    with RunLog(folder / "log.mcap") as log:
        for time, scan in enumerate(scans):
            log.write(
                time + 0.1, [RecordedFrame.of(time, Pose(np.float64(time), 2, 3), IMAGE, scan)]
            )
    return folder / "log.mcap"


@pytest.mark.parametrize("given", ["", "alpha", "alpha/log.mcap"])
def test_a_log_gives_back_what_the_mapper_was_given(read, tmp_path, given, listener):
    write_log(tmp_path / "alpha")
    write_log(tmp_path / "host", [])
    frames = read(tmp_path / given, reporter=listener)
    assert [frame[:2] for frame in frames] == [(time, Pose(time, 2, 3)) for time in range(3)]
    assert all(np.array_equal(frame.image, IMAGE) for frame in frames)
    assert all(map(np.array_equal, (frame.scan for frame in frames), SCANS, strict=True))
    assert listener.fractions[-1] == 1


def test_several_robots_or_no_recording_get_the_cure(salvage, tmp_path):
    write_log(tmp_path / "alpha", [])
    write_log(tmp_path / "beta", [])
    assert f"Give {tmp_path / 'alpha'} or {tmp_path / 'beta'}" in salvage(tmp_path)[1]
    assert "--record" in salvage(tmp_path / "alpha")[1]


def test_a_cut_or_damaged_log_keeps_the_frames_before(salvage, tmp_path):
    log = write_log(tmp_path / "alpha")
    data = log.read_bytes()
    last_image = data.rindex(b"iVBOR")  # how a PNG file starts, in base64
    for ending in (b"", b"A" + data[last_image + 1 :], b"!" + data[last_image + 1 :]):
        log.write_bytes(data[:last_image] + ending)
        frames, problem = salvage(log)
        assert len(frames) == 2
        assert "frame 2" in problem
        assert str(log) in problem
