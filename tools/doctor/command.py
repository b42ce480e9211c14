"""The command itself: which checks run, and in what order."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import TextIO

from msgspec.structs import replace

from lingodroids.errors import UserError
from lingodroids.onboard.devices import DeviceSettings
from lingodroids.onboard.ports import hang_up
from lingodroids.onboard.reflex import Reflex
from lingodroids.onboard.safety import SafetySettings
from lingodroids.tools.doctor import computer_checks, serial_checks
from lingodroids.tools.doctor.finding import Finding
from lingodroids.tools.doctor.line import Line
from lingodroids.tools.site import HERE, Site, read_site


def doctor(
    name: str | None = None,
    /,
    *,
    site: Path | None = None,
    port: str | None = None,
    move: bool = False,
    save: Path | None = None,
) -> None:
    """Check a robot's devices, link and disk, and give the cure for each failure.

    Parameters
    ----------
    name
        This robot's name in the site file. Without it, only the Pioneer itself is checked.
    site
        The site's folder. The default is this one.
    port
        The Pioneer's serial port, or socket://HOST:PORT. The default is the site's, or else
        /dev/ttyUSB0.
    move
        Also creep 20 cm forward and turn a little to the left, through the safety gate.
    save
        A new file for the bytes that cross the serial ports, to attach to a bug report.
    """
    if site and not name:
        names = ", ".join(read_site(site).settings.robots)
        raise UserError(f"Say which robot this is. Choose from: {names}.")
    if save and save.exists():
        raise UserError(f"{save} exists already. Give --save another file.")
    home = read_site(site or HERE) if name else None
    devices = home.robot(name) if home and name else DeviceSettings()
    devices = replace(devices, base=port or devices.base)
    safety = home.settings.robot.safety if home else SafetySettings()
    failed: list[str] = []

    def show(findings: Iterator[Finding]) -> None:
        for finding in findings:
            print(finding, flush=True)
            failed.extend([] if finding.passed else [finding.part])

    with ExitStack() as stack:
        transcript = stack.enter_context(save.open("x")) if save else None
        show(_check_serial(devices, safety, move, transcript, stack))
    if home and name:
        show(_check_computer(home, name))
    else:
        print("Give the robot's name to check its other devices too.", file=sys.stderr)
    if failed:
        sys.exit(f"Put right: {', '.join(failed)}.")


def _check_serial(
    devices: DeviceSettings,
    safety: SafetySettings,
    move: bool,
    transcript: TextIO | None,
    stack: ExitStack,
) -> Iterator[Finding]:
    reflex, laser, findings = Reflex(safety, devices.laser), None, []
    if reflex.laser:  # first, so that the base is never left unattended
        laser = Line("laser", devices.laser_port, transcript)
        stack.callback(hang_up, laser, reflex.laser)
        findings.append(serial_checks.check_laser(laser, reflex.laser, devices.laser))
    base = Line("base", devices.base, transcript)
    stack.callback(hang_up, base, reflex.base)
    findings = [*serial_checks.check_base(base, reflex.base, safety), *findings]
    yield from findings
    if move and all(finding.passed for finding in findings):
        yield serial_checks.check_wheels(reflex, base, laser)
    elif move:
        yield Finding("wheels", False, "Not moved. Cure the faults above first.")


def _check_computer(site: Site, name: str) -> Iterator[Finding]:
    checks = {
        "camera": computer_checks.check_camera,
        "audio": computer_checks.check_audio,
        "link": computer_checks.check_link,
    }
    for part, check in checks.items():
        try:
            yield check(site, name)
        except UserError as error:
            yield Finding(part, False, str(error))
    yield computer_checks.check_disk(Path.cwd())
