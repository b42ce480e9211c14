"""Odometry in a CSV file, as people and spreadsheets save it."""

import csv
import itertools
import math
import re
from array import array
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Floats
from lingodroids.mapping.recordings.observation import MAX_COORDINATE
from lingodroids.mapping.recordings.track import dead_reckon, in_seconds
from lingodroids.settings import read_text

if TYPE_CHECKING:
    from _csv import Reader

MAX_BYTES = 100_000_000
MAX_TITLE_LINES = 100
DATE = "2024-03-01 10:00:00.5"
SEPARATORS = ",;\t| "
COMMENT = re.compile(r"#(?![A-Z][A-Z/])")  # but not a spreadsheet's #N/A or #VALUE!
GROUPED = re.compile(r"\D?[1-9]\d{0,2}[.,]\d{3}")  # 1.250 may be a thousand and more
SMALL = re.compile(r"\D?\d{1,3}")
MIN_INTERVAL_S = 2e-4  # no odometry is faster, and no spreadsheet's, in days, is slower

SECONDS = {"s": 1, "sec": 1, "secs": 1, "seconds": 1, "ms": 1e-3, "us": 1e-6, "ns": 1e-9}
METRES = {"m": 1, "metres": 1, "meters": 1, "cm": 0.01, "mm": 0.001}
RADIANS = {"rad": 1, "radians": 1} | dict.fromkeys(("deg", "degrees"), math.pi / 180)


def _per_second(units: dict[str, float]) -> dict[str, float]:
    return {unit + per: scale for unit, scale in units.items() for per in ("s", "ps")}


# Each quantity's names, and the units that may follow a name.
QUANTITIES: dict[str, tuple[str, dict[str, float]]] = {
    "image": ("image file filename", {}),
    "time": ("time t timestamp stamp", SECONDS),
    "x": ("x odomx posx", METRES),
    "y": ("y odomy posy", METRES),
    "heading": ("heading theta th yaw odomtheta", RADIANS),
    "speed": ("speed v vtrans linear linearvelocity", _per_second(METRES)),
    "turn_rate": ("turnrate w omega vrot angular angularvelocity yawrate", _per_second(RADIANS)),
}
TITLES = {
    name + unit: (quantity, scale)
    for quantity, (names, units) in QUANTITIES.items()
    for name in names.split()
    for unit, scale in [*units.items(), ("", None)]
}
POSE, VELOCITY = ("x", "y", "heading"), ("time", "speed", "turn_rate")


class Table(NamedTuple):
    path: Path
    poses: Floats
    times: Floats | None = None
    images: list[str] | None = None


class _Column(NamedTuple):
    position: int
    title: str
    scale: float | None  # None where the title names no unit


def read_odometry(path: Path) -> Table:
    lines = iter(read_text(path, MAX_BYTES).split("\n"))
    header_line, separator, titles = _find_header(path, lines)
    columns = _columns(path, titles)
    image = columns.pop("image", None)
    numbers, images = array("d"), []
    # A column's cells, for as long as each could be a whole number with its thousands marked.
    doubts: dict[str, list[str]] = {} if separator == "," else {each: [] for each in columns}
    rows = _rows(lines, separator)
    try:
        for row in rows:
            if not "".join(row).strip() or COMMENT.match(row[0]) or row == titles:
                continue
            if any(cell.strip() for cell in row[len(titles) :]):
                raise ValueError(f"it has {len(row)} cells, under {len(titles)} titles")
            row += [""] * (len(titles) - len(row))
            if not numbers and (measured := _with_units(columns, row)):
                columns = measured
                continue
            numbers.extend(_cell(row, *item, separator) for item in columns.items())
            for quantity, cells in list(doubts.items()):
                cells.append(row[columns[quantity].position].strip())
                if not (GROUPED.fullmatch(cells[-1]) or SMALL.fullmatch(cells[-1])):
                    del doubts[quantity]
            if image:
                images.append(row[image.position].strip())
    except (ValueError, csv.Error) as error:
        place = f"{path}, line {header_line + rows.line_num}"
        raise UserError(f"{place}: {error}. Correct that line.") from error
    if not numbers:
        raise UserError(f"{path} has no rows under its header. Fill it in, or add --no-odometry.")
    for quantity, cells in doubts.items():
        _check_thousands(path, columns[quantity], cells)
    values = dict(zip(columns, np.reshape(numbers, (-1, len(columns))).T, strict=True))
    if "time" in columns and columns["time"].scale is None:
        values["time"] = times = in_seconds(values["time"])
        if 0 < np.ptp(times) < MIN_INTERVAL_S * (len(times) - 1):
            raise UserError(
                f"{path}: `{columns['time'].title}` seems to count days, as spreadsheets do. "
                f"Give dates like {DATE}, or seconds under `time_s`."
            )
    return Table(path, _poses(path, columns, values), values.get("time"), images or None)


