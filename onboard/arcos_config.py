"""The CONFIG packet: the parameters in the controller's FLASH, in its own units."""

import struct
from typing import Annotated, Any, NamedTuple, get_type_hints

CONFIG_PACKET = 0x20

Text = Annotated[str, None]  # ends at a NUL
Byte = Annotated[int, struct.Struct("B")]
Word = Annotated[int, struct.Struct("<H")]
SignedWord = Annotated[int, struct.Struct("<h")]


class Config(NamedTuple):
    """Fields in wire order, in mm, degrees and ms. Those that a packet lacks are 0 or empty."""

    type: Text = ""
    subtype: Text = ""
    serial: Text = ""
    unused: Byte = 0
    rot_vel_top: Word = 0
    trans_vel_top: Word = 0
    rot_acc_top: Word = 0
    trans_acc_top: Word = 0
    pwm_max: Word = 0
    name: Text = ""
    sip_cycle: Byte = 0
    host_baud: Byte = 0
    aux_baud: Byte = 0
    gripper: Word = 0
    front_sonar: Word = 0
    rear_sonar: Byte = 0
    low_battery: Word = 0
    rev_count: Word = 0
    watchdog: Word = 0
    alt_sip: Byte = 0
    stall_val: Word = 0
    stall_count: Word = 0
    joy_vel: Word = 0
    joy_rot_vel: Word = 0
    rot_vel_max: Word = 0
    trans_vel_max: Word = 0
    rot_accel: Word = 0
    rot_decel: Word = 0
    rot_kp: Word = 0
    rot_kv: Word = 0
    rot_ki: Word = 0
    trans_accel: Word = 0
    trans_decel: Word = 0
    trans_kp: Word = 0
    trans_kv: Word = 0
    trans_ki: Word = 0
    front_bumps: Byte = 0
    rear_bumps: Byte = 0
    charger: Byte = 0
    sonar_cycle: Byte = 0
    autobaud: Byte = 0
    gyro_type: Byte = 0
    drift: SignedWord = 0
    aux2_baud: Byte = 0
    aux3_baud: Byte = 0
    ticks_mm: Word = 0
    shutdown_volts: Word = 0
    firmware: Text = ""


_LAYOUT: list[struct.Struct | None] = [
    hint.__metadata__[0] for hint in get_type_hints(Config, include_extras=True).values()
]


def capped(value: int, top: int) -> int:
    """A magnitude held to one of CONFIG's tops, where the robot has given it."""
    return min(value, top) if top else value


def encode_config(config: Config) -> bytes:
    fields = (
        number.pack(value) if number else f"{value}\0".encode("latin-1")
        for number, value in zip(_LAYOUT, config, strict=True)
    )
    return bytes([CONFIG_PACKET]) + b"".join(fields)


def decode_config(payload: bytes) -> Config:
    values: list[Any] = []
    rest = payload[1:]
    for number in _LAYOUT:
        if number is None:
            text, _, rest = rest.partition(b"\0")
            values.append(text.decode("latin-1"))
        elif len(rest) >= number.size:
            values.append(number.unpack_from(rest)[0])
            rest = rest[number.size :]
        else:
            break
    return Config(*values)
