"""Fill numba's cache, by a short simulation of all that a robot does."""

from lingodroids.dtmf.beeps import beep
from lingodroids.sim.lockstep import Lockstep
from lingodroids.sim.office import Office
from lingodroids.sim.recipes import compose
from lingodroids.sim.world import World, read_floor_plan

SIMULATED_S = 20


def warm_up() -> None:
    beep(robot=0, exchange=0)  # the robots may not meet in so short a time
    for laser in (True, False):
        settings = compose(None, {"robot": {"laser": laser}})
        world = World(read_floor_plan(settings.world))
        office = Office(world, settings.names, settings.simulation, settings.seed)
        lockstep = Lockstep(settings, office, lambda *_: None)
        while lockstep.now < SIMULATED_S:
            lockstep.tick()
        for mind in lockstep.minds.values():
            mind.slam.finish()


if __name__ == "__main__":
    warm_up()
