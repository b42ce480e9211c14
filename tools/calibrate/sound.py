"""`lingodroids calibrate audio` and `hearing`."""

import math
import sys
from pathlib import Path
from typing import Annotated, Any

import msgspec
from cyclopts import Parameter, validators
from msgspec.structs import replace

from lingodroids.errors import UserError
from lingodroids.link.udp import UdpLink
from lingodroids.onboard.calibration import allowing_for, fitted
from lingodroids.onboard.earshot import LOUDNESS_AT_M, HearingSettings
from lingodroids.onboard.sound_card import SoundCard
from lingodroids.onboard.sound_stream import AudioSettings
from lingodroids.settings import convert
from lingodroids.tools.calibrate import own_path
from lingodroids.tools.calibrate.storage import load_calibration, measured, save_calibration
from lingodroids.tools.calibrate.tape_walk import VOCABULARY, TapeWalk
from lingodroids.tools.site import HERE, Site, read_site

SPARE_LATENCY_S = 0.04  # for the flight, and a late block
MIN_OVER_NOISE_DB = 10.0  # a partner at the range
SHARES_OF_RANGE = (2 / 3, 1, 4 / 3)
TIMING = ("max_latency_s", "timeout_s")
OFFSETS = ("range_offset_m", "level_offset_db", "loudness_db")


def audio(
    robot: str,
    /,
    *,
    microphone: str | None = None,
    speaker: str | None = None,
    rate: int | None = None,
    site: Path = HERE,
) -> None:
    """Measure the path from this robot's speaker to its microphone, and set the volume.

    Parameters
    ----------
    robot
        This robot's name in the site file.
    microphone
        Part of the device's name. The default is the last one used, or else the system's.
    speaker
        Likewise.
    rate
        The devices' samples a second. The default is the last one used, or else 48000.
    site
        The site's folder.
    """
    home = read_site(site)
    old = load_calibration(home, robot)
    given = {"microphone": microphone, "speaker": speaker, "rate": rate}
    chosen = msgspec.to_builtins(old.audio) | {k: v for k, v in given.items() if v is not None}
    with SoundCard(replace(convert(chosen, AudioSettings, "The options"), volume=1.0)) as card:
        print("Keep quiet. The robot will beep for a few seconds.", file=sys.stderr)
        path = own_path.measure(card)
    hearing = allowing_for(path.latency_s + SPARE_LATENCY_S, home.settings.robot.hearing)
    changes = {"audio": chosen | {"volume": path.volume}, "hearing": _only(TIMING, hearing)}
    save_calibration(home, robot, changes)
    partner_db = path.over_noise_db - 20 * math.log10(hearing.range_m / hearing.spacing_m)
    print(f"Volume: {path.volume:g}, which fills {path.peak:.0%} of the microphone's scale")
    print(f"Latency: {path.latency_s * 1000:.0f} ms")
    print(f"A partner at {hearing.range_m:g} m: about {partner_db:.0f} dB over the noise")
    if partner_db < MIN_OVER_NOISE_DB:
        sys.exit(
            f"Hearing needs {MIN_OVER_NOISE_DB:g} dB. Turn the speaker up and the microphone's "
            "gain down, and run this again."
        )


def hearing(
    robot: str,
    /,
    *,
    partner: str | None = None,
    beeps: Annotated[int, Parameter(validator=validators.Number(gte=1, lte=100))] = 5,
    site: Path = HERE,
) -> None:
    """Take two robots through tape-measured distances, and set the offsets and the loudness.

    Run it on both robots at once. The first in the site file says where to stand them.

    Parameters
    ----------
    robot
        This robot's name in the site file.
    partner
        The other robot, if the site has more than two.
    beeps
        Exchanges at each distance.
    site
        The site's folder.
    """
    home = read_site(site)
    old = load_calibration(home, robot)
    leader, follower = roster = _pair(home, robot, partner)
    if "audio" not in measured(home, robot):
        raise UserError(f"The volume is not set. Run `lingodroids calibrate audio {robot}` first.")
    addresses = {name: home.robot(name).address for name in roster}
    with UdpLink(robot, addresses, home.key(), VOCABULARY) as radio, SoundCard(old.audio) as card:
        walk = TapeWalk(robot, roster, radio, card, old.hearing)
        if robot == leader:
            command = f"lingodroids calibrate hearing {follower} --partner {leader}"
            print(f"On {follower}, run: {command}", file=sys.stderr)
            distances = [round(share * old.hearing.range_m, 2) for share in SHARES_OF_RANGE]
            walk.lead(distances, beeps)
        else:
            print(f"Run this on {leader} too, and follow its prompts.", file=sys.stderr)
            walk.follow()
    new = fitted(walk.readings, walk.settings)
    save_calibration(home, robot, {"hearing": _only((*TIMING, *OFFSETS), new)})
    print(f"Range offset: {new.range_offset_m:+.3f} m")
    print(f"Level offset: {new.level_offset_db:+.1f} dB")
    print(f"Loudness at {LOUDNESS_AT_M:g} m: {new.loudness_db:.1f} dB")


def _pair(site: Site, robot: str, partner: str | None) -> list[str]:
    """The leader and the follower."""
    others = [name for name in site.settings.robots if name != robot]
    if partner not in others and (partner or len(others) > 1):
        raise UserError(f"Give --partner, and one of: {', '.join(others)}.")
    return [name for name in site.settings.robots if name in (robot, partner or others[0])]


def _only(keys: tuple[str, ...], settings: HearingSettings) -> dict[str, Any]:
    return {key: getattr(settings, key) for key in keys}
