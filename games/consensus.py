"""How more than two robots come to one name for a place.

Pairs that play at once invent rival names. Every robot overhears every name and who used it, though
not where, so all can tell which of two names is older, and which have caught on.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping

from lingodroids.games.lexicon import LanguageSettings
from lingodroids.games.messages import Response
from lingodroids.geometry import Point

BASELINE_M = 2.0  # between two landmarks: a shorter one makes a small error a wide angle
LEADING_M = 6.0  # to a name that the hearer lacks, or else every game would be in the busiest spot


class Consensus:
    """What one robot has heard of the where-are-we games. `places` are its own meanings."""

    def __init__(self, settings: LanguageSettings) -> None:
        self._settings = settings
        self._first_games: dict[str, int] = {}
        self._users = defaultdict[str, set[str]](set)
        self._uses = Counter[str]()
        self._everyone: set[str] = set()

    @property
    def is_of_a_crowd(self) -> bool:
        return len(self._everyone) > 2

    def hear(self, naming: Response) -> None:
        word, game, players = naming.word, naming.request.game, naming.request.players
        self._first_games[word] = min(self._first_games.get(word, game), game)
        self._users[word].update(players)
        self._uses[word] += 1
        self._everyone.update(players)

    def synonyms(self, places: Mapping[str, Point]) -> set[str]:
        """The names that an older one makes needless."""
        kept: list[Point] = []
        needless = set()
        for word in sorted(self._first_games.keys() & places, key=self._first_games.__getitem__):
            if any(math.dist(places[word], older) < self._settings.synonym_m for older in kept):
                needless.add(word)
            else:
                kept.append(places[word])
        return needless

    def fads(self) -> set[str]:
        """The names that too few of the robots have used."""
        quorum = self._settings.quorum * len(self._everyone)
        return {word for word in self._uses if len(self._users[word]) < quorum}

    def landmarks(self, places: Mapping[str, Point]) -> list[str]:
        """Those to take bearings from. Two robots agree well enough to use any."""
        users, uses, everyone = self._users, self._uses, self._everyone
        if not self.is_of_a_crowd:
            return list(places)
        ranked = sorted(places, key=lambda word: (len(users[word]), uses[word]), reverse=True)
        common = [word for word in ranked if users[word] == everyone]
        chosen: list[str] = []
        # A direction takes three. A robot that lacks one would learn most imagined places wrongly.
        for words, baseline, most in (
            (common, BASELINE_M, math.inf),
            (common, BASELINE_M / 2, 3),
            (ranked, BASELINE_M, 3),
        ):
            for word in words:
                is_apart = all(math.dist(places[word], places[each]) > baseline for each in chosen)
                if is_apart and len(chosen) < most:
                    chosen.append(word)
        return chosen

    def lesson(self, places: Mapping[str, Point], here: Point, hearer: str) -> Point | None:
        """The middle of a named place: by choice the best known that is new to the hearer."""
        unsaid, users = self.synonyms(places), self._users
        gaps = {word: math.dist(here, at) for word, at in places.items() if word not in unsaid}
        new = [word for word, gap in gaps.items() if gap < LEADING_M and hearer not in users[word]]
        near = [word for word, gap in gaps.items() if gap < self._settings.toponym_neighbourhood_m]
        if new:
            return places[max(new, key=lambda word: (len(users[word]), -gaps[word]))]
        return places[min(near, key=gaps.__getitem__)] if near else None
