"""`lingodroids calibrate`."""

import math
import secrets
import socket
import sys
from pathlib import Path
from typing import Annotated

import msgspec
from cyclopts import App, Parameter, validators
from msgspec.structs import replace

from lingodroids.errors import UserError
from lingodroids.onboard.calibration import Calibration, allowing_for, fitted
from lingodroids.onboard.sound_card import SoundCard
from lingodroids.settings import convert, overlay, read_toml
from lingodroids.tools import own_path
from lingodroids.tools.tape_walk import FOLLOWER, LEADER, TapeWalk

FILE = Path("hearing.toml")
PORT = 7450
SPARE_LATENCY_S = 0.04  # for the flight, and a late block
MIN_OVER_NOISE_DB = 10.0  # a partner at the range
SHARES_OF_RANGE = (2 / 3, 1, 4 / 3)

Port = Annotated[int, Parameter(validator=validators.Number(gte=1, lte=65_535))]

app = App(name="calibrate")


@app.command
def audio(
    *,
    microphone: str | None = None,
    speaker: str | None = None,
    rate: int | None = None,
    file: Path = FILE,
) -> None:
    """Measure the path from this robot's speaker to its microphone, and set the volume.

    Parameters
    ----------
    microphone
        Part of the device's name. The default is the file's, or else the system's.
    speaker
        Likewise.
    rate
        The devices' samples a second. The default is the file's, or else 48000.
    file
        The settings to update or create.
    """
    given = {"microphone": microphone, "speaker": speaker, "rate": rate}
    flags = {"audio": {key: value for key, value in given.items() if value is not None}}
    old = _load(file) if file.exists() else Calibration()
    new = convert(overlay(msgspec.to_builtins(old), flags), Calibration, "The options")
    print("Keep quiet. The robot will beep for a few seconds.", file=sys.stderr)
    with SoundCard(replace(new.audio, volume=1.0)) as card:
        path = own_path.measure(card)
    hearing = allowing_for(path.latency_s + SPARE_LATENCY_S, new.hearing)
    _save(file, replace(new, audio=replace(new.audio, volume=path.volume), hearing=hearing))
    partner_db = path.over_noise_db - 20 * math.log10(hearing.range_m / hearing.spacing_m)
    print(f"Volume: {path.volume:g}, which fills {path.peak:.0%} of the microphone's scale")
    print(f"Latency: {path.latency_s * 1000:.0f} ms")
    print(f"A partner at {hearing.range_m:g} m: about {partner_db:.0f} dB over the noise")
    if partner_db < MIN_OVER_NOISE_DB:
        sys.exit(
            f"Hearing needs {MIN_OVER_NOISE_DB:g} dB. Turn the speaker up and the microphone's "
            "gain down, and run this again."
        )


@app.command
def hearing(
    partner: str,
    /,
    *,
    code: str | None = None,
    beeps: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100))] = 5,
    port: Port = PORT,
    partner_port: Port = PORT,
    file: Path = FILE,
) -> None:
    """Take two robots through tape-measured distances, and set the offsets and the loudness.

    Run it on one robot, and then on the other with the code that the first prints.

    Parameters
    ----------
    partner
        The other robot's host name or IPv4 address.
    code
        The code that the first robot printed.
    beeps
        Exchanges at each distance.
    port
        This robot's UDP port.
    partner_port
        The other robot's UDP port.
    file
        The settings that `calibrate audio` wrote.
    """
    if not file.exists():
        raise UserError(f"There is no {file}. Run `lingodroids calibrate audio` first.")
    old = _load(file)
    with _radio(port, partner, partner_port) as radio, SoundCard(old.audio) as card:
        if code:
            walk = TapeWalk(FOLLOWER, code, radio, card, old.hearing)
            print("Follow the prompts on the other robot.", file=sys.stderr)
            walk.follow()
        else:
            code = secrets.token_hex(6)
            ports = (
                ""
                if port == partner_port == PORT
                else f" --port {partner_port} --partner-port {port}"
            )
            command = f"lingodroids calibrate hearing {radio.getsockname()[0]} --code {code}{ports}"
            print(f"On the other robot, run: {command}", file=sys.stderr)
            walk = TapeWalk(LEADER, code, radio, card, old.hearing)
            distances = [round(share * old.hearing.range_m, 2) for share in SHARES_OF_RANGE]
            walk.lead(distances, beeps, _ask_for)
    new = fitted(walk.readings, walk.settings)
    _save(file, replace(old, hearing=new))
    print(f"Range offset: {new.range_offset_m:+.3f} m")
    print(f"Level offset: {new.level_offset_db:+.1f} dB")
    print(f"Loudness at {new.range_m:g} m: {new.loudness_db:.1f} dB")


def _ask_for(distance_m: float) -> None:
    print(f"Stand the robots {distance_m:g} m apart, step back, and press Enter.", file=sys.stderr)
    if not sys.stdin.readline():
        raise UserError("The input ended before the robots were placed. Run this in a terminal.")


def _radio(port: int, partner: str, partner_port: int) -> socket.socket:
    """A socket that takes datagrams from the partner alone."""
    radio = socket.socket(type=socket.SOCK_DGRAM)
    try:
        radio.bind(("", port))
        radio.connect((partner, partner_port))
    except (OSError, UnicodeError) as error:
        radio.close()
        raise UserError(
            f"Cannot reach {partner} from port {port}: {error}. Check the address and --port."
        ) from error
    radio.setblocking(False)
    return radio


def _load(file: Path) -> Calibration:
    return convert(read_toml(file), Calibration, file)


def _save(file: Path, calibration: Calibration) -> None:
    draft = file.with_name(f"{file.name}.new")
    draft.write_bytes(msgspec.toml.encode(calibration))
    draft.replace(file)
    print(f"Saved in {file}", file=sys.stderr)
