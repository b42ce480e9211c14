"""Turns what the host received, its journal and the robots' glimpses, into the console's panels."""

import math
import threading
import time
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Self

import numpy as np

from lingodroids.core import Message
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.messages import Response
from lingodroids.games.rules import load_rules
from lingodroids.geometry import Floats, Pose, rigid_fit
from lingodroids.glimpse import LINK_FORMAT, Glimpse, Speech
from lingodroids.host.console.conversation import invitation, tell
from lingodroids.host.console.language import picture
from lingodroids.host.console.server import Console
from lingodroids.host.console.view import Exchange, Language, Score, Sight, Word
from lingodroids.host.journal import GamePlayed, GoToPlayed, Outcome, Trouble
from lingodroids.host.scene import colour
from lingodroids.messages import Game, WordKind

PAINTING_SHARE, LEAST_REST_S = 0.01, 0.1  # of one core, for the territories
NUDGE_M, NUDGE_ANGLE = 0.1, 0.01  # a map is not redrawn for less
ALIGNING_SPAN_M = 2.0  # meetings any closer together say little about a map's turn


class Board:
    """While it is entered, a thread paints the lexicons, which takes too long for the run's."""

    def __init__(self, console: Console, robots: Sequence[str], language: LanguageSettings) -> None:
        self.console, self.robots = console, list(robots)
        self.glimpses: dict[str, Glimpse] = {}
        self.languages: dict[str, Language] = {}
        self.scores: dict[str, Score] = {}
        self.destinations: dict[int, str] = {}  # by go-to game
        self._lexicon = partial(load_rules(language).lexicon, settings=language)
        self._colours: dict[str, str] = {}
        self._visited: set[str] = set()
        self._spells: dict[str, tuple[float, dict[str, None]]] = {}  # since when, and of what
        self._places: set[str] = set()
        self._speech: dict[str, Speech] = {}
        self._unpainted: dict[str, Speech] = {}
        self._frames: dict[str, Pose] = {}
        self._has_plan = False
        self._closing = threading.Event()
        self._painter = threading.Thread(target=self._keep_painting, name="painter", daemon=True)
        console.show("robots", self.robots)

    def __enter__(self) -> Self:
        self._painter.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self._closing.set()
        self._painter.join()

    @property
    def toponyms(self) -> list[str]:
        return sorted(self._places)

    def add(self, now: float, record: Message) -> None:
        """Take the next record of the host's journal."""
        match record:
            case GamePlayed(order=order, response=response) if order.kind == Game.WHERE_ARE_WE:
                if response.word not in self._visited:
                    self._visited.add(response.word)
                    self._unpainted.update(self._speech)  # a glimpse may have brought it first
                self._places.add(response.word)
            case GamePlayed(order=order, response=response) if order.kind == Game.WHERE_IS_THERE:
                self._places.add(response.word)
            case GoToPlayed():
                self._score(record)
            case Trouble():
                self._tell_trouble(now, record)
        if exchange := tell(now, record, self.dress):
            game = record.order.game if isinstance(record, GoToPlayed) else None
            self.console.say(exchange, topic=game)
            self.console.show("toponyms", self.toponyms)

    def overhear(self, now: float, speaker: str, response: Response) -> None:
        """The journal tells of a go-to game only at its end."""
        game, word = response.request.game, response.word
        if response.request.kind == Game.GO_TO and word and game not in self.destinations:
            self.destinations[game] = word
            self.console.say(invitation(now, speaker, game, self.dress(word)), game)

    def see(self, robot: str, glimpse: Glimpse) -> None:
        self.glimpses[robot], show = glimpse, self.console.show
        for index, block in glimpse.changed.items():
            show(f"links/{robot}/{index}", block)
        counts = glimpse.experiences, glimpse.blocks
        pictures = glimpse.panorama, glimpse.pose_cells
        show(f"sight/{robot}", Sight(glimpse.pose, glimpse.route, *counts, *pictures))
        if speech := glimpse.speech:
            self._places.update(use.word for use in speech.uses.get(WordKind.TOPONYM, []))
            show("toponyms", self.toponyms)
            for uses in speech.uses.values():
                for word in dict.fromkeys(use.word for use in uses):
                    self.dress(word)
            self._speech[robot] = self._unpainted[robot] = speech
            if not self._has_plan:
                self._align(robot, speech)

    def lay_plan(self, faces: Floats) -> None:
        """A floor plan, as rows of x0, y0, x1, y1. Whoever gives one also places the maps on it."""
        self._has_plan = True
        self.console.show("plan", faces.astype(LINK_FORMAT).tobytes())

    def place(self, robot: str, frame: Pose) -> None:
        """What carries a robot's map into the picture."""
        shift = self._frames[robot].to(frame) if robot in self._frames else Pose(math.inf)
        if shift.length > NUDGE_M or abs(shift.heading) > NUDGE_ANGLE:
            self._frames[robot] = frame
            self.console.show(f"frame/{robot}", frame)

    def dress(self, word: str) -> Word:
        """Words take their colours in the order in which they are first heard, as in the report."""
        ink = self._colours.setdefault(word, colour(len(self._colours)))
        return Word(word, ink, word in self._places and word not in self._visited)

    def _tell_trouble(self, now: float, trouble: Trouble) -> None:
        """One entry for each spell of it, as a robot passes through several when it starts."""
        since, problems = self._spells.setdefault(trouble.who, (now, {}))
        if trouble.problem:
            problems[trouble.problem] = None
        else:
            del self._spells[trouble.who]
        title = f"{trouble.who}: {', '.join(problems)}"
        title += "" if trouble.problem else f". Over after {now - since:.0f} s"
        spell = Exchange(since, title, tone="bad" if trouble.problem else "plain")
        self.console.say(spell, (trouble.who, since))

    def _align(self, robot: str, speech: Speech) -> None:
        """Turn each map to match the first robot's, by where both stood when they met."""
        first = self._speech.get(self.robots[0], speech).meetings
        games = [game for game in speech.meetings if game in first]
        here, there = (
            np.array([each[game] for game in games]) for each in (speech.meetings, first)
        )
        if games and np.ptp(here, axis=0).max() > ALIGNING_SPAN_M:
            self.place(robot, rigid_fit(here, there))

    def _score(self, game: GoToPlayed) -> None:
        title = f"{game.stage.capitalize()}, {'imagined' if game.imagined else 'named'} places"
        counts = Counter(self.scores[title].outcomes if title in self.scores else {})
        counts[game.outcome] += 1
        met = sum(counts[outcome] for outcome in Outcome if outcome.met)
        outcomes = {outcome.value: counts[outcome] for outcome in Outcome}
        self.scores[title] = Score(title, met, counts.total(), outcomes)
        self.console.show("scores", list(self.scores.values()))

    def _keep_painting(self) -> None:
        rest_s, is_last = 0.0, False
        while not is_last:
            is_last, started = self._closing.wait(rest_s), time.thread_time()
            for robot in list(self._unpainted):
                self.languages[robot] = picture(
                    self._unpainted.pop(robot), self._lexicon, self.dress
                )
                self.console.show(f"language/{robot}", self.languages[robot])
            rest_s = max((time.thread_time() - started) / PAINTING_SHARE, LEAST_REST_S)
