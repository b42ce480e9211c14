"""The paths from a speaker to a microphone in an office, as an impulse response."""

import math
from collections.abc import Callable, Iterator

import numpy as np

from lingodroids.dtmf.ranging import SPEED_OF_SOUND
from lingodroids.dtmf.tones import RATE
from lingodroids.geometry import Floats, Point

Obstruction = Callable[[Point, Point], tuple[int, int]]  # wall faces, furniture faces crossed

SPEAKER_HEIGHT, MICROPHONE_HEIGHT = 0.4, 0.5  # on a short mast above a P3-DX's deck
CEILING_HEIGHT = 2.7
ROOM_VOLUME = 76.5 * CEILING_HEIGHT  # the paper's central room
# Pressure reflection factors, sqrt(1 - absorption), for typical absorptions at 1 kHz.
FLOOR_REFLECTION = math.sqrt(1 - 0.3)  # thin carpet
CEILING_REFLECTION = math.sqrt(1 - 0.5)  # tiles
WALL_REFLECTION = math.sqrt(1 - 0.05)  # plasterboard
FURNITURE_FACE = 10 ** (-4 / 20)  # 8 dB behind a whole piece, as behind a low screen
LEAK = 10 ** (-6 / 20)  # of the reverberation beyond a wall, as if a door stood open close by
SINC_TAPS = np.arange(-7, 9)
NUDGE_M = 0.01  # to either side of a wall's face


class Echoes:
    def __init__(self, rt60_s: float, wall_loss_db: float, obstruction: Obstruction) -> None:
        self._obstruction = obstruction
        self._wall = 10 ** (-wall_loss_db / 20)
        # At Sabine's critical distance, the tail holds as much energy as the direct sound.
        critical_m = 0.057 * math.sqrt(ROOM_VOLUME / rt60_s)
        decay = 10 ** (-3 * np.arange(math.ceil(rt60_s * RATE)) / (rt60_s * RATE))
        self._tail = (decay / np.linalg.norm(decay) / critical_m).astype(np.float32)

    def response(
        self, source: Point, images: Floats, listener: Point, delay: float, rng: np.random.Generator
    ) -> Floats:
        """The pressure at the listener, where 1 is the source's at 1 m, `delay` seconds late."""
        walls, furniture = self._obstruction(source, listener) if source != listener else (0, 0)
        across, through = math.dist(source, listener), self._transmission(walls, furniture)
        rise, dip = MICROPHONE_HEIGHT - SPEAKER_HEIGHT, MICROPHONE_HEIGHT + SPEAKER_HEIGHT
        paths = [
            (across, rise, through),
            (across, dip, through * FLOOR_REFLECTION),
            (across, 2 * CEILING_HEIGHT - dip, self._transmission(walls, 0) * CEILING_REFLECTION),
            *((length, rise, gain) for length, gain in self._off_walls(source, images, listener)),
        ]
        along, up, gains = np.array(paths).T
        lengths = np.hypot(along, up)
        times = (delay + lengths / SPEED_OF_SOUND) * RATE - SINC_TAPS[0]
        taps = times.astype(int)[:, None] + SINC_TAPS
        offsets = taps - times[:, None]
        pulses = np.sinc(offsets) * np.cos(np.pi * offsets / len(SINC_TAPS)) ** 2
        onset = int(times[1])  # nothing scatters sooner than the floor does
        response = np.bincount(
            taps.ravel(), (pulses * (gains / lengths)[:, None]).ravel(), onset + len(self._tail)
        ).astype(np.float32)
        tail = self._tail * rng.standard_normal(len(self._tail), np.float32)
        response[onset : onset + len(tail)] += tail * LEAK if walls else tail
        return response

    def _transmission(self, walls: int, furniture: int) -> float:
        # One wall may be drawn as one face or as two.
        return self._wall ** math.ceil(walls / 2) * FURNITURE_FACE**furniture

    def _off_walls(
        self, source: Point, images: Floats, listener: Point
    ) -> Iterator[tuple[float, float]]:
        """The length and gain of each path with one bounce."""
        start, end = complex(*source), complex(*listener)
        for x, y in images.tolist():
            image = complex(x, y)
            clearance = abs(start - image) / 2
            if clearance < NUDGE_M:
                continue
            outward = (start - image) / (2 * clearance)
            depth = ((end - image) / outward).real
            if depth <= clearance:
                continue  # the listener is behind this wall
            bounce = image + (end - image) * clearance / depth
            nudge = NUDGE_M * outward
            front, back = ((z.real, z.imag) for z in (bounce + nudge, bounce - nudge))
            if self._obstruction(front, back)[0]:  # or else the wall ends short of the bounce
                legs = (self._obstruction(point, front) for point in (source, listener))
                through = math.prod(self._transmission(*crossed) for crossed in legs)
                yield abs(end - image), WALL_REFLECTION * through
