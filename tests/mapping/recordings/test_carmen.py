import gzip
import math
import os

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.geometry import Pose
from lingodroids.mapping.recordings.carmen import MAX_BYTES, MAX_LINE


def flaser(ranges, time=1.5, robot="1 2 0.5", laser="9 9 1"):
    return f"FLASER {len(ranges)} {' '.join(map(str, ranges))} {laser} {robot} {time} host 7.25\n"


def robotlaser(ranges, time=1.5, laser="1 2 0", remissions="0", tail="0 0 0.5 0.3 1e6"):
    beams = f"0 -1.5707963 3.1415927 1.5707963 30 0.05 0 {len(ranges)} {' '.join(map(str, ranges))}"
    return f"ROBOTLASER1 {beams} {remissions} {laser} 1 2 0 {tail} {time} host 7.25\n"


LOG = (
    "# FLASER num_readings\nPARAM robot_frontlaser_offset 0.1 nohost 0\n"
    + "".join(
        f"ODOM 0 0 0 0 0 0 {time} host 1.0\n{flaser([1, 2, time], time)}NEFF 30\n"
        for time in (1, 2, 3)
    )
    + robotlaser([4, 5, 6], 4)
)


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    folder = tmp_path_factory.mktemp("carmen")

    def write(content, name="a.log"):
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder / name

    return write


def plain(frames):
    return [(frame.time, frame.odometry, frame.scan.tolist()) for frame in frames]


@pytest.mark.parametrize(
    ("beams", "first", "last"),
    [
        (180, -90, 89),
        (181, -90, 90),
        (360, -90, 89.5),
        (361, -90, 90),
        (401, -50, 50),
        (5, -90, 90),
    ],
)
def test_the_count_of_beams_gives_their_angles(read, write, beams, first, last):
    [frame] = read(write(flaser([2] * beams)))
    angles = np.degrees(np.arctan2(frame.scan[:, 1], frame.scan[:, 0]))
    assert angles == pytest.approx(np.linspace(first, last, beams))
    assert (frame.time, frame.odometry, frame.image) == (1.5, Pose(1, 2, 0.5), None)


def test_parameters_place_the_laser_and_limit_its_range(read, write):
    parameters = {
        "robot_frontlaser_offset": 0.2,
        "robot_front_laser_max": 8,
        "laser_front_laser_resolution": 90,
        "robot_name": "any words",
    }
    head = "".join(f"PARAM {name} {value} 1 host 1\n" for name, value in parameters.items())
    [frame] = read(write(head + flaser([1, 8, 2, 0, 3])))
    assert frame.scan == pytest.approx(np.array([[-0.8, 0], [2.2, 0], [-2.8, 0]]))


def test_misses_are_left_out(read, write):
    [frame] = read(write(flaser([81.83, "nan", 3, "inf", -1])))
    assert frame.scan == pytest.approx(np.array([[3, 0]]))


@pytest.mark.parametrize("form", [{}, {"remissions": "3 7 8 9"}, {"tail": "0 0 0.5 0.3"}])
def test_the_new_format_states_its_angles_range_and_mount(read, write, form):
    [frame] = read(write(robotlaser([1, 29.99, 2], laser="1.3 2 0", **form)))
    assert frame.scan == pytest.approx(np.array([[0.3, -1], [0.3, 2]]), abs=1e-6)
    assert (frame.time, frame.odometry) == (1.5, Pose(1, 2, 0))


@pytest.mark.parametrize("kinds", [(flaser, robotlaser), (robotlaser, flaser)])
def test_a_scan_in_both_formats_is_one_frame_even_standing_still(read, write, kinds):
    log = "".join(kind([1, 2, 3], time) for time in (1, 2, 3) for kind in kinds)
    assert [frame.time for frame in read(write(log))] == [1, 2, 3]


