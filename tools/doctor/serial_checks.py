"""Checks of the base and the laser, through the drivers and the gate that an experiment uses."""

import math
from collections.abc import Iterator

import numpy as np

from lingodroids.errors import UserError
from lingodroids.geometry import Pose
from lingodroids.onboard.arcos_config import Config
from lingodroids.onboard.arcos_driver import ArcosDriver, BaseState
from lingodroids.onboard.pioneer import FRONT_DISCS, SONAR_POSES
from lingodroids.onboard.reflex import Reflex
from lingodroids.onboard.reflex_process import step_on_ports
from lingodroids.onboard.safety import (
    CREEP,
    DRIVE_LIFE_S,
    STALE_DISC_S,
    STALE_S,
    Drive,
    SafetySettings,
)
from lingodroids.onboard.scanner import Scan, Scanner
from lingodroids.tools.doctor.finding import Finding, judge
from lingodroids.tools.doctor.line import Line, ticks

PATIENCE_S = 12.0  # to try every rate, close what was left open, and look
ENOUGH_STATES, ENOUGH_SCANS = 40, 10
LONGEST_WATCHDOG_MS = 2000  # what the gate leaves room for
BEST_WATCHDOG_MS = 500  # also for what the sensors miss, such as a robot alongside
MOVE_S, REST_S = 2.0, 1.0
TURN_RATE = 0.3
LEAST_SHARE = 0.4  # of the motion that was asked for


def check_base(line: Line, driver: ArcosDriver, safety: SafetySettings) -> Iterator[Finding]:
    states: list[BaseState] = []
    try:
        for now in ticks(PATIENCE_S):
            states += driver.receive(now, line.read())
            line.write(driver.transmit(now), driver.baud)
            is_ready = len(states) >= ENOUGH_STATES / 3 and states[-1].motors_on
            if line.is_absent or is_ready or len(states) >= ENOUGH_STATES:
                break
    except UserError as error:
        yield Finding("base", False, str(error))
        return
    if not states:
        yield Finding("base", False, line.why_unanswered("a Pioneer", "Switch the robot on"))
        return
    yield _controller(line, driver)
    yield _motors(states[-1])
    volts = states[-1].volts
    flat = f"{volts:.1f} V is under the {safety.min_volts:g} V at which it stops. Charge it."
    yield judge("battery", {flat: volts < safety.min_volts}, f"{volts:.1f} V")
    yield _sonar(states, driver.config or Config())


def _controller(line: Line, driver: ArcosDriver) -> Finding:
    config = driver.config or Config()
    faults = {
        "The controller sends no CONFIG, so its watchdog and bumpers are unknown. "
        "Check the cable, and that it runs ARCOS or AROS.": driver.config is None,
        f"Its watchdog is {config.watchdog} ms, so it would drive on too far after a pulled cable. "
        f"Store {LONGEST_WATCHDOG_MS} or less, but not 0, with the maker's ARCOScf.": (
            not 0 < config.watchdog <= LONGEST_WATCHDOG_MS
        ),
    }
    identity = f"{config.name!r}, a {config.subtype}, on {line.address} at {driver.baud} baud"
    advice = f". Its watchdog is {config.watchdog} ms: {BEST_WATCHDOG_MS} is safer among robots"
    return judge("base", faults, identity + advice * (config.watchdog > BEST_WATCHDOG_MS))


def _motors(state: BaseState) -> Finding:
    faults = {
        "STOP is pressed. Release it, and press MOTORS.": state.stop_pressed,
        "They stay off. Press the MOTORS button, and unplug the charger.": not state.motors_on,
        "A wheel is stalled. Free it.": state.stalled,
        "A bumper is pressed. Move the robot clear, or check the bumper's cable.": state.bumped,
    }
    return judge("motors", faults, "on")


def _sonar(states: list[BaseState], config: Config) -> Finding:
    readings = [reading for state in states for reading in state.sonar]
    fitted = range(len(SONAR_POSES)) if config.rear_sonar else FRONT_DISCS
    silent = sorted(set(fitted) - {disc for disc, _ in readings})
    echoes = {disc: metres for disc, metres in readings if math.isfinite(metres)}
    sweep_ms = len(FRONT_DISCS) * config.sonar_cycle + config.sip_cycle
    faults = {
        f"Each disc reports only every {sweep_ms} ms, too seldom to drive on. "
        "Store a sonar cycle of 40 ms with the maker's ARCOScf.": sweep_ms > 1000 * STALE_DISC_S,
        f"Discs {', '.join(map(str, silent))} never fire. Check their array's cable.": bool(silent),
        "No disc hears an echo. Stand the robot near a wall, or raise the sonar gain.": not echoes,
    }
    nearest = min(echoes.values(), default=math.inf)
    healthy = f"{len(fitted)} discs, {len(echoes)} with echoes, the nearest at {nearest:.2f} m"
    return judge("sonar", faults, healthy)


def check_laser(line: Line, driver: Scanner, kind: str) -> Finding:
    scans: list[Scan] = []
    answered = False
    try:
        for now in ticks(PATIENCE_S):
            scans += driver.receive(now, line.read())
            line.write(driver.transmit(now), driver.baud)
            answered |= driver.answered
            if line.is_absent or len(scans) >= ENOUGH_SCANS:
                break
    except UserError as error:
        return Finding("laser", False, str(error))
    if not answered:
        power = "Power the laser, give it a minute to start"
        return Finding("laser", False, line.why_unanswered(f"the {kind.upper()}", power))
    if len(scans) < 2:
        cure = "It answers, but sends no sound scan. Clean its window, and restart it."
        return Finding("laser", False, cure)
    period = max((scans[-1].time - scans[0].time) / (len(scans) - 1), 1e-3)
    returns = np.isfinite(scans[-1].ranges).sum()
    faults = {
        f"Scans come {period:.1f} s apart, too slowly to drive on. Try another cable or adapter.": (
            period > STALE_S / 2
        ),
        "Its scans are empty. Uncover it, or stand the robot near a wall.": not returns,
    }
    rate = f"{1 / period:.0f} scans a second at {driver.baud} baud"
    return judge("laser", faults, f"{kind} on {line.address}, {rate}, {returns} returns")


def check_wheels(reflex: Reflex, base: Line, laser: Line | None) -> Finding:
    """Creep forward, and turn left."""

    def hold(speed: float, turn_rate: float, seconds: float) -> Pose:
        pose = Pose(math.nan, math.nan, math.nan)
        for now in ticks(seconds):
            drive = Drive(speed, turn_rate, now + DRIVE_LIFE_S)
            out = step_on_ports(reflex, now, base, laser, drive)
            pose = out.senses.base[-1].pose if out.senses.base else pose
        return pose

    def rest() -> tuple[Pose, tuple[int, int] | None]:
        reflex.base.ask_for_encoders()
        return hold(0.0, 0.0, REST_S), reflex.base.encoders

    start, before = rest()
    hold(CREEP, 0.0, MOVE_S)
    ahead, after = rest()
    hold(0.0, TURN_RATE, MOVE_S)
    rolled, turned = start.to(ahead).x, ahead.to(rest()[0]).heading
    report = f"It rolled {rolled:.2f} m forward and turned {math.degrees(turned):.0f}° left"
    if before and after:
        report += f"; the encoders counted {after[0] - before[0]} and {after[1] - before[1]}"
    moved = rolled > LEAST_SHARE * CREEP * MOVE_S and turned > LEAST_SHARE * TURN_RATE * MOVE_S
    too_little = f"{report}, which is too little. Clear a metre of floor all round, and try again."
    return judge("wheels", {too_little: not moved}, report)
