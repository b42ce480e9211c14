"""One robot's side of the games. Its whole state is its journal."""

import math
from collections import Counter
from collections.abc import Container, Iterable
from itertools import takewhile
from typing import Any, Protocol

import numpy as np

from lingodroids.games.consensus import Consensus
from lingodroids.games.lexicon import LanguageSettings, Lexicon, invention_probability
from lingodroids.games.messages import Entry, Request, Response
from lingodroids.games.rules import TOPONYM, load_rules
from lingodroids.games.words import invent
from lingodroids.geometry import Place, Point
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
        self.journal: dict[int, Entry] = {}  # by game
        self.attention: dict[int, Place] = {}  # where it stood when it heard its partner, by game
        self.rules = load_rules(settings)
        self._places = places
        self._settings = settings
        self._rng = rng
        self._consensus = Consensus(settings)
        self._visited: set[str] = set()  # the names of places where it has stood
        # Each use of a word, with its meaning: by the kind of word, and then by game
        self._taught = {kind: dict[int, tuple[str, Place | float]]() for kind in WordKind}
        self._lexicons: dict[WordKind, Lexicon] = {}  # of numbers, which do not move with the map
        for entry in journal:
            self._enter(entry)

    def ask(self, game: int, kind: str, players: tuple[str, ...] = ()) -> Request | None:
        """As the hearer, choose a topic at random. None if it has too few words for one."""
        words: list[str] = []
        asks = () if kind == Game.GO_TO else self.rules.games[kind].asks
        terms = {word_kind: self.terms(word_kind) for word_kind in set(asks)}
        for word_kind in asks:
            unused = [word for word in terms[word_kind] if word not in words]
            if not unused:
                return None
            words.append(unused[self._rng.integers(len(unused))])
        return Request(game, kind, tuple(words), players)

    def answer(self, request: Request, temperature: float) -> Entry:
        """As the speaker, respond, which commits the game. Asked again, it says the same."""
        if request.game in self.journal:
            return self.journal[request.game]
        if request.kind == Game.GO_TO:
            return self.learn(Response(request, self._destination()))
        topic = self._topic(request)
        if topic is None:
            return self.learn(Response(request, ""))
        kind = self.rules.games[request.kind].answers
        is_meeting, consensus = request.kind == Game.WHERE_ARE_WE, self._consensus
        unsaid = consensus.synonyms(self.places()) if is_meeting else consensus.fads()
        lexicon = self.lexicon(kind, unsaid)
        element = self._element(topic)
        [(word, confidence)] = lexicon.produce(np.array([element]))
        radius = self._settings.imagined_radius_m
        if self._imagines(request.kind) and word and radius:
            confidence *= math.dist(element, lexicon.prototype(word).tolist()) <= radius
        invented = self._rng.random() < invention_probability(confidence, temperature)
        if invented:
            word = invent({entry.response.word for entry in self.journal.values()}, self._rng)
        return self.learn(Response(request, word, invented))

    def learn(self, response: Response) -> Entry:
        """Tie the response's word to this robot's own idea of the topic, once."""
        request = response.request
        if request.game not in self.journal:
            self._enter(Entry(response, self._meaning(response)))
            self.attention.pop(request.game, None)
        return self.journal[request.game]

    def reading(self, word: str, slack: float = 0.0) -> Place | None:
        """Where it would drive to meet at a toponym. None if it can plan no route there."""
        point = self._prototypes(TOPONYM, [word]).get(word)
        return point and self.reachable(point, slack)

    def readings(self) -> dict[str, Point]:
        """Where it would drive for each toponym that it can plan a route to."""
        settings, fads = self._settings, self._consensus.fads()
        reach = settings.crowd_reach_m if self._consensus.is_of_a_crowd else settings.reach_m
        places = {word: self._places.reachable(at, reach) for word, at in self.places().items()}
        return {word: self.locate(at) for word, at in places.items() if at and word not in fads}

    def lesson(self, here: Point, hearer: str) -> Place | None:
        """Where to say a name, so that it catches on in a crowd."""
        point = self._consensus.lesson(self._prototypes(TOPONYM, self._visited), here, hearer)
        return point and self._places.attach(point)

    def reachable(self, point: Point, slack: float = 0.0) -> Place | None:
        return self._places.reachable(point, self._settings.reach_m + slack)

    def locate(self, place: Place) -> Point:
        return self._places.locate(place)

    def places(self) -> dict[str, Point]:
        """What each toponym means."""
        return self._prototypes(TOPONYM)

    def measures(self, kind: WordKind) -> dict[str, float]:
        """What each distance word, or each direction word, means."""
        return self._prototypes(kind)

    def terms(self, kind: WordKind) -> list[str]:
        """The words that it may build a request from."""
        words = self.lexicon(kind, self._consensus.fads()).words
        if kind is TOPONYM and self._settings.visited_frames_only:
            return self._consensus.landmarks(self._prototypes(kind, self._visited & set(words)))
        return words

    def lexicon(self, kind: WordKind, without: Container[str] = ()) -> Lexicon:
        if kind is not TOPONYM:
            if kind not in self._lexicons:
                self._lexicons[kind] = self._make_lexicon(kind, ())
            if not any(word in without for word in self._lexicons[kind].words):
                return self._lexicons[kind]
        return self._make_lexicon(kind, without)

    def uses(self, kind: WordKind) -> list[WordUse]:
        """Of the words that it says. It understands those that did not catch on, too."""
        return self._uses(kind, self._consensus.fads())

    def is_imagined(self, word: str) -> bool:
        return word not in self._visited

    def meetings(self) -> dict[int, Point]:
        return {
            game: self._places.locate(entry.meaning)
            for game, entry in self.journal.items()
            if entry.response.request.kind == Game.WHERE_ARE_WE and isinstance(entry.meaning, Place)
        }

    def _enter(self, entry: Entry) -> None:
        response, meaning = entry.response, entry.meaning
        self.journal[response.request.game] = entry
        if (game := self.rules.games.get(response.request.kind)) and meaning is not None:
            self._taught[game.answers][response.request.game] = response.word, meaning
            self._lexicons.pop(game.answers, None)
        if response.request.kind == Game.WHERE_ARE_WE:
            self._consensus.hear(response)
            if meaning is not None:
                self._visited.add(response.word)

    def _meaning(self, response: Response) -> Place | float | None:
        kind = response.request.kind
        if kind == Game.GO_TO:
            return self.reading(response.word, self._settings.goodwill_m)
        stays_put = (
            self._imagines(kind)
            and not self._settings.imagination_moves_visited
            and not self.is_imagined(response.word)
        )
        return self._topic(response.request) if response.word and not stays_put else None

    def _topic(self, request: Request) -> Place | float | None:
        """What a request refers to, by this robot's own map. None if it does not understand."""
        if request.kind == Game.WHERE_ARE_WE:
            return self.attention.get(request.game)
        game = self.rules.games.get(request.kind)
        if not game or len(request.words) != len(game.asks):
            return None
        known = {kind: self._prototypes(kind, request.words) for kind in set(game.asks)}
        terms = [known[kind].get(word) for kind, word in zip(game.asks, request.words, strict=True)]
        if None in terms or (topic := game.topic(*terms)) is None:
            return None
        values = np.array(topic, float).ravel().tolist()  # a plugin may give NumPy's types
        return self._places.attach(tuple(values)) if game.answers is TOPONYM else values[0]

    def _prototypes(self, kind: WordKind, wanted: Container[str] | None = None) -> dict[str, Any]:
        """A point for a toponym, or else a number. They move with the map, so none is kept."""
        lexicon = self.lexicon(kind)
        words = [word for word in lexicon.words if wanted is None or word in wanted]
        values = {word: lexicon.prototype(word).ravel().tolist() for word in words}
        return {word: tuple(at) if kind is TOPONYM else at[0] for word, at in values.items()}

    def _make_lexicon(self, kind: WordKind, without: Container[str]) -> Lexicon:
        return self.rules.lexicon(kind, self._uses(kind, without), self._settings)

    def _uses(self, kind: WordKind, without: Container[str]) -> list[WordUse]:
        """Every use of a kind of word, with places where the map has them now."""
        taught = self._taught[kind].values()
        return [WordUse(word, self._element(at)) for word, at in taught if word not in without]

    def _imagines(self, kind: str) -> bool:
        game = self.rules.games.get(kind)
        return game is not None and game.answers is TOPONYM and kind != Game.WHERE_ARE_WE

    def _destination(self) -> str:
        """A toponym that it can plan a route to, drawn uniformly as from a shuffled pack."""
        said = (entry.response for entry in reversed(self.journal.values()))
        drawn = Counter(
            each.word for each in takewhile(lambda r: r.request.kind == Game.GO_TO, said)
        )
        pack = list(self.readings())
        choices = [word for word in pack if drawn[word] == min(drawn[each] for each in pack)]
        return choices[self._rng.integers(len(choices))] if choices else ""

    def _element(self, meaning: Place | float) -> tuple[float, ...]:
        return self._places.locate(meaning) if isinstance(meaning, Place) else (meaning,)
