"""The camera on video files, and the mirror's geometry."""

from itertools import pairwise

import cv2
import numpy as np
import pytest

from lingodroids.onboard import camera as camera_module
from lingodroids.onboard.camera import Camera
from lingodroids.onboard.mirror import MirrorSettings, unwrap


@pytest.fixture
def hasty(monkeypatch):
    monkeypatch.setattr(camera_module, "PATIENCE_S", 0.5)


@pytest.mark.parametrize(
    ("settings", "row", "column"),
    [
        ({}, 0, 45),
        ({"mirrored": True}, 0, 135),
        ({"upside_down": True}, 1, 45),
        ({"ahead_deg": 90}, 0, 90),
    ],
)
def test_a_lamp_at_the_right_of_the_rim_is_high_on_the_left(settings, row, column):
    picture = cv2.circle(np.zeros((480, 640), np.uint8), (320 + 200, 240), 8, 255, -1)
    panorama = unwrap(picture, MirrorSettings(**settings))
    rows, columns = np.nonzero(panorama > 100)
    assert panorama.shape == (32, 180)
    assert (rows.mean() // 16, columns.mean() + 0.5) == (row, pytest.approx(column, abs=0.6))


def test_a_panorama_is_only_resized():
    picture = np.tile(np.arange(180, dtype=np.uint8).repeat(4), (128, 1))
    assert (unwrap(picture, MirrorSettings()) == np.arange(180)).all()


def test_frames_come_once_each_and_at_most_five_a_second(film, tmp_path):
    with Camera(film(tmp_path / "film.avi"), MirrorSettings()) as camera:
        frames = camera.wait_for(4)
        assert camera.problem == ""
    assert [(frame.image.shape, frame.image.dtype) for frame in frames] == [((32, 180), "u1")] * 4
    assert min(b.time - a.time for a, b in pairwise(frames)) >= 0.2


def test_a_frozen_camera_gives_one_frame(film, tmp_path, hasty):
    with Camera(film(tmp_path / "film.avi", noise=0), MirrorSettings()) as camera:
        assert len(camera.wait_for(2) + camera.wait_for(1)) == 1
        assert "repeats one picture" in camera.problem


def test_an_absent_camera_is_waited_for(film, tmp_path, hasty):
    with Camera(str(tmp_path / "video0.avi"), MirrorSettings()) as camera:
        assert camera.wait_for(1) == []
        assert "does not exist. Plug it in" in camera.problem
        film(tmp_path / "film.avi")
        (tmp_path / "film.avi").rename(tmp_path / "video0.avi")
        assert any(camera.wait_for(1) for _ in range(20))