def _rows(lines: Iterator[str], separator: str) -> Reader:
    tidied = (line.strip() for line in lines) if separator == " " else lines
    return csv.reader(tidied, delimiter=separator, skipinitialspace=True)


def _meaning(title: str) -> tuple[str, float | None] | None:
    return TITLES.get(re.sub(r"[\W_]", "", title.casefold().replace("°", "deg")))


def _wanted(titles: list[str]) -> set[str]:
    """The quantities to read from under these titles: none, unless they give the motion."""
    found = {meaning[0] for meaning in map(_meaning, titles) if meaning}
    for motion in (POSE, VELOCITY):
        if found.issuperset(motion):
            return found & {"image", "time", *motion}
    return set()


def _find_header(path: Path, lines: Iterator[str]) -> tuple[int, str, list[str]]:
    for number, line in enumerate(itertools.islice(lines, MAX_TITLE_LINES), 1):
        line = line.lstrip("#% ")[: csv.field_size_limit()]
        for separator in SEPARATORS:
            if _wanted(titles := next(_rows(iter([line]), separator), [])):
                return number, separator, titles
    raise UserError(
        f"{path} has no header that names its odometry. Head its columns `time,x,y,heading` "
        "or `time,speed,turn_rate`, or add --no-odometry."
    )


def _columns(path: Path, titles: list[str]) -> dict[str, _Column]:
    wanted = _wanted(titles)
    columns: dict[str, _Column] = {}
    for position, title in enumerate(titles):
        quantity, scale = _meaning(title) or ("", None)
        if quantity in columns:
            both = f"`{columns[quantity].title}` and `{title}`"
            raise UserError(f"{path} gives the {quantity} twice, as {both}. Rename one column.")
        if quantity in wanted:
            columns[quantity] = _Column(position, title.strip(), scale)
    return columns


def _with_units(columns: dict[str, _Column], row: list[str]) -> dict[str, _Column] | None:
    """The columns in the units that a row gives them, if it is a row of units."""
    measured = {}
    for quantity, column in columns.items():
        if not (meaning := _meaning(quantity + row[column.position])):
            return None
        measured[quantity] = column._replace(scale=meaning[1] or column.scale)
    return measured


def _check_thousands(path: Path, column: _Column, cells: list[str]) -> None:
    """Three decimals in every cell are usual enough, unless they are of millimetres."""
    grouped = list(filter(GROUPED.fullmatch, cells))
    if grouped and (len(grouped) < len(cells) or (column.scale or 1) <= 1e-3):
        raise UserError(
            f"{path}: `{column.title}` holds {grouped[0]!r}, whose mark may be for thousands or "
            "decimals. Save it with no marks for thousands, or with one more decimal."
        )


def _cell(row: list[str], quantity: str, column: _Column, separator: str) -> float:
    text = row[column.position].strip()
    try:
        # Between commas, a quoted 1,234 could be either of two numbers.
        plain = text if separator == "," else text.replace(",", ".")
        value = float(plain.replace("\N{MINUS SIGN}", "-")) * (column.scale or 1)
    except ValueError:
        value = _date(text) if quantity == "time" else math.nan
    if not abs(value) < (math.inf if quantity == "time" else MAX_COORDINATE):
        wanted = "a number like 1234.5" + (f" or a date like {DATE}" if quantity == "time" else "")
        raise ValueError(f"`{column.title}` holds {text[:40]!r}, where {wanted} belongs")
    return value


def _date(text: str) -> float:
    try:
        date = datetime.fromisoformat(text)
    except ValueError:
        return math.nan
    return date.replace(tzinfo=date.tzinfo or UTC).timestamp()


def _poses(path: Path, columns: dict[str, _Column], values: dict[str, Floats]) -> Floats:
    if "heading" not in values:
        if (np.diff(values["time"]) < 0).any():
            raise UserError(f"{path} has velocities that are out of order. Sort it by time.")
        return dead_reckon(*(values[quantity] for quantity in VELOCITY))
    poses = np.column_stack([values[quantity] for quantity in POSE])
    if columns["heading"].scale is None and _looks_like_degrees(poses):
        raise UserError(
            f"{path}: `{columns['heading'].title}` seems to be in degrees. "
            "Head that column `heading_deg` or `heading_rad`."
        )
    return poses


def _looks_like_degrees(poses: Floats) -> bool:
    """Large headings may be unwrapped radians, so ask which unit makes the robot slide less."""
    x, y = np.diff(poses[:, :2], axis=0).T
    as_degrees, as_radians = (
        np.abs(y * np.cos(headings) - x * np.sin(headings)).sum()
        for headings in (np.radians(poses[1:, 2]), poses[1:, 2])
    )
    return bool(np.abs(poses[:, 2]).max() > math.tau + 0.01 and as_degrees < as_radians)
