"""`lingodroids calibrate camera`."""

import math
import sys
from pathlib import Path

import cv2
import msgspec
import numpy as np

from lingodroids.errors import UserError
from lingodroids.mapping.senses.contrast import Image
from lingodroids.onboard.camera import Camera
from lingodroids.onboard.mirror import DETAILED, MirrorSettings, is_unwrapped, unwrap
from lingodroids.tools.calibrate.mirror_finder import find_mirror
from lingodroids.tools.calibrate.storage import load_calibration, save_calibration
from lingodroids.tools.site import HERE, read_site

SETTLING_FRAMES = 8  # a camera sets its exposure first
GREEN = (0, 200, 0)


def camera(robot: str, /, *, show: bool = False, site: Path = HERE) -> None:
    """Find the mirror's centre and radii, and save a picture of the panorama to look at.

    Parameters
    ----------
    robot
        This robot's name in the site file.
    show
        Only save the picture, with the settings as they are.
    site
        The site's folder.
    """
    home = read_site(site)
    mirror = load_calibration(home, robot).mirror
    with Camera(home.robot(robot).camera, mirror) as device:
        device.wait_for(SETTLING_FRAMES)
        picture, problem = device.picture, device.problem
    if picture is None:
        raise UserError(problem)
    preview = home.folder / f"{robot}-camera.png"
    if is_unwrapped(picture):
        print("This camera gives a panorama itself, so there is no mirror to find.")
    elif not show:
        if (found := find_mirror(picture, mirror)) is None:
            _save(preview, picture, mirror)
            raise UserError(
                f"No mirror's rim shows in {preview}. Light the room and centre the mirror, "
                f"or write [mirror] in {home.calibration_file(robot)} by hand."
            )
        mirror = found
        save_calibration(home, robot, {"mirror": msgspec.to_builtins(mirror)})
    for key, value in msgspec.to_builtins(mirror).items():
        print(f"{key} = {str(value).lower()}")
    _save(preview, picture, mirror)
    print(
        f"Look at {preview}. The panorama should be upright, with ahead and the horizon at its "
        "cross, and the robot's left on the left. If not, edit [mirror] and run this with --show.",
        file=sys.stderr,
    )


def _save(file: Path, picture: Image, mirror: MirrorSettings) -> None:
    """The picture with the ring and ahead marked, above the panorama."""
    columns, rows = DETAILED
    height = max(round(picture.shape[0] * columns / picture.shape[1]), 1)
    both = np.vstack([cv2.resize(picture, (columns, height)), unwrap(picture, mirror, DETAILED)])
    sheet = cv2.cvtColor(both, cv2.COLOR_GRAY2BGR)
    cv2.drawMarker(sheet, (columns // 2, height + rows // 2), GREEN, markerSize=rows // 2)
    if not is_unwrapped(picture):
        x, y = round(mirror.centre_x * columns), round(mirror.centre_y * height)
        for radius in (mirror.inner_radius, mirror.outer_radius):
            cv2.circle(sheet, (x, y), round(radius * height), GREEN)
        ahead, length = math.radians(mirror.ahead_deg), mirror.outer_radius * height
        tip = round(x + length * math.sin(ahead)), round(y - length * math.cos(ahead))
        cv2.arrowedLine(sheet, (x, y), tip, GREEN, tipLength=0.05)
    file.write_bytes(cv2.imencode(".png", sheet)[1].tobytes())
