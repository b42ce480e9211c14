"""A folder of images, in natural order."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from lingodroids.errors import UserError
from lingodroids.mapping.recordings.observation import Observation, Reporter
from lingodroids.mapping.recordings.odometry_csv import read_odometry
from lingodroids.mapping.recordings.pairing import folded, in_order_of, with_odometry
from lingodroids.mapping.recordings.pictures import decode
from lingodroids.mapping.recordings.track import in_seconds
from lingodroids.settings import read_bytes

SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".pnm", ".ppm", ".tif", ".tiff", ".webp"}
MAX_IMAGE_BYTES = 100_000_000
DEFAULT_FPS = 10.0
# Seconds with a fraction, or a Unix time in whole s, ms, µs or ns.
TIME_AS_NAME = re.compile(r"\d+\.\d+|1\d{9}(\d{3}){0,3}")


def read_image_folder(
    folder: Path, odometry: Path | None, fps: float | None, reporter: Reporter
) -> Iterator[Observation]:
    files = _files(folder, SUFFIXES)
    if not files:
        raise UserError(
            f"{folder} holds no images, so there is nothing to map. "
            "Give the folder that the images are in, or a recording's own file."
        )
    stamped = fps is None and all(TIME_AS_NAME.fullmatch(file.stem) for file in files)
    if stamped:
        files.sort(key=lambda file: float(file.stem))
        times = in_seconds(np.array([float(file.stem) for file in files]))
    else:
        times = np.arange(len(files)) / (fps or DEFAULT_FPS)
    frames = _frames(files, times.tolist(), reporter)
    if odometry is None:
        return frames
    table = in_order_of(files, read_odometry(odometry))
    return with_odometry(frames, len(files), stamped or fps is not None, table, reporter)


def find_odometry(folder: Path) -> Path | None:
    tables = _files(folder, {".csv", ".tsv"})
    likely = [table for table in tables if "odo" in table.name.casefold()] or tables
    if len(likely) > 1:
        names = ", ".join(table.name for table in likely)
        raise UserError(f"{folder} holds {names}. Choose with --odometry, or add --no-odometry.")
    return likely[0] if likely else None


def _files(folder: Path, suffixes: set[str]) -> list[Path]:
    # macOS leaves a hidden ._twin beside each file that it copies.
    visible = (file for file in folder.iterdir() if not file.name.startswith("."))
    return sorted((file for file in visible if file.suffix.lower() in suffixes), key=_natural)


def _natural(file: Path) -> tuple[list[str | int], str]:
    parts = re.split(r"(\d+)", folded(file.stem))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], file.name


def _frames(files: Sequence[Path], times: list[float], reporter: Reporter) -> Iterator[Observation]:
    shape = None
    for number, (file, time) in enumerate(zip(files, times, strict=True)):
        try:
            image = decode(read_bytes(file, MAX_IMAGE_BYTES))
            shape = shape or image.shape
            if image.shape != shape:
                raise ValueError(f"its size differs from that of {files[0].name}")
        except ValueError as error:
            raise UserError(f"{file}, frame {number}: {error}. Replace or remove it.") from error
        reporter.advance((number + 1) / len(files))
        yield Observation(time, image=image)
