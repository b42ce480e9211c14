"""Pull a base's cable at every moment when two robots, on their own errands, draw near each other.

python benchmarks/pulled_cables.py [--world FILE] [--first-seed N] [--pulls N]
"""

import itertools
import math
import os
from collections.abc import Iterator

import cyclopts

from lingodroids.onboard.pioneer import BODY_RADIUS
from lingodroids.sim import recipes
from lingodroids.sim.faults import Fault
from lingodroids.sim.lockstep import Lockstep
from lingodroids.sim.office import Office
from lingodroids.sim.world import World, read_floor_plan

RUN_S, TICKS_APART, COAST_TICKS = 200, 3, 27
NEAR, HARD = 1.3, 0.1  # metres, and m/s


def main(world: str = "office", first_seed: int = 101, pulls: int = 150) -> None:
    for laser in (True, False):
        runs = (_knocks(world, seed, laser) for seed in itertools.count(first_seed))
        knocks = list(itertools.islice(itertools.chain.from_iterable(runs), pulls))
        hard = sum(knock > HARD for knock in knocks)
        print(f"laser {laser}: {hard} of {pulls} above {HARD} m/s, the hardest {max(knocks)} m/s")


def _knocks(world: str, seed: int, laser: bool) -> Iterator[float]:
    flags = {"robot": {"laser": laser}, "experiment": {"exploring_limit_s": 40.0}}
    settings = recipes.compose(None, {"seed": seed, "world": world, **flags})
    office = Office(World(read_floor_plan(world)), settings.names, settings.simulation, seed)
    lockstep, gap = Lockstep(settings, office, lambda *_: None), math.inf
    bodies = {name: pioneer.body for name, pioneer in office.pioneers.items()}
    while lockstep.now < RUN_S:
        for _ in range(TICKS_APART):
            lockstep.tick()
        before, gap = gap, math.dist(*(body.centre for body in bodies.values())) - 2 * BODY_RADIUS
        for (name, body), (_, other) in itertools.permutations(bodies.items()):
            is_ahead = body.pose.to(other.pose).x > 0
            if gap < min(before, NEAR) and body.speed > HARD and other.speed and is_ahead:
                yield _pull(lockstep, name)


def _pull(lockstep: Lockstep, name: str) -> float:
    """The hardest knock. A fork plays it out, so that the run itself goes on unharmed."""
    if child := os.fork():
        centimetres = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) - 100
        assert centimetres >= 0, "the fork failed"
        return centimetres / 100
    bodies = [pioneer.body for pioneer in lockstep.office.pioneers.values()]
    for body in bodies:
        body.impacts.clear()
    lockstep.faults.schedule.append(Fault("base-unplugged", name, lockstep.now, RUN_S))
    for _ in range(COAST_TICKS):
        lockstep.tick()
    os._exit(100 + round(100 * max(max(body.impacts, default=0) for body in bodies)))


if __name__ == "__main__":
    cyclopts.run(main)
