"""The host core: the director gives the orders, once the supervisor has gathered the robots."""

from collections.abc import Callable, Sequence

from lingodroids.core import Envelope, Message, Output
from lingodroids.games.catch_up import Recalled
from lingodroids.glimpse import Glimpse
from lingodroids.host import director
from lingodroids.host.agenda import ExperimentSettings
from lingodroids.host.director import Director
from lingodroids.host.reunion import Reunion
from lingodroids.host.supervisor import Supervisor
from lingodroids.messages import Marked, Status

VOCABULARY: tuple[type[Message], ...] = (*director.VOCABULARY, Status, Marked, Recalled, Glimpse)


class Host:
    def __init__(
        self,
        settings: ExperimentSettings,
        robots: Sequence[str],
        run: str,
        journal: Sequence[Message] = (),
    ) -> None:
        self.stages = settings.stages
        self.onlooker: Callable[[float, Sequence[Envelope], Output], None] | None = None
        self._settings, self._robots, self._run = settings, robots, run
        self.restart(journal)

    def restart(self, journal: Sequence[Message]) -> None:
        """Forget all but the journal."""
        self.director = Director(self._settings, self._robots, journal)
        self.supervisor = Supervisor(self._robots, self._run)
        self._reunion = Reunion(self._robots, self.director, self.supervisor, bool(journal))
        self._doors_open = False

    @property
    def needs_doors_opened(self) -> bool:
        return self.director.wants_doors_open and not self._doors_open

    def open_doors(self) -> None:
        """The operator's word, which counts only once it has been asked for."""
        self._doors_open |= self.director.wants_doors_open

    def step(self, now: float, inbox: Sequence[Envelope]) -> Output:
        out = Output()
        if self.supervisor.has_gathered and self._reunion.is_over:
            out = self.director.step(now, inbox, self._doors_open)
        self.supervisor.step(now, inbox, out)
        self._reunion.step(now, inbox, out)
        if self.onlooker:
            self.onlooker(now, inbox, out)
        return out
