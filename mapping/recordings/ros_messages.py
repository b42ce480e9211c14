"""ROS messages in our terms. `rosbags` builds their classes from each bag, so they are untyped."""

import math
from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from lingodroids.geometry import Floats
from lingodroids.mapping.recordings.observation import MAX_COORDINATE, Grey, returns
from lingodroids.mapping.recordings.pictures import decode, to_bytes

# From sensor_msgs/image_encodings: the channels, the bytes in each, and the way to grey.
# OpenCV names a Bayer pattern from the second row and column.
ENCODINGS: dict[str, tuple[int, int, int | None]] = {
    "8uc1": (1, 1, None),
    "8uc3": (3, 1, cv2.COLOR_BGR2GRAY),
    **dict.fromkeys(("yuv422", "uyvy"), (2, 1, cv2.COLOR_YUV2GRAY_UYVY)),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (2, 1, cv2.COLOR_YUV2GRAY_YUY2)),
    **{
        f"{name}{8 * depth}": (channels, depth, conversion)
        for name, channels, conversion in (
            ("mono", 1, None),
            ("rgb", 3, cv2.COLOR_RGB2GRAY),
            ("bgr", 3, cv2.COLOR_BGR2GRAY),
            ("rgba", 4, cv2.COLOR_RGBA2GRAY),
            ("bgra", 4, cv2.COLOR_BGRA2GRAY),
            ("bayer_rggb", 1, cv2.COLOR_BayerBG2GRAY),
            ("bayer_bggr", 1, cv2.COLOR_BayerRG2GRAY),
            ("bayer_gbrg", 1, cv2.COLOR_BayerGR2GRAY),
            ("bayer_grbg", 1, cv2.COLOR_BayerGB2GRAY),
        )
        for depth in (1, 2)
    },
}


def stamp(message: Any, recorded_ns: int) -> float:
    """The time of capture, or of recording where the driver left that empty."""
    time = message.header.stamp
    return float(time.sec + time.nanosec / 1e9) or recorded_ns / 1e9


def picture(message: Any) -> Grey:
    """From an Image or a CompressedImage."""
    if not hasattr(message, "encoding"):
        return decode(message.data)
    if message.encoding.lower() not in ENCODINGS:
        raise ValueError(f"the encoding {message.encoding!r} is not a grey or colour picture")
    channels, depth, conversion = ENCODINGS[message.encoding.lower()]
    rows = message.data.reshape(message.height, message.step)[:, : message.width * channels * depth]
    pixels = np.ascontiguousarray(rows).view(f"{'>' if message.is_bigendian else '<'}u{depth}")
    image = pixels.astype(f"u{depth}").reshape(message.height, message.width, channels)
    if not image.size:
        raise ValueError("the image is empty")
    return to_bytes(image[..., 0] if conversion is None else cv2.cvtColor(image, conversion))


def scan_points(message: Any, mount: Floats) -> Floats:
    """A LaserScan's returns in the robot's frame. Many drivers report a miss as the maximum."""
    limits = message.range_min, message.range_max or math.inf
    points = returns(
        message.ranges.astype(float), message.angle_min, message.angle_increment, *limits
    )
    carried: Floats = points @ mount[:2, :2].T + mount[:2, 3]
    # An upside-down laser sweeps clockwise.
    return carried if message.angle_increment * mount[2, 2] > 0 else carried[::-1].copy()


def motion(message: Any) -> tuple[float, ...]:
    """An Odometry's x, y, heading, speed and turn rate."""
    pose, twist = message.pose.pose, message.twist.twist
    q = pose.orientation
    heading = math.atan2(2 * (q.w * q.z + q.x * q.y), q.w**2 + q.x**2 - q.y**2 - q.z**2)
    place = pose.position.x, pose.position.y, heading
    if not all(abs(value) < MAX_COORDINATE for value in place):
        raise ValueError(f"{place} is not a possible pose")
    return *place, twist.linear.x, twist.angular.z


def frame_name(name: str) -> str:
    return name.lstrip("/")  # tf allowed a leading slash, and tf2 does not


class Frames:
    """The tree of coordinate frames, by the first word on each."""

    def __init__(self, transforms: Iterable[Any]) -> None:
        self._parents: dict[str, Any] = {}
        for transform in transforms:
            self._parents.setdefault(frame_name(transform.child_frame_id), transform)

    def mount(self, sensor: str, base: str) -> Floats | None:
        """The 4 by 4 matrix from the sensor's frame to the base's, if the two are joined."""
        above_base = self._ancestors(base)
        for frame, from_sensor in self._ancestors(sensor).items():
            if frame in above_base:
                matrix: Floats = np.linalg.solve(above_base[frame], from_sensor)
                return matrix
        return None

    def _ancestors(self, frame: str) -> dict[str, Floats]:
        frame, matrix = frame_name(frame), np.eye(4)
        chain: dict[str, Floats] = {}
        while frame not in chain:
            chain[frame] = matrix
            if link := self._parents.get(frame):
                shift, q, step = link.transform.translation, link.transform.rotation, np.eye(4)
                step[:3, :3] = Rotation.from_quat([q.x, q.y, q.z, q.w]).as_matrix()
                step[:3, 3] = shift.x, shift.y, shift.z
                frame, matrix = frame_name(link.header.frame_id), step @ matrix
        return chain
