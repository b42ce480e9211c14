"""From what the microphones heard to a robot's verdict."""

import math
from typing import Annotated, Literal, NamedTuple

import msgspec

from lingodroids.core import Message
from lingodroids.dtmf.ranging import DIRECT_WITHIN_DB, Observation, Path, path_between
from lingodroids.settings import Positive, Settings

Decibels = Annotated[float, msgspec.Meta(ge=-120, le=120)]
MAX_OFFSET_M = 0.5
LOUDNESS_AT_M = 1.5
DB_PER_DOUBLING = 3.0  # of the distance, in the simulated office: echoes halve the open air's 6


class HearingSettings(Settings, frozen=True):
    range_m: Positive = 1.5
    decide_by: Literal["flight", "loudness"] = "flight"
    spacing_m: Positive = 0.1  # from the robot's speaker to its own microphone
    range_offset_m: Annotated[float, msgspec.Meta(ge=-MAX_OFFSET_M, le=MAX_OFFSET_M)] = 0.0
    level_offset_db: Decibels = 0.0  # an open path over 1/r, as speakers are not points
    loudness_db: Decibels = -24.0  # a partner at 1.5 m, as in the simulated office
    max_latency_s: Positive = 0.15  # from playing a sample to hearing it
    timeout_s: Positive = 2.0  # for each attempt
    attempts: Annotated[int, msgspec.Meta(ge=1)] = 3  # while beeps collide


class Reading(NamedTuple):
    """What an exchange measured, before any calibration."""

    loudness_db: float | None = None
    path: Path | None = None


class Verdict(Message, frozen=True):
    exchange: int
    partner: str
    distance_m: float | None  # None when there is no confident range
    heard: bool
    reading: Reading = Reading()


def read(mine: Observation | None, theirs: Observation | None) -> Reading:
    if mine is None:
        return Reading()
    return Reading(mine.other.loudness_db, path_between(mine, theirs) if theirs else None)


def distance(reading: Reading, settings: HearingSettings) -> float | None:
    if settings.decide_by == "loudness":
        if reading.loudness_db is None:
            return None
        doublings = (settings.loudness_db - reading.loudness_db) / DB_PER_DOUBLING
        return LOUDNESS_AT_M * math.pow(2, doublings)
    if reading.path is None:
        return None
    metres = reading.path.extra_m + settings.spacing_m + settings.range_offset_m
    excess_db = reading.path.excess_db(metres, settings.spacing_m) - settings.level_offset_db
    return metres if abs(excess_db) <= DIRECT_WITHIN_DB else None
