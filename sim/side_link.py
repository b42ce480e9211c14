"""The console's telemetry in lockstep: the same link, over a radio and a clock of its own.

Sharing the run's radio would shift its random stream, and so change the results.
"""

from collections.abc import Sequence

from lingodroids.core import Envelope, Lane
from lingodroids.glimpse import Glimpse, Watch
from lingodroids.link import Link
from lingodroids.messages import HOST
from lingodroids.seeds import stream
from lingodroids.sim.lockstep import TICKS_PER_SECOND, Lockstep
from lingodroids.sim.radio import Radio
from lingodroids.sim.settings import RunSettings


class SideLink:
    def __init__(self, lockstep: Lockstep, settings: RunSettings) -> None:
        rng, robots = stream(settings.seed, "telemetry"), list(lockstep.minds)
        key = rng.bytes(32)
        self._lockstep, self._now = lockstep, 0.0
        self._radio = Radio(settings.simulation.radio, rng)
        self._links = {HOST: Link(HOST, robots, key, [Glimpse], rng.bytes)}
        self._links |= {name: Link(name, [HOST], key, [Watch], rng.bytes) for name in robots}
        self._is_idle = True

    def step(self, mail: Sequence[Envelope]) -> list[Envelope]:
        """Take the host's mail, and return what has come for it."""
        if self._is_idle and not mail:
            return []
        self._now += 1 / TICKS_PER_SECOND
        for envelope in mail:
            self._links[HOST].send(envelope)
        inbox = []
        for name, link in self._links.items():
            if self._is_cut_off(name):
                self._radio.arrivals(self._now, name)
                continue
            for datagram in self._radio.arrivals(self._now, name):
                for envelope in link.receive(self._now, datagram):
                    if isinstance(envelope.message, Watch):
                        glimpse = self._lockstep.minds[name].telemetry.answer(envelope.message)
                        link.send(Envelope(HOST, glimpse, Lane.TELEMETRY))
                    else:
                        inbox.append(envelope)
            for addressee, datagram in link.transmit(self._now):
                self._radio.send(self._now, addressee, datagram)
        self._is_idle = all(link.idle for link in self._links.values())
        return inbox

    def _is_cut_off(self, name: str) -> bool:
        faults = self._lockstep.faults
        return not self._lockstep.is_running(name) or any(
            faults.strikes(kind, name) for kind in ("cut-off", "cut-from-host", "mind-frozen")
        )
