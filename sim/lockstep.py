"""The lockstep shell: the host's and the robots' cores on one virtual clock, in one process.

The cores get the bytes, frames, samples and datagrams that they would get in the field.
"""

from collections.abc import Callable, Sequence

from lingodroids.core import Envelope, Message, Output
from lingodroids.host import director
from lingodroids.host.director import Director
from lingodroids.link import Link
from lingodroids.messages import HOST
from lingodroids.onboard import mind
from lingodroids.onboard.hearing import Audio
from lingodroids.onboard.mind import Mind
from lingodroids.onboard.reflex import Reflex
from lingodroids.onboard.safety import Drive
from lingodroids.seeds import stream
from lingodroids.sim.office import Office
from lingodroids.sim.settings import RunSettings

TICKS_PER_SECOND = 10
ROBOTS = ("alpha", "beta")

Store = Callable[[str, float, Sequence[Message]], None]  # whose records, when, and the records


class Lockstep:
    def __init__(self, settings: RunSettings, office: Office, store: Store) -> None:
        seed, robot = settings.seed, settings.robot
        self.office = office
        self.director = Director(settings.experiment, ROBOTS)
        self.minds = {name: Mind(name, ROBOTS, robot, settings.language, seed) for name in ROBOTS}
        self.ticks = 0
        self._reflexes = {name: Reflex(robot.safety, robot.laser) for name in ROBOTS}
        self._drives = dict.fromkeys(ROBOTS, Drive())
        self._store = store
        self._doors_open = False
        vocabularies = {HOST: director.VOCABULARY} | dict.fromkeys(ROBOTS, mind.VOCABULARY)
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
        for name, audio in self.office.advance(now, 1 / TICKS_PER_SECOND).items():
            self._step_robot(now, name, audio)
        if self.director.wants_doors_open and not self._doors_open:
            self.office.world.open_doors()
            self._doors_open = True
        self._dispatch(now, HOST, self.director.step(now, self._inbox(now, HOST), self._doors_open))

    def _step_robot(self, now: float, name: str, audio: Audio) -> None:
        office, pioneer = self.office, self.office.pioneers[name]
        from_base, from_laser, frame = pioneer.sense(now, office.seen_by(name), office.world.strip)
        reflexed = self._reflexes[name].step(now, from_base, from_laser, self._drives[name])
        self._store(name, now, reflexed.records)
        pioneer.base.receive(now, reflexed.to_base)
        pioneer.laser.receive(now, reflexed.to_laser)

        thought = self.minds[name].step(now, reflexed.senses, frame, audio, self._inbox(now, name))
        self._dispatch(now, name, thought)
        self._drives[name] = thought.drive
        if thought.sound is not None:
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
            self.office.radio.send(now, addressee, datagram)
