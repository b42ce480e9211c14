"""The operator's desk: it obeys the page and the terminal, and says how things stand."""

import math
import operator
import time
from collections.abc import Sequence

from lingodroids.core import Envelope, Lane, Output
from lingodroids.errors import UserError
from lingodroids.games.messages import Response
from lingodroids.glimpse import Glimpse
from lingodroids.host.console.board import Board
from lingodroids.host.console.commands import Command
from lingodroids.host.console.conversation import describe
from lingodroids.host.console.pace import Pace
from lingodroids.host.console.roll import Member
from lingodroids.host.console.view import Mood, Situation, clock
from lingodroids.host.core import Host
from lingodroids.host.journal import Note
from lingodroids.messages import Status

REFRESH_S = 0.1
REFRESH_WORK_S = 30.0  # robot-seconds: flat out, the console takes its share however slow the run
WATCHED_PERIOD_S, UNWATCHED_PERIOD_S = 0.1, 0.5  # between glimpses, for each robot that there is
HALTED_PERIOD_S = 0.2
CONFIRMING_S = 2.0


class Desk:
    def __init__(self, host: Host, board: Board, pace: Pace | None = None) -> None:
        """With a `pace`, a pause freezes the virtual clock, and so leaves the results alone."""
        self.board, self.pace = board, pace
        self.notes: list[Note] = []  # for the host's next step to journal
        self.host = host
        self._members = {name: Member(name) for name in board.robots}
        self._now = self._pressed_at = 0.0
        self._presses = 0
        self._is_paused = self._has_ended = False
        self._refresh_due = self._work_due = -math.inf

    @property
    def is_halted(self) -> bool:
        return bool(self.host.supervisor.halt)

    def hear(self, now: float, inbox: Sequence[Envelope], out: Output) -> None:
        """Look on at one step of the host."""
        self._now = now
        while self.notes:
            out.log(self.notes.pop(0))
        for sender, message, _ in inbox:
            if isinstance(message, Status):
                self._members[sender].hear(now, message)
            elif isinstance(message, Response):
                self.board.overhear(now, sender, message)
        self.see(inbox)
        for record in out.records:
            self.board.add(now, record)

    def see(self, inbox: Sequence[Envelope]) -> None:
        for sender, message, _ in inbox:
            if isinstance(message, Glimpse):
                self._members[sender].see(message)
                self.board.see(sender, message)

    def attend(self) -> list[Envelope]:
        """Call it often. It returns the requests for glimpses that are due."""
        console, wall = self.board.console, time.monotonic()
        console.serve(self.obey)
        is_rushing = self.pace and self.pace.is_flat_out and not self.is_halted
        if wall < self._refresh_due or (is_rushing and self._now < self._work_due):
            return []
        self._refresh_due = wall + REFRESH_S
        self._work_due = self._now + REFRESH_WORK_S / len(self._members)
        console.show("situation", self.situation())
        each_s = WATCHED_PERIOD_S if console.is_watched else UNWATCHED_PERIOD_S
        period_s = HALTED_PERIOD_S if self.is_halted else each_s * len(self._members)
        return [
            Envelope(name, watch, Lane.TELEMETRY)
            for name, member in self._members.items()
            if (watch := member.ask(self._now, wall, period_s))
        ]

    def end(self) -> None:
        self._has_ended = True
        self.board.console.show("situation", self.situation())

    def alert(self) -> str:
        """Whether the emergency stop took hold, while it is pressed."""
        return "{1}. {2}".format(*self._state_of_stop()) if self.is_halted else ""

    def obey(self, command: Command) -> str:
        """What to tell the operator. A refusal is a UserError."""
        self._refresh_due = self._work_due = -math.inf
        host, text = self.host, command.text.strip()
        match command.verb:
            case "stop":
                self._press_stop()
                return "Emergency stop pressed."
            case "release" if command.presses not in (None, self._presses):
                raise UserError("The stop has been pressed again since. Look, and then release it.")
            case "release":
                host.supervisor.halt = False
                return "Released."
            case "start" | "pause":
                self._pause(command.verb == "pause")
                return "Paused." if self._is_paused else "Started."
            case "skip" if command.stage not in (None, self._stage()):
                raise UserError("That stage has already ended.")
            case "skip":
                host.director.skip_stage()
                return "Skipping to the survey that ends this stage."
            case "doors" if not host.needs_doors_opened:
                raise UserError("The doors should stay as they are until the host asks.")
            case "doors":
                host.open_doors()
                return "The doors are open."
            case "go" if text not in self.board.toponyms:
                known = ", ".join(self.board.toponyms) or "none yet"
                raise UserError(f"No place is called {text!r}. Their words: {known}.")
            case "go":
                host.director.send_to(text)
                return f"Sending the robots to {text}. The experiment then carries on."
            case "note":
                return self._note(text)
            case "speed" if self.pace:
                self.pace.set(text)
                return f"Speed: {text}."
        raise UserError("This run is on the wall clock, so its speed is fixed.")

    def situation(self) -> Situation:
        supervisor = self.host.supervisor
        hold = "emergency stop" if self.is_halted else "paused" * self._is_paused
        robots = [
            member.health(
                self._now,
                self._doing(name),
                supervisor.troubles.get(name, ""),
                "" if self.is_halted and not member.has_confirmed_stop else hold,
            )
            for name, member in self._members.items()
        ]
        is_held = self.is_halted or any(each.is_halted for each in self._members.values())
        offered = {
            "stop": True,
            "release": is_held and supervisor.halt is not False,
            "start": self._is_paused,
            "pause": not self._is_paused,
            "skip": True,
            "doors": self.host.needs_doors_opened,
            "go": bool(self.board.toponyms),
            "note": True,
            "speed": self.pace is not None,
        }
        return Situation(
            self._now,
            *self._headline(),
            stages=[stage.replace("-", " ") for stage in self.host.stages],
            stage=self._stage(),
            progress=operator.truediv(*self.host.director.progress),
            robots=robots,
            controls=[verb for verb, offer in offered.items() if offer and not self._has_ended],
            presses=self._presses,
            speed=self.pace.speed if self.pace else None,
        )

    def _stage(self) -> int:
        stages, stage = self.host.stages, self.host.director.stage
        return stages.index(stage) if stage else len(stages)

    def _doing(self, robot: str) -> str:
        underway = self.host.director.underway.get(robot)
        if not underway or robot in underway.problems:
            return "Standing by"
        return describe(underway.task.order, robot, self.board.destinations)

    def _press_stop(self) -> None:
        self._presses += 1
        if not self.is_halted:
            self.host.supervisor.halt, self._pressed_at = True, self._now
            for member in self._members.values():
                member.has_confirmed_stop = member.is_seen_stopped = False

    def _pause(self, is_paused: bool) -> None:
        self._is_paused = is_paused
        if self.pace:
            self.pace.is_frozen = is_paused
        else:
            self.host.supervisor.paused = is_paused

    def _note(self, text: str) -> str:
        if not text:
            raise UserError("The note is empty.")
        self.notes.append(Note(self._now, text))
        return f"Noted at {clock(self._now)}."

    def _headline(self) -> tuple[Mood, str, str]:
        troubles = self.host.supervisor.troubles
        troubled = [f"{name}: {troubles[name]}" for name in self._members if troubles.get(name)]
        if self._has_ended:
            is_complete = self.host.director.task is None
            return "ended", "The run is complete" if is_complete else "The run was ended early", ""
        if self.is_halted:
            return self._state_of_stop()
        if self._is_paused:
            return "paused", "Paused", "The robots wait until you start them."
        if troubled:
            return "trouble", "Waiting", "; ".join(troubled)
        if self.host.needs_doors_opened:
            return "trouble", "Open the doors", "The next stage waits for your word that they are."
        return "running", "Running", ""

    def _state_of_stop(self) -> tuple[Mood, str, str]:
        """Only a robot's own word, given since the press, shows that the stop took hold."""
        members = self._members.values()
        silent = ", ".join(each.name for each in members if not each.has_confirmed_stop)
        moving = ", ".join(each.name for each in members if not each.is_seen_stopped)
        if not (silent or moving):
            return "stopped", "Stopped", f"Confirmed by {', '.join(self._members)}."
        problem = f"No confirmation from {silent}." if silent else f"Not seen at rest: {moving}."
        if self._now - self._pressed_at < CONFIRMING_S:
            return "stopping", "Stopping", problem
        advice = "A robot stops 2 s after it loses the host. To be sure, press its red button."
        return "stopping", "Stop not confirmed", f"{problem} {advice}"
