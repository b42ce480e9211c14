"""Checks of the camera, the sound devices, the link and the disk."""

import shutil
import tempfile
from pathlib import Path

from msgspec.structs import replace

from lingodroids.core import Envelope, Lane
from lingodroids.link.udp import UdpLink
from lingodroids.messages import HOST, Heartbeat, Status
from lingodroids.onboard.camera import Camera
from lingodroids.onboard.mirror import MirrorSettings, is_unwrapped
from lingodroids.onboard.sound_card import SoundCard
from lingodroids.tools.calibrate import own_path
from lingodroids.tools.calibrate.storage import load_calibration
from lingodroids.tools.doctor.finding import Finding, judge
from lingodroids.tools.doctor.line import ticks
from lingodroids.tools.site import Site

ENOUGH_FRAMES = 8
SLOWEST_CAMERA_HZ = 2.0
FLATTEST = 4.0  # grey levels, as a panorama's standard deviation
HOST_PATIENCE_S = 4.0
LEAST_FREE_GB = 1.0


def check_camera(site: Site, name: str) -> Finding:
    source, mirror = site.robot(name).camera, load_calibration(site, name).mirror
    with Camera(source, mirror) as camera:
        frames = camera.wait_for(ENOUGH_FRAMES)
        picture, problem = camera.picture, camera.problem
    if picture is None or len(frames) < ENOUGH_FRAMES:
        return Finding("camera", False, problem)
    rate = (len(frames) - 1) / (frames[-1].time - frames[0].time)
    faults = {
        f"It gives only {rate:.1f} frames a second. Light the room, or use another USB port.": (
            rate < SLOWEST_CAMERA_HZ
        ),
        "Its panorama is blank. Uncover the lens, and light the room.": (
            float(frames[-1].image.std()) < FLATTEST
        ),
        f"Its mirror is not calibrated. Run `lingodroids calibrate camera {name}`.": (
            mirror == MirrorSettings() and not is_unwrapped(picture)
        ),
    }
    height, width = picture.shape
    return judge("camera", faults, f"{source}, {width} by {height}, {rate:.1f} frames a second")


def check_audio(site: Site, name: str) -> Finding:
    with SoundCard(replace(load_calibration(site, name).audio, volume=1.0)) as card:
        path = own_path.measure(card)
    heard = f"{path.over_noise_db:.0f} dB over the noise, {path.latency_s * 1000:.0f} ms late"
    return Finding("audio", True, f"it hears its own beep {heard}")


def check_link(site: Site, name: str) -> Finding:
    addresses = {each: site.settings.addresses[each] for each in (HOST, name)}
    status = Envelope(HOST, Status("", fault="being checked by doctor"), Lane.BEAT)
    with UdpLink(name, addresses, site.key(), (Heartbeat, Status)) as radio:
        for now in ticks(HOST_PATIENCE_S):
            radio.receive(now)
            # Leave before acknowledging anything, since orders are meant for the robot's program.
            if HOST in radio.link.last_heard:
                return Finding("link", True, f"the host at {addresses[HOST]} answers, with our key")
            radio.send(now, [status])
    silent = (
        f"No answer from {addresses[HOST]}. Start `lingodroids host` there, and check the "
        "wireless network, both addresses, and that the firewalls let their UDP ports in."
    )
    return Finding("link", False, radio.complaints.get(HOST, silent))


def check_disk(folder: Path) -> Finding:
    try:
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cure = f"Cannot write in {folder}: {error.strerror}. Work in a folder of your own."
        return Finding("disk", False, cure)
    free_gb = shutil.disk_usage(folder).free / 1e9
    free = f"{free_gb:.1f} GB free in {folder}"
    return judge("disk", {f"Only {free}. Move old runs away.": free_gb < LEAST_FREE_GB}, free)
