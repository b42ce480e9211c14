"""The lockstep shell: the host's and the robots' cores on one virtual clock, in one process.

The cores get the bytes, frames, samples and datagrams that they would get in the field.
"""

from collections.abc import Callable, Sequence

from lingodroids.core import Envelope, Message, Output
from lingodroids.host import core as host
from lingodroids.host.core import Host
from lingodroids.link import Link
from lingodroids.messages import HOST
from lingodroids.onboard import mind
from lingodroids.onboard.hearing import Audio
from lingodroids.onboard.mind import Mind
from lingodroids.onboard.reflex import Reflex
from lingodroids.onboard.safety import Drive
from lingodroids.seeds import stream
from lingodroids.sim.faults import Faults
from lingodroids.sim.office import Office
from lingodroids.sim.settings import RunSettings

TICKS_PER_SECOND = 10
ROBOTS = ("alpha", "beta")
RUN = "lockstep"

Store = Callable[[str, float, Sequence[Message]], None]  # whose records, when, and the records


class Lockstep:
    def __init__(self, settings: RunSettings, office: Office, store: Store) -> None:
        seed, robot = settings.seed, settings.robot
        self.office = office
        self.host = Host(settings.experiment, ROBOTS, RUN)
        self.faults = Faults(settings.simulation.faults, ROBOTS, stream(seed, "faults"))
        self.minds = {
            name: Mind(name, ROBOTS, robot, settings.language, seed, RUN) for name in ROBOTS
        }
        self.ticks = 0
        self._reflexes = {
            name: Reflex(robot.safety, "lms200" if robot.laser else "none") for name in ROBOTS
        }
        self._drives = dict.fromkeys(ROBOTS, Drive())
        self._store = store
        vocabularies = {HOST: host.VOCABULARY} | dict.fromkeys(ROBOTS, mind.VOCABULARY)
        key = stream(seed, "key").bytes(32)
        self._links = {
            name: Link(
                name,
                [peer for peer in vocabularies if peer != name],
                key,
                vocabulary,
                stream(seed, name, "nonces").bytes,
            )
            for name, vocabulary in vocabularies.items()
        }

    @property
    def now(self) -> float:
        return self.ticks / TICKS_PER_SECOND

    def tick(self) -> None:
        self.ticks += 1
        now = self.now
        self.faults.advance(now)
        for name, audio in self.office.advance(now, 1 / TICKS_PER_SECOND).items():
            self._step_robot(now, name, audio)
        if self.host.needs_doors_opened:
            self.office.world.open_doors()
            self.host.open_doors()
        self._dispatch(now, HOST, self.host.step(now, self._inbox(now, HOST)))

    def _step_robot(self, now: float, name: str, audio: Audio) -> None:
        office, pioneer, faults = self.office, self.office.pioneers[name], self.faults
        from_base, from_laser, frame = pioneer.sense(now, office.seen_by(name), office.world.strip)
        from_base, from_laser = (
            faults.cable("base", name, from_base),
            faults.cable("laser", name, from_laser),
        )
        reflexed = self._reflexes[name].step(now, from_base, from_laser, self._drives[name])
        self._store(name, now, reflexed.records)
        pioneer.base.receive(now, faults.cable("base", name, reflexed.to_base))
        pioneer.laser.receive(now, faults.cable("laser", name, reflexed.to_laser))

        if faults.strikes("mind-frozen", name):
            return
        deaf, blind = faults.strikes("sound-unplugged", name), faults.strikes("camera-frozen", name)
        seen, heard = None if blind else frame, None if deaf else audio
        thought = self.minds[name].step(now, reflexed.senses, seen, heard, self._inbox(now, name))
        self._dispatch(now, name, thought)
        self._drives[name] = thought.drive
        if thought.sound is not None and not deaf:
            office.air.play(name, now, thought.sound)

    def _inbox(self, now: float, name: str) -> list[Envelope]:
        datagrams = self.office.radio.arrivals(now, name)
        return [mail for each in datagrams for mail in self._links[name].receive(now, each)]

    def _dispatch(self, now: float, name: str, output: Output) -> None:
        self._store(name, now, output.records)
        link = self._links[name]
        for envelope in output.mail:
            link.send(envelope)
        for addressee, datagram in link.transmit(now):
            if not self.faults.drops(name, addressee, with_host=HOST in (name, addressee)):
                self.office.radio.send(now, addressee, datagram)
