"""Finding the mirror, in the simulator's panoramas as a mirror would show them."""

import cv2
import numpy as np
import pytest

from lingodroids.errors import UserError
from lingodroids.geometry import Pose
from lingodroids.onboard.mirror import MirrorSettings, unwrap
from lingodroids.sim.camera import Camera, CameraSettings, Light
from lingodroids.sim.world import World, read_floor_plan
from lingodroids.tools.calibrate.camera import camera
from lingodroids.tools.calibrate.mirror_finder import find_mirror
from lingodroids.tools.calibrate.storage import load_calibration, save_calibration
from lingodroids.tools.site import read_site, write_key


def panorama(pose):
    rng, world = np.random.default_rng(0), World(read_floor_plan("office"))
    return Camera(CameraSettings(), Light(0, rng), rng).capture(0, pose, world.faces, world.strip)


def reflected(view, x, y, inner, outer, outside=20):
    """A 640 by 480 picture from below, with ahead at the top."""
    down, across = np.mgrid[:480, :640].astype(np.float32) + 0.5
    radius, clockwise = np.hypot(across - x, down - y), np.arctan2(across - x, y - down)
    columns, rows = 90 - clockwise * 90 / np.pi, 32 * (outer - radius) / (outer - inner)
    ring = cv2.remap(view, columns - 0.5, rows - 0.5, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
    return np.select([radius < inner, radius < outer], [10.0, ring], outside).astype(np.uint8)


def in_pixels(mirror):
    radii = mirror.inner_radius, mirror.outer_radius
    return 640 * mirror.centre_x, 480 * mirror.centre_y, *(480 * each for each in radii)


@pytest.fixture
def site(tmp_path):
    robots = [
        f"robots.{name} = {{address = '127.0.0.1:{port}', camera = '{tmp_path}/film.avi'}}"
        for port, name in enumerate(("alpha", "beta"), 2)
    ]
    (tmp_path / "site.toml").write_text("\n".join(["host = '127.0.0.1:1'", *robots]))
    write_key(tmp_path)
    return read_site(tmp_path)


@pytest.mark.parametrize("cluttered", [False, True])
@pytest.mark.parametrize(
    ("pose", "ring"),
    [
        (Pose(4.2, 4.7, 0), (320, 240, 60, 230)),
        (Pose(0.7, 6.4, 1), (371, 205, 35, 170)),
        (Pose(7.8, 2.5, 2), (255, 268, 80, 200)),
    ],
)
def test_the_ring_is_found_and_unwraps_to_what_was_seen(pose, ring, cluttered):
    view = panorama(pose)
    ceiling = cv2.resize(np.random.default_rng(1).uniform(0, 255, (12, 16)), (640, 480))
    picture = reflected(view, *ring, ceiling if cluttered else 20)
    found = find_mirror(picture, MirrorSettings())
    assert in_pixels(found) == pytest.approx(np.add(ring, (0, 0, 4, -4)), abs=2)
    assert np.corrcoef(unwrap(picture, found).ravel(), view.ravel())[0, 1] > 0.9


def test_a_mirror_larger_than_the_picture_is_cut_to_fit():
    picture = reflected(panorama(Pose(4.2, 4.7, 0)), 320, 230, 70, 265)
    assert in_pixels(find_mirror(picture, MirrorSettings()))[3] == pytest.approx(230, abs=2)


def test_the_command_keeps_the_rest_of_the_file(site, film, call):
    picture = reflected(panorama(Pose(4.2, 4.7, 0)), 300, 250, 50, 210)
    film(site.folder / "film.avi", cv2.resize(picture, (320, 240), interpolation=cv2.INTER_AREA))
    save_calibration(site, "alpha", {"audio": {"volume": 0.5}, "mirror": {"ahead_deg": 30.0}})
    result = call("calibrate", "camera", "alpha", cwd=site.folder)
    assert result.returncode == 0, result.stderr
    saved = load_calibration(site, "alpha")
    assert (saved.audio.volume, saved.mirror.ahead_deg) == (0.5, 30)
    assert in_pixels(saved.mirror) == pytest.approx((300, 250, 54, 206), abs=3)
    assert cv2.imread(site.folder / "alpha-camera.png").shape == (675 + 160, 900, 3)


def test_a_picture_with_no_mirror_saves_no_settings(site, film):
    film(site.folder / "film.avi", cv2.resize(panorama(Pose(4.2, 4.7, 0))[:, :45], (320, 240)))
    with pytest.raises(UserError, match="No mirror's rim"):
        camera("alpha", site=site.folder)
    assert not site.calibration_file("alpha").exists()
