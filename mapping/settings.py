"""Mapping's settings. One set of defaults serves every sensor and building."""

from typing import Annotated

import msgspec

from lingodroids.settings import Positive, Settings

Size = Annotated[int, msgspec.Meta(ge=8, le=200)]
Scale = Annotated[float, msgspec.Meta(ge=0.5, le=2)]


class WheelSettings(Settings, frozen=True):
    """What a step truly is, for each metre or radian that the wheels count."""

    scale: Scale = 1.0
    turn_scale: Scale = 1.0
    veer_deg_per_m: Annotated[float, msgspec.Meta(ge=-20, le=20)] = 0.0  # to the left


class MappingSettings(Settings, frozen=True):
    key_frame_m: Positive = 0.2
    experience_spacing_m: Positive = 0.45
    field_of_view_deg: Annotated[float, msgspec.Meta(ge=0, le=360)] = 0.0  # 0 guesses
    mirrored: bool = False
    scan_matching: bool = True
    learn_odometry: bool = True
    check_images: bool = True
    glance_size: tuple[Size, Size] = (64, 16)
    glance_shifts: Annotated[int, msgspec.Meta(ge=1, le=200)] = 16
    pose_cells: tuple[Size, Size] = (40, 36)  # along each side, and round the headings
    wheels: WheelSettings = WheelSettings()
