"""`lingodroids robot`."""

import re
import sys
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter
from msgspec.structs import replace

from lingodroids.errors import UserError
from lingodroids.host.run_folder import RUNS, create_run_folder
from lingodroids.link.udp import UdpLink
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.onboard import field
from lingodroids.onboard.calibration import Calibration
from lingodroids.onboard.camera import Camera
from lingodroids.onboard.marks import Marks
from lingodroids.onboard.memory import Memory
from lingodroids.onboard.mind import VOCABULARY, Mind
from lingodroids.onboard.past import Past
from lingodroids.onboard.reflex_process import ReflexProcess
from lingodroids.onboard.settings import RobotSettings
from lingodroids.onboard.sound_card import SoundCard
from lingodroids.onboard.storage import RobotFolder, branch
from lingodroids.runlog import LOG
from lingodroids.sim.live import SimulatedDevices
from lingodroids.tools.calibrate.storage import load_calibration
from lingodroids.tools.progress import stop_request
from lingodroids.tools.site import HERE, Site, read_site


def robot(
    name: str,
    /,
    *,
    site: Path = HERE,
    out: Path | None = None,
    simulator: Annotated[Path | None, Parameter(show=False)] = None,
) -> None:
    """Wait for the host, take part in one run or carry on with it, and save the map and the words.

    Parameters
    ----------
    name
        This robot's name in the site file.
    site
        The site's folder.
    out
        A new or empty folder, or its own from this run. The default is under the site's runs/.
    """
    place = read_site(site)
    devices, settings = place.robot(name), place.settings
    calibration = load_calibration(place, name)
    own = _own_settings(place, name, calibration)
    memory = Memory(place.folder / RUNS, name)
    marked = memory.load_marked(own.mapping.wheels)
    print(f"{name}: {(marked[1] if marked else Marks()).describe()}", file=sys.stderr)
    with stop_request() as stop, UdpLink(name, settings.addresses, place.key(), VOCABULARY) as link:
        print(f"{name} is waiting for the host at {settings.host}", file=sys.stderr, flush=True)
        if not (run := field.await_run(link, stop)):
            return
        folder = _folder(place, name, run, out)
        print(f"{name} is writing to {folder}", file=sys.stderr, flush=True)
        roster = sorted(settings.robots)
        with ExitStack() as stack:
            files = stack.enter_context(RobotFolder(folder, outlasts_power=True))
            fresh = Past(*marked) if marked else Past(RatSlam(own.mapping))
            past = files.recollect(run.name, fresh)
            mind = Mind(name, roster, own, settings.language, settings.seed, run.name, past)
            mind.tether.is_halted = memory.is_halted
            files.begin(run.now(), run.name, mind, past)
            stack.callback(lambda: files.finish(run.now()))  # last, once the motors are off
            stack.callback(memory.keep, mind, is_last=True)
            eye: field.Eye
            sound: field.Sound
            if simulator:
                eye, sound = stack.enter_context(SimulatedDevices(simulator))
            else:
                eye = stack.enter_context(Camera(devices.camera, calibration.mirror))
                sound = stack.enter_context(SoundCard(calibration.audio, may_be_absent=True))
            reflex = stack.enter_context(ReflexProcess(devices, own.safety, run.epoch))
            field.take_part(mind, run.epoch, link, reflex, eye, sound, files, memory, stop.is_set)


def _folder(site: Site, name: str, run: field.Run, out: Path | None) -> Path:
    """The one from an earlier life in this run, a copy of the run's origin, or a new one."""

    def folder_of(run_name: str) -> Path:
        if not re.fullmatch(r"[\w-]{1,64}", run_name):
            raise UserError(f"The host calls its run {run_name!r}. Install one release on both.")
        return site.folder / RUNS / run_name / name

    folder = out or folder_of(run.name)
    if (folder / LOG).exists():
        return folder
    create_run_folder(folder)
    if run.origin:
        earlier, survey = run.origin
        try:
            branch(folder_of(earlier), survey, folder, run.name)
        except UserError as error:  # it joins all the same, so that the host can tell the operator
            print(error, file=sys.stderr)
    return folder


def _own_settings(site: Site, name: str, calibration: Calibration) -> RobotSettings:
    settings = site.settings.robot
    return replace(
        settings,
        laser=site.robot(name).laser != "none",
        hearing=calibration.hearing,
        mapping=replace(settings.mapping, wheels=calibration.wheels),
    )
