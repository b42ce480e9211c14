"""The rules of one game: who may speak, what counts as selected, and when it is over."""

import math
from typing import Annotated, Literal

import msgspec

from lingodroids.core import Output
from lingodroids.dialogue.onecommon.messages import PLAYERS, Move, Prompt, Refusal, Verdict
from lingodroids.dialogue.onecommon.task import View
from lingodroids.dialogue.onecommon.transcripts import Ending, Event, Transcript
from lingodroids.settings import NonNegative, Positive, Settings

BOTH = (0, 1)

Phase = Literal["reading", "talking", "last call", "over"]


class Rules(Settings, frozen=True):
    """The first three are the paper's. The game's times count from the end of the reading."""

    reading_s: NonNegative = 20.0
    limit_s: Positive = 360.0
    selecting_from_s: NonNegative = 60.0
    last_call_s: Positive = 15.0  # the end of `limit_s`, which is kept for selecting
    max_turns: Annotated[int, msgspec.Meta(ge=1, le=100)] = 20
    max_characters: Annotated[int, msgspec.Meta(ge=1, le=2000)] = 500

    def __post_init__(self) -> None:
        if self.limit_s <= max(self.selecting_from_s, self.last_call_s):
            raise ValueError("`limit_s` must be over `selecting_from_s` and `last_call_s`")


def from_the_top(view: View) -> View:
    """A scenario lists shared dots in the same order in both views, which could serve as a code."""
    return tuple(sorted(view, key=lambda dot: (dot.y, dot.x)))


class Game:
    """It logs its transcript whenever that grows, and as the talk begins."""

    def __init__(
        self, now: float, number: int, transcript: Transcript, first: int, rules: Rules
    ) -> None:
        self.number, self.transcript, self.rules = number, transcript, rules
        self.views = [from_the_top(view) for view in transcript.scenario.views]
        self.phase: Phase = "reading"
        self.speaker = first
        self.begins_s = now + rules.reading_s
        self.selections: dict[int, str] = {}  # even those that came too early to count yet
        self._awaited = set(BOTH)  # to be ready, or to answer the last call
        self._unheard: dict[int, str] = {}
        self._ending: Ending = "selected"

    @property
    def selecting_s(self) -> float:
        return self.begins_s + self.rules.selecting_from_s

    @property
    def ends_s(self) -> float:
        return self.begins_s + self.rules.limit_s

    def ready(self, now: float, agent: int) -> None:
        if self.phase == "reading":
            self._awaited.discard(agent)
            if not self._awaited:
                self.begins_s = now

    def move(self, now: float, agent: int, move: Move, out: Output) -> None:
        text = None if move.text is None else " ".join(move.text.split())
        if objection := self._objection(agent, text):
            out.send(PLAYERS[agent], Refusal(self.number, objection))
            return
        partner = 1 - agent
        if text:
            self._note(Event(agent, "message", text, now), out)
            self.speaker, self._unheard[partner] = partner, text
        if move.selection is not None:
            self.selections[agent] = self.views[agent][move.selection].id
        if agent in self.selections:
            self._awaited.discard(agent)
        if self.phase != "talking":
            return
        if len(self.selections) == len(BOTH):
            # Words are always heard, and may change the hearer's mind.
            self._call_last("selected", {partner} if text else set(), out)
        elif len(self.transcript.turns) == self.rules.max_turns:
            self._call_last("turn limit", set(BOTH), out)
        elif text:
            self._prompt(partner, out)

    def advance(self, now: float, out: Output) -> None:
        """Do what the time asks for."""
        if self.phase == "over":
            return
        if self.phase == "reading" and now >= self.begins_s:
            self.phase = "talking"
            out.log(self.transcript)
            self._prompt(self.speaker, out)
        last_call_s = self.ends_s - self.rules.last_call_s
        if self.phase == "talking" and now >= last_call_s:
            self._call_last("time limit", set(BOTH), out)
        if now >= self.selecting_s:
            for agent, dot in self.selections.items():
                if dot != self.transcript.selected[agent]:
                    self._note(Event(agent, "select", dot, now), out)
            if self.phase == "last call" and not self._awaited:
                self.end(self._ending, out)
            elif now >= self.ends_s:
                self.end("time limit", out)
        moments = (self.begins_s, self.selecting_s, last_call_s, self.ends_s)
        out.wake(min((moment for moment in moments if moment > now), default=math.inf))

    def end(self, ending: Ending, out: Output) -> None:
        if self.phase != "over":
            self.phase = "over"
            self.transcript = msgspec.structs.replace(self.transcript, ending=ending)
            out.log(self.transcript)
            for player in PLAYERS:
                out.send(player, Verdict(self.number, self.transcript.won))

    def _objection(self, agent: int, text: str | None) -> str:
        if self.phase == "reading":
            return "The game has not begun."
        if self.phase == "over":
            return "The game is over."
        if text is None:
            return ""
        if self.phase == "last call":
            return "The talk is over. Select a dot."
        if agent != self.speaker:
            return "It is your partner's turn."
        if len(text) > (limit := self.rules.max_characters):
            return f"That is over the limit of {limit} characters. Shorten it."
        return "" if text else "The message is empty. Type something first."

    def _call_last(self, ending: Ending, agents: set[int], out: Output) -> None:
        self.phase, self._ending, self._awaited = "last call", ending, agents
        for agent in sorted(agents):
            self._prompt(agent, out)

    def _prompt(self, agent: int, out: Output) -> None:
        heard, is_last = self._unheard.pop(agent, None), self.phase == "last call"
        out.send(PLAYERS[agent], Prompt(self.number, heard, 1 - agent in self.selections, is_last))

    def _note(self, event: Event, out: Output) -> None:
        events = (*self.transcript.events, event)
        self.transcript = msgspec.structs.replace(self.transcript, events=events)
        out.log(self.transcript)
