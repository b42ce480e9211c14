"""A microphone and a speaker, as a full-duplex PyAudio stream that outlives a pulled cable."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, Self

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats
from lingodroids.onboard.hearing import Audio
from lingodroids.onboard.sound_stream import AudioSettings, SoundStream

PATIENCE_S = 1.0  # with no samples, before the device is opened afresh
STARTING_S = 2.0  # more, for the first samples
STDERR = 2


class SoundCard:
    """Times are those of `time.monotonic`."""

    def __init__(self, settings: AudioSettings, may_be_absent: bool = False) -> None:
        self.problem = ""  # why there are no samples, while the device is away
        self._settings = settings
        self._stream = SoundStream(settings)
        self._device = ExitStack()
        self._reopen()
        if self.problem and not may_be_absent:
            raise UserError(self.problem)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def play(self, samples: Floats) -> None:
        self._stream.play(samples)

    def read(self) -> Audio | None:
        if audio := self._stream.read():
            self.problem, self._reopen_at = "", time.monotonic() + PATIENCE_S
        elif time.monotonic() > self._reopen_at:
            self.problem = "The sound device gives no samples. Check its cable."
            self._reopen()
        if self._stream.needs_restart:
            self._reopen()
        return audio

    def _reopen(self) -> None:
        self._close()
        self._stream.interrupt()
        wait_s = PATIENCE_S
        try:
            self._open()
            wait_s += STARTING_S
        except UserError as error:
            self.problem = str(error)
        self._reopen_at = time.monotonic() + wait_s

    def _open(self) -> None:
        settings, pyaudio = self._settings, _pyaudio()

        def exchange(data: bytes, _count: int, _times: object, flags: int) -> tuple[bytes, int]:
            # Any overflow or underflow counts: a gap in a beep misleads as much as lost samples.
            block = self._stream.exchange(time.monotonic(), np.frombuffer(data, "f4"), bool(flags))
            return block.tobytes(), pyaudio.paContinue

        with _hushed(), ExitStack() as device:
            try:
                host = pyaudio.PyAudio()  # afresh, as PortAudio lists the devices only as it starts
                device.callback(host.terminate)
                found = [host.get_device_info_by_index(n) for n in range(host.get_device_count())]
                inputs, outputs = (
                    {each["name"]: each["index"] for each in found if each[channels]}
                    for channels in ("maxInputChannels", "maxOutputChannels")
                )
                host.open(
                    rate=settings.rate,
                    channels=1,
                    format=pyaudio.paFloat32,
                    input=True,
                    output=True,
                    input_device_index=choose("microphone", settings.microphone, inputs),
                    output_device_index=choose("speaker", settings.speaker, outputs),
                    frames_per_buffer=self._stream.block,
                    stream_callback=exchange,
                )
            except OSError as error:
                raise UserError(
                    f"Cannot open the sound devices at {settings.rate} Hz: {error}. "
                    "Close any program that uses them, or choose another rate."
                ) from error
            self._device = device.pop_all()

    def _close(self) -> None:
        with _hushed():
            self._device.close()


def choose(role: str, wanted: str, devices: Mapping[str, int]) -> int | None:
    """The one device whose name is, or else holds, what is wanted. None stands for the default."""
    if not devices:
        raise UserError(f"There is no {role}. Plug one in, and check the user's audio permissions.")
    if not wanted:
        return None
    if wanted in devices:
        return devices[wanted]
    matches = [name for name in devices if wanted.casefold() in name.casefold()]
    if len(matches) != 1:
        names = ", ".join(map(repr, matches or devices))
        count = "More than one" if matches else "No"
        raise UserError(f"{count} {role} is named {wanted!r}. Choose from: {names}.")
    return devices[matches[0]]


def _pyaudio() -> Any:
    try:
        import pyaudio
    except ImportError as error:
        raise UserError(
            "Sound devices need PyAudio. Install PortAudio's headers (on Debian, portaudio19-dev), "
            "and then the extra: pip install '.[robot]'"
        ) from error
    return pyaudio


@contextmanager
def _hushed() -> Iterator[None]:
    """ALSA prints a complaint about every device that it probes and does not find."""
    saved = os.dup(STDERR)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), STDERR)
        yield
    finally:
        os.dup2(saved, STDERR)
        os.close(saved)
