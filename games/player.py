"""One robot's side of the five games. Its whole state is its journal."""

import math
from collections import Counter
from collections.abc import Iterable
from itertools import takewhile
from typing import Protocol

import numpy as np

from lingodroids.games.lexicon import LanguageSettings, Lexicon, invention_probability
from lingodroids.games.messages import GRAMMAR, TOPONYM, Entry, Request, Response
from lingodroids.games.words import invent
from lingodroids.geometry import Place, Point, Pose, wrap
from lingodroids.messages import Game, WordKind, WordUse


class Places(Protocol):
    """All that the games know of a map."""

    def locate(self, place: Place) -> Point: ...

    def attach(self, point: Point) -> Place: ...

    def reachable(self, point: Point, radius: float) -> Place | None: ...


class Player:
    def __init__(
        self,
        places: Places,
        settings: LanguageSettings,
        rng: np.random.Generator,
        journal: Iterable[Entry] = (),
    ) -> None:
        self.journal = {entry.response.request.game: entry for entry in journal}
        self.attention: dict[int, Place] = {}  # where it stood when it heard its partner, by game
        self._places = places
        self._settings = settings
        self._rng = rng

    def ask(self, game: int, kind: Game) -> Request | None:
        """As the hearer, choose a topic at random. None if it has too few words for one."""
        words: list[str] = []
        for word_kind in GRAMMAR[kind][0]:
            known = self.lexicon(word_kind).words
            if word_kind is TOPONYM and self._settings.visited_frames_only:
                known = self._words_of(Game.WHERE_ARE_WE)
            unused = [word for word in known if word not in words]
            if not unused:
                return None
            words.append(unused[self._rng.integers(len(unused))])
        return Request(game, kind, tuple(words))

    def answer(self, request: Request, temperature: float) -> Entry:
        """As the speaker, respond, which commits the game. Asked again, it says the same."""
        if request.game in self.journal:
            return self.journal[request.game]
        if request.kind is Game.GO_TO:
            return self.learn(Response(request, self._destination()))
        topic = self._topic(request)
        if topic is None:
            return self.learn(Response(request, ""))
        lexicon = self.lexicon(GRAMMAR[request.kind][1])
        element = self._element(topic)
        [(word, confidence)] = lexicon.produce(np.array([element]))
        radius = self._settings.imagined_radius_m
        if request.kind is Game.WHERE_IS_THERE and word and radius:
            confidence *= math.dist(element, lexicon.prototype(word).tolist()) <= radius
        invented = self._rng.random() < invention_probability(confidence, temperature)
        if invented:
            word = invent({entry.response.word for entry in self.journal.values()}, self._rng)
        return self.learn(Response(request, word, invented))

    def learn(self, response: Response) -> Entry:
        """Tie the response's word to this robot's own idea of the topic, once."""
        request = response.request
        if request.game not in self.journal:
            self.journal[request.game] = Entry(response, self._meaning(response))
            self.attention.pop(request.game, None)
        return self.journal[request.game]

    def reading(self, word: str, slack: float = 0.0) -> Place | None:
        """Where it would drive to meet at a toponym. None if it can plan no route there."""
        toponyms = self.lexicon(TOPONYM)
        if word not in toponyms.words:
            return None
        x, y = toponyms.prototype(word).tolist()
        return self._places.reachable((x, y), self._settings.reach_m + slack)

    def lexicon(self, kind: WordKind) -> Lexicon:
        return Lexicon(kind, self.uses(kind), self._settings)

    def uses(self, kind: WordKind) -> list[WordUse]:
        """Every use of a kind of word, with places where the map has them now."""
        teaching = [game for game in Game if GRAMMAR[game][1] is kind and game is not Game.GO_TO]
        return [
            WordUse(entry.response.word, self._element(entry.meaning))
            for entry in self._entries(*teaching)
            if entry.meaning is not None
        ]

    def meetings(self) -> dict[int, Point]:
        return {
            entry.response.request.game: self._places.locate(entry.meaning)
            for entry in self._entries(Game.WHERE_ARE_WE)
            if isinstance(entry.meaning, Place)
        }

    def _meaning(self, response: Response) -> Place | float | None:
        kind = response.request.kind
        if kind is Game.GO_TO:
            return self.reading(response.word, self._settings.goodwill_m)
        stays_put = (
            kind is Game.WHERE_IS_THERE
            and not self._settings.imagination_moves_visited
            and response.word in self._words_of(Game.WHERE_ARE_WE)
        )
        return self._topic(response.request) if response.word and not stays_put else None

    def _topic(self, request: Request) -> Place | float | None:
        """What a request refers to, by this robot's own map. None if it does not understand."""
        kinds = GRAMMAR[request.kind][0]
        lexicons = {kind: self.lexicon(kind) for kind in kinds}
        terms = list(zip(kinds, request.words, strict=False))
        if len(request.words) != len(kinds) or any(w not in lexicons[k].words for k, w in terms):
            return None
        match request.kind, [lexicons[kind].prototype(word).tolist() for kind, word in terms]:
            case Game.WHERE_ARE_WE, []:
                return self.attention.get(request.game)
            case Game.HOW_FAR, [here, target]:
                return math.dist(here, target)
            case Game.WHAT_DIRECTION, [here, facing, target]:
                return wrap(_bearing(here, target) - _bearing(here, facing))
            case Game.WHERE_IS_THERE, [here, facing, [distance], [direction]]:
                outward = Pose(here[0], here[1], _bearing(here, facing) + direction)
                return self._places.attach(outward.then(Pose(distance)).point)
        return None

    def _destination(self) -> str:
        """A toponym that it can plan a route to, drawn uniformly as from a shuffled pack."""
        said = (entry.response for entry in reversed(self.journal.values()))
        drawn = Counter(
            each.word for each in takewhile(lambda r: r.request.kind is Game.GO_TO, said)
        )
        pack = [word for word in self.lexicon(TOPONYM).words if self.reading(word) is not None]
        choices = [word for word in pack if drawn[word] == min(drawn[each] for each in pack)]
        return choices[self._rng.integers(len(choices))] if choices else ""

    def _element(self, meaning: Place | float) -> tuple[float, ...]:
        return self._places.locate(meaning) if isinstance(meaning, Place) else (meaning,)

    def _entries(self, *kinds: Game) -> list[Entry]:
        return [entry for entry in self.journal.values() if entry.response.request.kind in kinds]

    def _words_of(self, kind: Game) -> list[str]:
        entries = [entry for entry in self._entries(kind) if entry.meaning is not None]
        return list(dict.fromkeys(entry.response.word for entry in entries))


def _bearing(start: list[float], end: list[float]) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])
