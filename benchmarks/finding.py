"""Put robots down anywhere with a finished run's maps, and see whether they find themselves.

python benchmarks/finding.py RUN [--trials N]
"""

import math
from pathlib import Path

import cyclopts
import numpy as np

from lingodroids.mapping.storage import load_map
from lingodroids.onboard.past import Past
from lingodroids.onboard.storage import MAP
from lingodroids.seeds import stream
from lingodroids.sim.lockstep import Lockstep
from lingodroids.sim.office import Office
from lingodroids.sim.resume import read_settings
from lingodroids.sim.world import World, read_floor_plan
from lingodroids.tools.analysis.stored_run import StoredRun

LIMIT_S = 900.0


def main(run: Path, trials: int = 20) -> None:
    settings, frames = read_settings(run), StoredRun(run).frames()
    world, seconds, errors, knocks = World(read_floor_plan(settings.world)), [], [], []
    for trial in range(trials):
        rng = stream(trial, "finding")
        world = World(world.plan)
        office = Office(world, settings.names, settings.simulation, settings.seed)
        world.open_doors()
        lockstep = Lockstep(settings, office, lambda *_: None)
        lockstep.ticks = int(rng.integers(100_000))  # the light changes through the day
        start, lost = lockstep.now, set(settings.names)
        for name in settings.names:
            office.swap_battery(name, rng)
            lockstep.start_robot(name, Past(load_map(run / name / MAP)))
        while lost and lockstep.now < start + LIMIT_S:
            lockstep.tick()
            for name in [each for each in lost if lockstep.minds[each].slam.frames]:
                believed = frames[name].then(lockstep.minds[name].slam.pose)
                errors.append(math.dist(believed.point, office.pioneers[name].body.pose.point))
                seconds.append(lockstep.now - start)
                lost.remove(name)
        knocks += [speed for each in office.pioneers.values() for speed in each.body.impacts]
    print(f"{len(errors)} of {trials * len(settings.names)} found a place")
    print("Seconds, median and longest:", np.percentile(seconds, [50, 100]).round(1))
    print("Error in metres, median and largest:", np.percentile(errors, [50, 100]).round(2))
    print("Collisions, in m/s:", np.round(knocks, 2))


if __name__ == "__main__":
    cyclopts.run(main)
