"""The host's field shell: its core on the wall clock, with UDP."""

import time
from collections.abc import Callable, Sequence

from lingodroids.core import Envelope, Message, Output
from lingodroids.host.supervisor import FORGETFUL, OPERATOR, RESTARTED, Supervisor
from lingodroids.link.udp import UdpLink
from lingodroids.messages import SEARCHING
from lingodroids.notices import Notices

PERIOD_S = 0.02
FAREWELL_S = 2.0
GRACE_S = 3.0  # a robot passes through several troubles as it starts
CURES = {
    "not answering": "Check that it is on the network, and runs `lingodroids robot`.",
    "STOP pressed": "Release the red button, and press MOTORS.",
    "motors off": "If this lasts, press MOTORS on the robot.",
    "low battery": "Charge it, or swap its batteries one at a time.",
    "not at home": "Press the emergency stop, stand the robot on its home, and release.",
    "held by an earlier emergency stop": "Release it, once that is safe.",
    SEARCHING: "It drives until it knows a place. If this lasts, carry it to mapped ground.",
    RESTARTED: "If you were driving it by hand, press Q and start again.",
    FORGETFUL: "Put its folder for this run back from a copy, and restart it.",
    "disk full": "Free some room on its laptop, such as by moving earlier runs away.",
    "emergency stop": "Release it, once that is safe.",
}
SILENT_CURE = "If this lasts, check the cable, and run `lingodroids doctor` on the robot."


class HostShell:
    def __init__(
        self,
        link: UdpLink,
        supervisor: Supervisor,
        core: Callable[[float, Sequence[Envelope]], Output],
        store: Callable[[float, Sequence[Message]], None],
        start_s: float = 0.0,
    ) -> None:
        self.epoch = time.monotonic() - start_s
        self._link, self._supervisor, self._core, self._store = link, supervisor, core, store
        self._notices = Notices()
        self._since: dict[tuple[str, str], float] = {}

    @property
    def now(self) -> float:
        return time.monotonic() - self.epoch

    def step(self) -> None:
        time.sleep(PERIOD_S)
        now = self.now
        out = self._core(now, self._link.receive(now))
        self._store(now, out.records)
        self._link.send(now, out.mail)
        self._since = {
            each: self._since.get(each, now) for each in self._supervisor.troubles.items()
        }
        lasting = [
            _explain(who, trouble)
            for (who, trouble), since in self._since.items()
            if trouble and (now - since > GRACE_S or who == OPERATOR)
        ]
        ready = "" if any(self._supervisor.troubles.values()) else "All robots are ready."
        self._notices.show([*self._link.complaints.values(), *lasting, ready])

    def dismiss(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        """Tell the robots that the run has ended. One that misses it has stopped all the same."""
        self._supervisor.ended, end = True, self.now + FAREWELL_S
        while (now := self.now) < end:
            out = Output()
            self._supervisor.step(now, self._link.receive(now), out)
            self._link.send(now, out.mail)
            meanwhile()
            time.sleep(PERIOD_S)


def cure(trouble: str) -> str:
    return CURES.get(trouble, SILENT_CURE if trouble.endswith("silent") else "")


def _explain(who: str, trouble: str) -> str:
    return f"Waiting: {who}: {trouble}. {cure(trouble)}".rstrip()
