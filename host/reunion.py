"""Bringing the journals level after a restart, so that no game is lost or played twice.

A kill can fall between a speaker's journalled response and its reaching the host or the hearer.
So every robot drops what it is doing and says which games it holds. The host records those that
it lacks, and passes each on to a hearer that lacks it. Only then are orders given again.
"""

from collections.abc import Sequence

from lingodroids.core import Envelope, Output
from lingodroids.games.catch_up import Recall, Recalled
from lingodroids.host.director import Director
from lingodroids.host.journal import GamePlayed
from lingodroids.host.supervisor import Supervisor


class Reunion:
    def __init__(
        self, robots: Sequence[str], director: Director, supervisor: Supervisor, is_resumed: bool
    ) -> None:
        self.is_over = not is_resumed
        self._robots, self._director, self._supervisor = robots, director, supervisor
        self._restarts = 0
        self._recall: Recall | None = None
        self._answers: dict[str, Recalled] = {}

    def step(self, now: float, inbox: Sequence[Envelope], out: Output) -> None:
        supervisor = self._supervisor
        if supervisor.restarts != self._restarts:
            self._restarts, self._recall, self.is_over = supervisor.restarts, None, False
        if self.is_over:
            return
        if not self._recall and all(map(supervisor.has_joined, self._robots)):
            self._call(now, out)
        for sender, message, _ in inbox:
            if isinstance(message, Recalled) and Recall(message.time) == self._recall:
                self._answers[sender] = message
                if len(self._answers) == len(self._robots):
                    self._level(out)

    def _call(self, now: float, out: Output) -> None:
        self._recall, self._answers = Recall(now), {}
        reason = f"{' and '.join(sorted(self._supervisor.restarted)) or 'the host'} restarted"
        self._director.interrupt(now, reason, out)
        for robot in self._robots:
            out.send(robot, self._recall)

    def _level(self, out: Output) -> None:
        held = {}
        for robot, answer in sorted(self._answers.items()):
            held[robot] = {response.request.game for _, response in answer.games}
            for time, response in answer.games:
                self._director.note_game(time, robot, response, out)
        forgetful = set()
        for played in self._director.played:
            for robot in self._robots:
                if played.order.game in held[robot]:
                    continue
                if robot == played.order.speaker:
                    forgetful.add(robot)
                elif robot == played.order.hearer or self._overhears(robot, played):
                    out.send(robot, played.response)
        self._supervisor.forgetful, self.is_over = forgetful, not forgetful
        self._supervisor.restarted.clear()

    def _overhears(self, robot: str, played: GamePlayed) -> bool:
        """Only in this stage, as a run may have inherited the others under other settings."""
        return self._answers[robot].overhears and played.stage is self._director.stage
