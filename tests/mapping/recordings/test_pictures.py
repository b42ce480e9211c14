"""Folders of images and videos, and their odometry."""

import math
import os
import struct

import cv2
import numpy as np
import pytest

from lingodroids.geometry import Pose


def save(folder, *names):
    """Each image's grey level is its place among the names."""
    for level, name in enumerate(names):
        (folder / name).write_bytes(cv2.imencode(".png", np.full((6, 8, 3), level, np.uint8))[1])
    return folder


def levels(frames):
    return [int(frame.image[0, 0]) for frame in frames]


def film(path, codec="MJPG"):
    video = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*codec), 5, (64, 48))
    noise = np.random.default_rng(0).integers(0, 40, (20, 48, 64, 3), np.uint8)
    for number, grain in enumerate(noise):
        video.write(grain + 10 * number)
    video.release()
    return path


def test_images_come_grey_in_natural_order_at_ten_a_second(read, tmp_path, listener):
    save(tmp_path, "img2.png", "IMG9.PNG", "img10.png", "img10 é.png", "._img2.png", "Thumbs.db")
    frames = read(tmp_path, reporter=listener)
    assert levels(frames) == [0, 1, 2, 3]
    assert [frame.time for frame in frames] == [0, 0.1, 0.2, 0.3]
    assert (frames[0].image.shape, frames[0].odometry) == ((6, 8), None)
    assert listener.fractions == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    "stems", [("1305031102.175304", "1305031102.9"), ("1305031102175304000", "1305031102900000000")]
)
def test_names_that_are_times_give_the_times(read, tmp_path, stems):
    frames = read(save(tmp_path, *(f"{stem}.png" for stem in stems)))
    assert levels(frames) == [0, 1]
    assert [f"{frame.time:.6f}" for frame in frames] == ["1305031102.175304", "1305031102.900000"]


def test_a_deep_image_keeps_its_contrast(read, tmp_path):
    cv2.imwrite(tmp_path / "a.png", np.array([[0, 200, 1000]], np.uint16))
    assert read(tmp_path)[0].image.tolist() == [[0, 51, 255]]


@pytest.mark.parametrize("suffix", [".png", ".jpg"])
@pytest.mark.parametrize("kept", [0, 0.6])
def test_a_cut_image_is_named_after_the_good_ones(salvage, tmp_path, suffix, kept):
    image = np.random.default_rng(0).integers(0, 256, (60, 80), np.uint8)
    data = cv2.imencode(suffix, image)[1].tobytes()
    (tmp_path / f"1{suffix}").write_bytes(data)
    (tmp_path / f"2{suffix}").write_bytes(data[: int(kept * len(data))])
    frames, problem = salvage(tmp_path)
    assert len(frames) == 1
    assert f"2{suffix}, frame 1: the image is cut short" in problem


def test_a_stray_image_is_named(salvage, tmp_path):
    cv2.imwrite(save(tmp_path, "1.png") / "plan.png", np.zeros((9, 9), np.uint8))
    assert "plan.png, frame 1: its size differs" in salvage(tmp_path)[1]


def test_the_folders_odometry_gives_a_row_to_each_image(read, tmp_path, listener):
    save(tmp_path, "1.png", "2.png")
    (tmp_path / "labels.csv").write_text("hall\n")
    (tmp_path / "Odometry.CSV").write_text("time,x,y,heading\n7,0,0,0\n9,1,2,0.5\n")
    frames = read(tmp_path, reporter=listener)
    assert [frame[:2] for frame in frames] == [(7, Pose()), (9, Pose(1, 2, 0.5))]
    assert "Odometry.CSV" in listener.notes
    assert [frame.odometry for frame in read(tmp_path, no_odometry=True)] == [None, None]


def test_rows_that_name_their_images_may_come_in_any_order(read, salvage, tmp_path):
    save(tmp_path, "a.png", "b.png")
    (tmp_path / "a.csv").write_text("file,x,y,yaw\nC:\\run\\B.PNG,2,0,0\ngone.png,9,0,0\na,1,0,0\n")
    assert [frame.odometry.x for frame in read(tmp_path)] == [1, 2]
    assert "no row for c.png" in salvage(save(tmp_path, "c.png"))[1]


