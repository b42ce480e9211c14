"""`lingodroids calibrate odometry`."""

import math
import time
from pathlib import Path

import msgspec

from lingodroids.errors import UserError
from lingodroids.geometry import Pose, wrap
from lingodroids.mapping.settings import WheelSettings
from lingodroids.onboard.reflex import PERIOD_S
from lingodroids.onboard.reflex_process import ReflexProcess
from lingodroids.onboard.safety import DRIVE_LIFE_S, Drive
from lingodroids.tools.calibrate.prompts import ask, ask_number
from lingodroids.tools.calibrate.storage import load_calibration, save_calibration
from lingodroids.tools.site import HERE, read_site

DISTANCE, SPEED, TURN_RATE = 2.0, 0.2, 0.5
PATIENCE_S = 20.0  # with no progress
SETTLING_S = 1.5
MAX_SCALE_ERROR, MAX_VEER_DEG = 0.15, 10.0


def odometry(robot: str, /, *, site: Path = HERE) -> None:
    """Drive 2 m and turn once round, and set the wheels' errors from what you measure.

    Parameters
    ----------
    robot
        This robot's name in the site file.
    site
        The site's folder.
    """
    place = read_site(site)
    load_calibration(place, robot)  # a damaged file is better found before the measuring
    with ReflexProcess(place.robot(robot), place.settings.robot.safety, 0.0) as reflex:
        ask("Clear 3.5 m ahead. Tape the axle's middle and the robot's heading. Press Enter.")
        line, _ = _move(reflex, SPEED, 0.0, DISTANCE)
        ahead = ask_number("How far is the axle's middle along that heading, in metres?")
        left = ask_number("And how far to the left of it? The right is negative.")
        ask("Tape the robot's heading again. Press Enter, and it turns once round.")
        _, turn = _move(reflex, 0.0, TURN_RATE, math.tau)
        past = ask_number("How many degrees did it turn past the tape? Short of it is negative.")
    wheels = fit_wheels(line, (ahead, left), turn, math.tau + math.radians(past))
    save_calibration(place, robot, {"wheels": msgspec.to_builtins(wheels)})
    print(f"Scale: {wheels.scale:g}. Turn scale: {wheels.turn_scale:g}.", end=" ")
    print(f"Veer: {wheels.veer_deg_per_m:+g}° a metre.")


def fit_wheels(
    line: Pose, end: tuple[float, float], turn: float, true_turn: float
) -> WheelSettings:
    """From a straight line and a turn as the wheels counted them, and as they truly were."""
    scale, turn_scale = math.hypot(*end) / line.length, true_turn / turn
    # An arc's chord points half as far round as its end does.
    veer = math.degrees(2 * (math.atan2(end[1], end[0]) - math.atan2(line.y, line.x))) / line.length
    if max(abs(scale - 1), abs(turn_scale - 1)) > MAX_SCALE_ERROR or abs(veer) > MAX_VEER_DEG:
        raise UserError(
            f"The wheels counted {line.length:.2f} m and {math.degrees(turn):.0f}°, which is too "
            "far from that. Check the units and the tyres, and run this again."
        )
    return WheelSettings(round(scale, 4), round(turn_scale, 4), round(veer, 2))


def _move(
    reflex: ReflexProcess, speed: float, turn_rate: float, amount: float
) -> tuple[Pose, float]:
    """The step and the whole turn that the wheels counted, once the robot is at rest again."""
    reflex.read()
    step, turn, last = Pose(), 0.0, None
    moved_at = time.monotonic()
    while True:
        time.sleep(PERIOD_S)
        now, (senses, _) = time.monotonic(), reflex.read()
        for state in senses.base:
            change, last = (last or state.pose).to(state.pose), state.pose
            step, turn = step.then(change), turn + wrap(change.heading)
            moved_at = now if state.speed or state.turn_rate else moved_at
        if (step.length if speed else turn) < amount:
            reflex.drive(Drive(speed, turn_rate, expires=now + DRIVE_LIFE_S) if last else Drive())
            if now > moved_at + PATIENCE_S:
                why = senses.fault or "something is in its way"
                raise UserError(f"The robot cannot move: {why}. See `lingodroids doctor`.")
        elif now > moved_at + SETTLING_S:
            return step, turn
