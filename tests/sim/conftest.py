from pathlib import Path

import numpy as np
import pytest

from lingodroids.messages import HOST
from lingodroids.sim import recipes
from lingodroids.sim.body import Body
from lingodroids.sim.lockstep import Lockstep
from lingodroids.sim.office import Office
from lingodroids.sim.world import World, read_floor_plan


class Scenario:
    """The real robot software, in the built-in office unless a `world` is given."""

    def __init__(self, starts=(), **flags):
        settings = self.settings = recipes.compose(None, {"seed": 7, **flags})
        world = World(read_floor_plan(settings.world))
        self.office = Office(world, settings.names, settings.simulation, settings.seed)
        for pioneer, pose in zip(self.office.pioneers.values(), starts, strict=False):
            pioneer.body = Body(pose, settings.simulation.odometry, np.random.default_rng(0))
        self.bodies = [pioneer.body for pioneer in self.office.pioneers.values()]
        self.lockstep = Lockstep(settings, self.office, self._store)
        self.minds = list(self.lockstep.minds.values())
        self.journal, self.logs = [], {name: [] for name in settings.names}
        self.tracks = []

    def _store(self, name, now, records):
        (self.journal if name == HOST else self.logs[name]).extend(records)

    def until(self, condition, seconds):
        while not condition():
            assert self.lockstep.now < seconds
            self.lockstep.tick()
            self.tracks.append([body.pose.point for body in self.bodies])

    def wait(self, seconds):
        end = self.lockstep.now + seconds - 1e-6
        self.until(lambda: self.lockstep.now >= end, end + 1)

    @property
    def hardest_knock(self):
        return max((speed for body in self.bodies for speed in body.impacts), default=0)

    def recorded(self, kind):
        return [record for record in self.journal if isinstance(record, kind)]


@pytest.fixture
def den():
    return str(Path(__file__).parent / "worlds" / "den.toml")


@pytest.fixture
def scenario():
    return Scenario
