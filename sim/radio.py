"""A wireless network that loses, repeats, delays and so reorders datagrams."""

import heapq
import itertools
import math
from collections import defaultdict
from typing import Annotated

import msgspec
import numpy as np

from lingodroids.settings import Fraction, NonNegative, Settings


class RadioSettings(Settings, frozen=True):
    loss: Annotated[float, msgspec.Meta(ge=0, le=0.9)] = 0.05  # with no radio, a run never ends
    duplicates: Fraction = 0.01
    median_delay: NonNegative = 0.004
    delay_spread: NonNegative = 1.4  # the log-normal's sigma: 1% of delays pass 100 ms


class Radio:
    def __init__(self, settings: RadioSettings, rng: np.random.Generator) -> None:
        self._settings = settings
        self._rng = rng
        self._order = itertools.count()
        self._in_flight: defaultdict[str, list[tuple[float, int, bytes]]] = defaultdict(list)

    def send(self, now: float, addressee: str, datagram: bytes) -> None:
        settings, rng = self._settings, self._rng
        if rng.random() < settings.loss:
            return
        for _ in range(2 if rng.random() < settings.duplicates else 1):
            delay = settings.median_delay * math.exp(settings.delay_spread * rng.standard_normal())
            heapq.heappush(self._in_flight[addressee], (now + delay, next(self._order), datagram))

    def arrivals(self, now: float, addressee: str) -> list[bytes]:
        """The datagrams that have reached the addressee since it last asked, earliest first."""
        in_flight = self._in_flight[addressee]
        arrived = []
        while in_flight and in_flight[0][0] <= now:
            arrived.append(heapq.heappop(in_flight)[2])
        return arrived