@given(st.lists(st.integers(0, 2 * 10**15), min_size=1, max_size=8))
def test_times_keep_their_order_and_their_microseconds(read, write, microseconds):
    stamps = [f"{time // 10**6}.{time % 10**6:06}" for time in microseconds]
    frames = read(write("".join(flaser([1, 2], stamp) for stamp in stamps)))
    assert [f"{frame.time:.6f}" for frame in frames] == stamps


@pytest.mark.parametrize(
    "save",
    [
        lambda log: log.replace("\n", "\r\n"),
        lambda log: log.replace("\n", "\r"),
        lambda log: log.replace("\n", " \n\n").replace(" ", "\t"),
        lambda log: "\ufeff" + log.partition("\n")[2],
        lambda log: "# Büro\n".encode("latin-1") + log.encode(),
        str.lower,
        str.upper,
        str.rstrip,
    ],
)
def test_an_edited_log_reads_like_the_original(read, write, save):
    assert plain(read(write(save(LOG)))) == plain(read(write(LOG)))


def test_a_gzipped_log_reads_alike_and_keeps_what_precedes_a_cut(read, salvage, write, listener):
    packed = gzip.compress(LOG.encode())
    assert plain(read(write(packed, "a.log.GZ"), reporter=listener)) == plain(read(write(LOG)))
    assert listener.fractions[-1] == 1
    frames, problem = salvage(write(packed[:-12], "a.log.gz"))
    assert len(frames) == 3
    assert "a.log.gz, line 12: the gzip data is cut short" in problem


@given(st.integers(0, len(LOG)))
def test_a_log_cut_anywhere_gives_only_true_frames(read, salvage, write, length):
    frames, problem = salvage(write(LOG[:length]))
    assert plain(frames) == plain(read(write(LOG)))[: len(frames)]
    *whole, last = LOG[:length].split("\n")
    assert len(frames) >= sum(line.startswith("FLASER") for line in whole)
    if last.startswith(("F", "O", "R")) and "host " not in last:
        assert f"line {len(whole) + 1}:" in problem


@given(st.integers(0, len(LOG)), st.integers(0, 5), st.binary(max_size=4) | st.just(b" nan "))
def test_any_damage_gives_finite_frames_or_a_message(salvage, write, at, lost, noise):
    frames, problem = salvage(write(LOG.encode()[:at] + noise + LOG.encode()[at + lost :]))
    assert frames or "a.log" in problem
    for frame in frames:
        assert np.isfinite([frame.time, *frame.odometry, *frame.scan.flat]).all()


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (flaser([1, "1,5"]), "'1,5'"),
        (flaser([1, 2], robot="nan 0 0"), "nan"),
        (flaser([1, 2], robot="1e30 0 0"), "1e+30"),
        (flaser([1, 2]).replace("2", "1", 1), "13 fields, where 12 belong"),
        ("FLASER 99999999999999 1 2\n", "cut short"),
        ("FLASER -2 1 2\n", "count"),
        ("\0\0\0", "not UTF-8 text"),
        pytest.param("x" * (MAX_LINE + 1), "limit", id="long"),
    ],
)
def test_a_bad_line_is_named_after_the_good_ones(salvage, write, line, cause):
    frames, problem = salvage(write(flaser([1, 2]) + line))
    assert len(frames) == 1
    assert "a.log, line 2: " in problem
    assert cause in problem


def test_a_log_past_the_limit_is_refused_unread(salvage, write):
    path = write(LOG, "huge.log")
    os.truncate(path, MAX_BYTES + 1)
    frames, problem = salvage(path)
    path.unlink()
    assert not frames and "huge.log is over the limit of 10 GB" in problem


def test_the_intel_log(read, shared):
    frames = read(shared / "mapping" / "intel_lab" / "intel.clf")
    assert len(frames) == 910
    assert (np.diff([frame.time for frame in frames]) < 0).sum() == 4
    assert frames[0].odometry == pytest.approx((0.698, -0.015, -0.463373))
    assert frames[0].scan[0] == pytest.approx((0, -1.09))
    assert max(math.hypot(*point) for frame in frames for point in frame.scan) < 80
