"""Map accuracy and relocalisation in the simulated office, driven by the real robot software.

python benchmarks/office_maps.py [--seeds 21 22] [--hours 8]
"""

import argparse
import itertools
import math
import resource
import sys
import tempfile
from pathlib import Path

import numpy as np

from lingodroids.geometry import Pose
from lingodroids.mapping.storage import load_map, save_map
from lingodroids.sim import recipes
from lingodroids.sim.lockstep import TICKS_PER_SECOND, Lockstep
from lingodroids.sim.office import Office
from lingodroids.sim.truth import Truth
from lingodroids.sim.world import World, read_floor_plan

TRIALS = 10  # of each kind, for each seed
TRIAL_M, FOUND_M = 5.0, 0.5


class Drive:
    """Two robots explore the office with its doors open, and then wander to meet."""

    def __init__(self, seed, laser, intel_wheels=False):
        games = {"where_are_we": 2000}
        flags = {"seed": seed, "robot": {"laser": laser}, "experiment": {"games": games}}
        if intel_wheels:
            flags["simulation"] = {"odometry": {"slip_deg": 3.0, "slip_m": 0.03}}
        settings = recipes.compose(None, flags)
        world = World(read_floor_plan("office"))
        office = Office(world, settings.names, settings.simulation, seed)
        world.open_doors()
        for body in (each.body for each in office.pioneers.values() if intel_wheels):
            body.drift, body.scale, body.turn_scale = math.radians(3.6), 1 / 1.04, 1 / 1.02
        self.lockstep = Lockstep(settings, office, lambda *records: None)
        self.truth = Truth(office)
        self.body, self.slam = office.pioneers["alpha"].body, self.lockstep.minds["alpha"].slam

    def tick(self):
        self.lockstep.tick()
        self.truth.watch(self.lockstep.now)

    def move_for(self, seconds):
        """Time spent standing still does not count."""
        for _ in range(seconds * TICKS_PER_SECOND):
            before = self.body.pose
            while self.body.pose == before:
                self.tick()

    def fit(self):
        return self.truth.fit("alpha", self.slam.trajectory())

    def record(self, seconds):
        """What the mapper is given from now on, each with the true pose."""
        frames = []
        update = self.slam.update

        def tap(*frame):
            frames.append((self.body.pose, *frame))
            return update(*frame)

        self.slam.update = tap
        self.move_for(seconds)
        return frames


def relocalisations(drive, rng):
    """How many trials end on the spot: of being switched on elsewhere, and of being carried."""
    with tempfile.TemporaryDirectory() as folder:
        save_map(drive.slam, path := Path(folder) / "map.npz")
        plan, frames = drive.fit().frame, drive.record(300)
        steps = [math.dist(a[0].point, b[0].point) for a, b in itertools.pairwise(frames)]
        driven = np.cumsum([0, *steps])

        def play(slam, odometry):
            first = np.searchsorted(driven, rng.uniform(0, driven[-1] - TRIAL_M))
            stretch = frames[first : np.searchsorted(driven, driven[first] + TRIAL_M)]
            for _, time, wheels, image, scan in stretch:
                counted = odometry.then(stretch[0][2].to(wheels))
                pose = slam.update(time, counted, image, scan)
            return counted, math.dist(plan.then(pose).point, stretch[-1][0].point) < FOUND_M

        found = np.zeros(2, int)
        for _ in range(TRIALS):
            slam = load_map(path)
            odometry, switched_on = play(slam, Pose())
            found += switched_on, play(slam, odometry)[1]
        return found


def accuracy(seeds):
    for intel_wheels, laser in itertools.product((False, True), (False, True)):
        errors, found = [], 0
        for seed in seeds:
            drive = Drive(seed, laser, intel_wheels)
            drive.move_for(1200)
            drive.slam.finish()
            errors.append(drive.fit().error)
            print(f"seed {seed}: {errors[-1]:.3f} m", file=sys.stderr)
            if not intel_wheels:
                found += relocalisations(drive, np.random.default_rng(seed))
        line = f"laser {laser}, Intel wheels {intel_wheels}: RMS mean {np.mean(errors):.3f} m"
        trials = f"; switched on, carried: {found} of {TRIALS * len(seeds)}" * (not intel_wheels)
        print(f"{line}, worst {max(errors):.3f} m{trials}", flush=True)


def growth(seed, hours, laser):
    drive = Drive(seed, laser)
    for hour in range(1, hours + 1):
        while drive.lockstep.now < 3600 * hour:
            drive.tick()
        chart, peak = drive.slam.map, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(
            f"laser {laser}, hour {hour}:",
            f"{len(chart.live)} experiences of {len(chart.poses)} made,",
            f"{len(chart.links)} links, RMS {drive.fit().error:.3f} m,",
            f"peak {peak:.0f} MB for both robots and the simulator",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(21, 31))
    parser.add_argument("--hours", type=int, help="measure the map's growth instead")
    options = parser.parse_args()
    if options.hours:
        for laser in (True, False):
            growth(options.seeds[0], options.hours, laser)
    else:
        accuracy(options.seeds)
