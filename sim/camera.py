"""The 360° camera: a cylindrical grey panorama, under light that changes."""

import math
from typing import Annotated

import msgspec
import numpy as np
from numpy.typing import NDArray

from lingodroids.geometry import Floats, Pose
from lingodroids.kernels import pixel_kernel
from lingodroids.planar import fan
from lingodroids.settings import Fraction, NonNegative, Settings
from lingodroids.sim.floor_plan import CEILING
from lingodroids.sim.rays import HEIGHT, cast
from lingodroids.sim.textures import TEXEL
from lingodroids.sim.world import STRIP_START

COLUMNS, ROWS = 180, 32  # square pixels, 2° wide, with the horizon in the middle
PIXEL = math.tau / COLUMNS
EYE_HEIGHT = 0.7
LAYERS = 3  # a desk, the shelf behind it, and the wall behind that
LAMP_SPACING = 2.4
EXPOSURE = 190


class CameraSettings(Settings, frozen=True):
    rate_hz: Annotated[float, msgspec.Meta(ge=2, le=1000)] = 5.0  # a slower one counts as silent
    noise: NonNegative = 5.0  # grey levels of 255
    light_swing: Fraction = 0.3


class Light:
    """Daylight that swells and moves round the building, and lamps that people switch."""

    def __init__(self, swing: float, rng: np.random.Generator) -> None:
        self._swing = swing
        self._phases = rng.uniform(0, math.tau, 3).tolist()

    def at(self, now: float) -> tuple[float, float, float]:
        """The overall level, and the daylight's pull along x and y."""
        clouds, sun, lamps = self._phases
        level = 1 + self._swing * math.sin(now / 97 + clouds) * math.sin(now / 410 + sun)
        if math.sin(now / 230 + lamps) > 0.7:
            level *= 1 - self._swing
        direction = sun + now / 3000
        return level, self._swing * math.cos(direction), self._swing * math.sin(direction)


class Camera:
    def __init__(self, settings: CameraSettings, light: Light, rng: np.random.Generator) -> None:
        self._period = 1 / settings.rate_hz
        self._due = 0.0
        self._light = light
        self._rng = rng
        # A window at a random offset is as good as fresh noise, and far cheaper.
        self._noise = rng.normal(0, settings.noise, 16 * COLUMNS * ROWS).astype(np.float32)

    def capture(
        self, now: float, pose: Pose, faces: Floats, strip: Floats
    ) -> NDArray[np.uint8] | None:
        """A frame, if one is due. Ahead is in the middle, and left on the left."""
        if now < self._due - 1e-6:
            return None
        self._due = (math.floor(now / self._period + 1e-6) + 1) * self._period
        noise = self._noise[int(self._rng.random() * (len(self._noise) - COLUMNS * ROWS)) :]
        x, y, heading = map(float, pose)  # whole numbers would compile the kernel again
        return _render(faces, strip, x, y, heading, *self._light.at(now), noise)


@pixel_kernel
def _render(
    faces: Floats,
    strip: Floats,
    x: float,
    y: float,
    heading: float,
    level: float,
    pull_x: float,
    pull_y: float,
    noise: Floats,
) -> NDArray[np.uint8]:
    first = heading - math.pi + PIXEL / 2
    cos, sin = fan(first, PIXEL, COLUMNS)
    shades = _floor_and_ceiling(x, y, cos, sin)

    over, painted = np.zeros(COLUMNS), np.zeros(COLUMNS, np.int64)
    for _ in range(LAYERS):
        ranges, hits = cast(faces, x, y, first, PIXEL, over)
        for column in range(COLUMNS):
            face, distance = hits[column], max(ranges[column], 0.01)
            if face < 0:
                continue
            dx, dy = faces[face, 2] - faces[face, 0], faces[face, 3] - faces[face, 1]
            length = math.sqrt(dx * dx + dy * dy)
            ray_x, ray_y = distance * cos[column], distance * sin[column]
            along = ((x + ray_x - faces[face, 0]) * dx + (y + ray_y - faces[face, 1]) * dy) / length
            texel = int(faces[face, STRIP_START] + max(along, 0.0) / TEXEL)
            lit = 1 + 0.5 * np.sign(ray_x * dy - ray_y * dx) * (pull_x * dy - pull_y * dx) / length
            rise = PIXEL * distance
            bottom = max(painted[column], math.ceil(ROWS / 2 - 0.5 - EYE_HEIGHT / rise))
            top = min(ROWS, math.ceil(ROWS / 2 - 0.5 + (faces[face, HEIGHT] - EYE_HEIGHT) / rise))
            height = (EYE_HEIGHT + (bottom + 0.5 - ROWS / 2) * rise) / TEXEL
            for row in range(np.uint64(bottom), np.uint64(max(top, 0))):
                shade = strip[np.uint64(texel), np.uint64(min(int(height), strip.shape[1] - 1))]
                shades[row, column] = np.float32(lit) * shade
                height += rise / TEXEL
            over[column], painted[column] = faces[face, HEIGHT], max(painted[column], top)

    frame = np.empty((ROWS, COLUMNS), np.uint8)
    pixels, backwards, gain = frame.reshape(-1), shades.reshape(-1), np.float32(EXPOSURE * level)
    for pixel in range(ROWS * COLUMNS):
        value = gain * backwards[np.uint64(ROWS * COLUMNS - 1 - pixel)] + noise[pixel]
        pixels[pixel] = min(max(np.int32(value), np.int32(0)), np.int32(255))
    return frame


@pixel_kernel
def _floor_and_ceiling(x: float, y: float, cos: Floats, sin: Floats) -> Floats:
    """Rows from the bottom up, and columns counter-clockwise."""
    shades = np.full((ROWS, COLUMNS), 0.35, np.float32)
    for row in range(ROWS // 2, ROWS):
        reach = (CEILING - EYE_HEIGHT) / ((row + 0.5 - ROWS / 2) * PIXEL)
        for column in range(COLUMNS):  # with no branch, for the CPU's vector unit
            u = (x + reach * cos[column]) / LAMP_SPACING
            v = (y + reach * sin[column]) / LAMP_SPACING
            lamp = (u - np.floor(u) < 0.25) & (v - np.floor(v) < 0.5)
            shades[row, column] = 1.1 if lamp else 0.75
    return shades
