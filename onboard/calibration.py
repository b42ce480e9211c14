"""Hearing's settings, from measurements on the robots."""

import math
from collections.abc import Mapping, Sequence
from statistics import median
from typing import Literal

from msgspec.structs import replace

from lingodroids.errors import UserError
from lingodroids.mapping.settings import WheelSettings
from lingodroids.onboard.earshot import (
    DB_PER_DOUBLING,
    LOUDNESS_AT_M,
    MAX_OFFSET_M,
    HearingSettings,
    Reading,
)
from lingodroids.onboard.mirror import MirrorSettings
from lingodroids.onboard.sound_stream import AudioSettings
from lingodroids.settings import Settings

MAX_DISAGREEMENT_M = 0.15  # between any distance's offset and the middle one


class Calibration(Settings, frozen=True):
    version: Literal[1] = 1  # of this format
    audio: AudioSettings = AudioSettings()
    hearing: HearingSettings = HearingSettings()
    mirror: MirrorSettings = MirrorSettings()
    wheels: WheelSettings = WheelSettings()


def allowing_for(latency_s: float, settings: HearingSettings) -> HearingSettings:
    """Settings with room for this latency in both beeps' slots."""
    if latency_s <= settings.max_latency_s:
        return settings
    timeout_s = settings.timeout_s + 2 * (latency_s - settings.max_latency_s)
    return replace(settings, max_latency_s=round(latency_s, 3), timeout_s=round(timeout_s, 3))


def fitted(
    readings: Mapping[float, Sequence[Reading]], settings: HearingSettings
) -> HearingSettings:
    """Settings under which the readings at each tape-measured distance give that distance."""
    offsets, levels, loudnesses = {}, [], []
    for metres, taken in readings.items():
        clear = [(loudness, path) for loudness, path in taken if loudness is not None and path]
        if 2 * len(clear) <= len(taken):
            raise UserError(
                f"At {metres:g} m, only {len(clear)} of {len(taken)} exchanges were clear. "
                "Quieten the room, and run `calibrate audio` on both robots."
            )
        offsets[metres] = median(metres - settings.spacing_m - path.extra_m for _, path in clear)
        lost_db = DB_PER_DOUBLING * math.log2(metres / LOUDNESS_AT_M)
        levels += [path.excess_db(metres, settings.spacing_m) for _, path in clear]
        loudnesses += [loudness + lost_db for loudness, _ in clear]

    offset = median(offsets.values())
    disagreement = max(abs(each - offset) for each in offsets.values())
    if disagreement > MAX_DISAGREEMENT_M or abs(offset) > MAX_OFFSET_M:
        ranges = ", ".join(f"{tape - off:.2f} m at {tape:g} m" for tape, off in offsets.items())
        raise UserError(
            f"The ranges do not follow the tape: {ranges}. "
            "Check the distances and `spacing_m`, and clear the line between the robots."
        )
    return replace(
        settings,
        range_offset_m=round(offset, 3),
        level_offset_db=round(median(levels), 1),
        loudness_db=round(median(loudnesses), 1),
    )