def test_an_accent_in_a_name_matches_however_it_is_spelt(read, tmp_path):
    folder = tmp_path / "2e étage"
    folder.mkdir()
    save(folder, "cafe\N{COMBINING ACUTE ACCENT} 1.png", "café 2.png")
    rows = "cafe\N{COMBINING ACUTE ACCENT} 2,2,0,0\nCAFÉ 1.png,1,0,0\n"
    (folder / "roues d'été.csv").write_text(f"file,x,y,yaw\n{rows}", "utf-8")
    assert [frame.odometry.x for frame in read(folder)] == [1, 2]


def test_an_image_past_the_limit_is_refused(salvage, tmp_path):
    os.truncate(save(tmp_path, "1.png") / "1.png", 100_000_001)
    assert "1.png is over the limit of 100 MB" in salvage(tmp_path)[1]


def test_odometry_is_interpolated_the_short_way_round(read, salvage, tmp_path, listener):
    save(tmp_path, "100.5.png", "110.0.png")
    (tmp_path / "a.csv").write_text("t,x,y,yaw\n100,0,0,3\n101,2,0,-3\n102,3,0,-3\n")
    frames = read(tmp_path, reporter=listener)
    assert np.abs(frames[0].odometry) == pytest.approx([1, 0, math.pi])
    assert frames[1].odometry.x == 3
    assert "frame 1 is at 110.000 s" in listener.notes
    (tmp_path / "a.csv").write_text("t,x,y,yaw\n0,0,0,3\n")
    assert "one clock" in salvage(tmp_path)[1]


def test_odometry_that_could_fit_several_ways_is_not_guessed(read, salvage, tmp_path):
    save(tmp_path, "1.png", "2.png")
    (tmp_path / "a.csv").write_text("t,x,y,yaw\n5,0,0,0\n6,1,0,0\n7,2,0,0\n")
    assert "3 rows for 2 frames" in salvage(tmp_path)[1]
    assert [(frame.time, frame.odometry.x) for frame in read(tmp_path, fps=2)] == [
        (5, 0),
        (5.5, 0.5),
    ]
    (tmp_path / "b.csv").touch()
    assert "a.csv, b.csv. Choose with --odometry" in salvage(tmp_path)[1]


@pytest.mark.parametrize(
    ("name", "codec"), [("a.AVI", "MJPG"), ("a.mp4", "mp4v"), ("a.mkv", "FFV1")]
)
def test_a_video_gives_each_frame_with_its_time(read, tmp_path, name, codec):
    frames = read(film(tmp_path / name, codec))
    assert [frame.time for frame in frames] == pytest.approx(np.arange(20) / 5)
    assert [frame.image.mean() for frame in frames] == pytest.approx(np.arange(20, 220, 10), abs=5)
    assert frames[0].image.shape == (48, 64)


def test_a_video_starts_with_its_odometry(read, tmp_path):
    (tmp_path / "a.csv").write_text("t,x,y,yaw\n100,0,0,0\n110,10,0,0\n")
    frames = read(film(tmp_path / "a.avi"), odometry=tmp_path / "a.csv", fps=2)
    assert (frames[-1].time, frames[-1].odometry.x) == (109.5, 9.5)


@pytest.mark.parametrize(
    ("name", "codec", "least"), [("a.avi", "MJPG", 5), ("a.mkv", "FFV1", 5), ("a.mp4", "mp4v", 0)]
)
def test_a_cut_video_names_the_frame(salvage, tmp_path, name, codec, least):
    data = film(tmp_path / name, codec).read_bytes()
    (tmp_path / name).write_bytes(data[: len(data) * 6 // 10])
    frames, problem = salvage(tmp_path / name)
    assert least <= len(frames) < 20
    assert f"{name}, frame {len(frames)}" in problem


def test_a_video_that_only_seems_short_is_whole(read, tmp_path):
    data = film(tmp_path / "a.mkv", "FFV1").read_bytes()
    seconds = [struct.pack(">d", milliseconds) for milliseconds in (4000, 6000)]
    assert seconds[0] in data
    (tmp_path / "long sound.mkv").write_bytes(data.replace(*seconds))
    assert len(read(tmp_path / "long sound.mkv")) == 20

    data = bytearray(film(tmp_path / "a.mp4", "mp4v").read_bytes())
    struct.pack_into(">I", data, data.index(b"elst") + 12, 2000)  # show only the first 2 s
    (tmp_path / "trimmed.mp4").write_bytes(data)
    assert len(read(tmp_path / "trimmed.mp4")) == 10
