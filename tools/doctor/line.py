"""A port whose traffic can be saved for a bug report."""

import json
import time
from collections.abc import Iterator
from typing import TextIO

from serial.tools.list_ports import comports

from lingodroids.onboard.ports import Port

STEP_S = 0.01
OPENING_S = 2.0


def ticks(seconds: float) -> Iterator[float]:
    """The time, at each step of so many seconds."""
    end = time.monotonic() + seconds
    while (now := time.monotonic()) < end:
        yield now
        time.sleep(STEP_S)


class Line(Port):
    def __init__(self, device: str, address: str, transcript: TextIO | None) -> None:
        super().__init__(address)
        self.heard = 0  # bytes
        self._device, self._transcript = device, transcript
        self._began = time.monotonic()
        for _ in ticks(OPENING_S):
            if not self.problem:
                break

    @property
    def is_absent(self) -> bool:
        """A server that has spoken may hang up when it is closed, and yet come back."""
        return bool(self.problem) and not self.heard

    def read(self) -> bytes:
        data = super().read()
        self.heard += len(data)
        self._save("rx", data)
        return data

    def write(self, data: bytes, baud: int) -> None:
        super().write(data, baud)
        self._save("tx", data)

    def why_unanswered(self, expected: str, power: str) -> str:
        others = ", ".join(port.device for port in comports() if port.device != self.address)
        elsewhere = f" This computer also has {others}." if others else ""
        if self.problem:
            return self.problem + elsewhere
        if self.heard:
            return (
                f"{self.address} sends bytes, but not {expected}'s at any baud rate. "
                f"It may be another device's port, or a bad cable.{elsewhere}"
            )
        return (
            f"{self.address} is silent at every baud rate. "
            f"{power}, and check the cable and that this is its port.{elsewhere}"
        )

    def _save(self, direction: str, data: bytes) -> None:
        if data and self._transcript:
            when = round(1000 * (time.monotonic() - self._began))
            record = {"device": self._device, "t": when, "dir": direction, "baud": self.baud}
            print(json.dumps(record | {"hex": data.hex()}), file=self._transcript)
