"""IR-SIM's rate for two moving robots with lidars in ten rooms, beside the whole simulator's.

    PYTHON_WITH_IR_SIM benchmarks/ir_sim.py LINGODROIDS [OPTION...]

It runs `LINGODROIDS sim OPTION...`, and meanwhile steps IR-SIM every few seconds, so that both
meet the same load. Ours is charged for its start and its report, and IR-SIM is not.
"""

import itertools
import json
import math
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import irsim

ROOM, DOOR, CORRIDOR, ROOMS_A_SIDE = 4.0, 1.0, 2.0, 5
LENGTH, WIDTH = ROOMS_A_SIDE * ROOM, 2 * ROOM + CORRIDOR
LEFTS = [room * ROOM for room in range(ROOMS_A_SIDE)]
STEP_S, STEPS_A_TURN = 0.1, 40
PAUSE_S = 5
SPEED, TURN_RATE = 0.4, 0.4  # a circle 2 m across, inside a room


def walls():
    yield from itertools.pairwise([(0, 0), (LENGTH, 0), (LENGTH, WIDTH), (0, WIDTH), (0, 0)])
    for left, (back, front) in itertools.product(LEFTS, ((0, ROOM), (WIDTH, WIDTH - ROOM))):
        yield from itertools.pairwise([(left, back), (left, front), (left + ROOM - DOOR, front)])


def box(x, y, heading, length, width):
    shape = {"name": "rectangle", "length": length, "width": width}
    return {"shape": shape, "state": [x, y, heading], "static": True}


def obstacles():
    """Walls 0.1 m thick, as ours are, and a desk in each room."""
    for (ax, ay), (bx, by) in walls():
        heading, length = math.atan2(by - ay, bx - ax), math.hypot(bx - ax, by - ay)
        yield box((ax + bx) / 2, (ay + by) / 2, heading, length, 0.1)
    for left, y in itertools.product(LEFTS, (ROOM - 0.4, WIDTH - ROOM + 0.4)):
        yield box(left + 1, y, 0, 1.4, 0.6)


def scene():
    lidar = {"name": "lidar2d", "range_max": 10, "angle_range": math.pi, "number": 180}
    robot = {"kinematics": {"name": "diff"}, "shape": {"name": "circle", "radius": 0.25}}
    return {
        "world": {"width": LENGTH, "height": WIDTH, "step_time": STEP_S},
        "robot": [robot | {"state": [x, 1, 0], "sensors": [lidar]} for x in (6, 14)],
        "obstacle": list(obstacles()),
    }


def main(command, *options):
    with tempfile.TemporaryDirectory() as scratch:
        file, out = Path(scratch, "scene.yaml"), Path(scratch, "run")
        file.write_text(json.dumps(scene()))
        world = irsim.make(str(file), headless=True, log_level="WARNING")
        steps, spent = 0, 0.0
        with subprocess.Popen([command, "sim", *options, "--out", out], stdout=sys.stderr) as ours:
            while ours.poll() is None:
                began = time.process_time()
                for _ in range(STEPS_A_TURN):
                    world.step([[SPEED, TURN_RATE]] * 2, action_id=[0, 1])
                steps, spent = steps + STEPS_A_TURN, spent + time.process_time() - began
                time.sleep(PAUSE_S)
        simulated_s = json.loads((out / "summary.json").read_text())["simulated_s"]
    for robot in world.robot_list:
        assert not robot.collision and robot.velocity[0, 0] == SPEED
        assert robot.get_lidar_scan()["ranges"].min() < ROOM
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    cpu_s, theirs = used.ru_utime + used.ru_stime, steps * STEP_S / spent
    print(f"IR-SIM: {steps * STEP_S:.0f} s in {spent:.1f} CPU s, or {theirs:.1f} times real time")
    print(f"Ours: {simulated_s:.0f} s in {cpu_s:.1f} CPU s, or {simulated_s / cpu_s:.1f} times")
    print(f"Ratio: {simulated_s / cpu_s / theirs:.2f}")


if __name__ == "__main__":
    main(*sys.argv[1:])
