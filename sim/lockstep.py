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
from lingodroids.onboard.past import Past
from lingodroids.onboard.reflex import Reflex
from lingodroids.onboard.safety import Drive
from lingodroids.seeds import stream
from lingodroids.sim.faults import Faults
from lingodroids.sim.office import Office
from lingodroids.sim.settings import RunSettings

TICKS_PER_SECOND = 10
RUN = "simulated"

Store = Callable[[str, float, Sequence[Message]], None]  # whose records, when, and the records


class Lockstep:
    def __init__(self, settings: RunSettings, office: Office, store: Store) -> None:
        self.office, self.names = office, settings.names
        self.faults = Faults(
            settings.simulation.faults, self.names, stream(settings.seed, "faults")
        )
        self.ticks = 0
        self.host = Host(settings.experiment, self.names, RUN)
        self.minds: dict[str, Mind] = {}
        self._settings, self._store = settings, store
        self._reflexes: dict[str, Reflex] = {}
        self._drives: dict[str, Drive] = {}
        self._links: dict[str, Link] = {}  # of the programs that are running
        self.start_host()
        for name in self.names:
            self.start_robot(name)

    def start_host(self, journal: Sequence[Message] = ()) -> None:
        self.host.restart(journal)
        self._connect(HOST, host.VOCABULARY)

    def start_robot(self, name: str, past: Past | None = None) -> None:
        seed, robot, language = self._settings.seed, self._settings.robot, self._settings.language
        self.minds[name] = Mind(name, self.names, robot, language, seed, RUN, past)
        self._reflexes[name] = Reflex(robot.safety, "lms200" if robot.laser else "none")
        self._drives[name] = Drive()
        self._connect(name, mind.VOCABULARY)

    def kill(self, name: str) -> None:
        """Even between a step's records and its mail. A robot's reflex lives on, and brakes."""
        del self._links[name]

    def is_running(self, name: str) -> bool:
        return name in self._links

    def _connect(self, name: str, vocabulary: Sequence[type[Message]]) -> None:
        seed, life = self._settings.seed, [str(self.ticks)] if self.ticks else []
        peers = [peer for peer in (HOST, *self.names) if peer != name]
        key, nonces = stream(seed, "key").bytes(32), stream(seed, name, "nonces", *life)
        self._links[name] = Link(name, peers, key, vocabulary, nonces.bytes)
        self.office.radio.arrivals(self.now, name)  # nothing was listening for these

    @property
    def now(self) -> float:
        return self.ticks / TICKS_PER_SECOND

    def tick(self) -> None:
        self.ticks += 1
        now = self.now
        self.faults.advance(now)
        for name, audio in self.office.advance(now, 1 / TICKS_PER_SECOND).items():
            self._step_robot(now, name, audio)
        if HOST not in self._links:
            return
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
        reflex = self._reflexes[name]
        reflexed = reflex.step(now, from_base, from_laser, self._drives[name])
        pioneer.base.receive(now, faults.cable("base", name, reflexed.to_base), reflex.base.baud)
        if reflex.laser:
            to_laser = faults.cable("laser", name, reflexed.to_laser)
            pioneer.laser.receive(now, to_laser, reflex.laser.baud)

        if name in self._links:
            self._store(name, now, reflexed.records)
        if name not in self._links or faults.strikes("mind-frozen", name):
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
        if not (link := self._links.get(name)):
            return
        for envelope in output.mail:
            link.send(envelope)
        for addressee, datagram in link.transmit(now):
            if not self.faults.drops(name, addressee, with_host=HOST in (name, addressee)):
                self.office.radio.send(now, addressee, datagram)
