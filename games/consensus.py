"""How more than two robots come to one name for a place.

Pairs that play at once invent rival names. Every robot overhears every name and who used it, though
not where, so all can tell which of two names is older, and which have caught on.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from lingodroids.games.messages import Response
from lingodroids.geometry import Point

BASELINE_M = 2.0  # between two landmarks: a shorter one makes a small error a wide angle


def synonyms(namings: Sequence[Response], places: Mapping[str, Point], within: float) -> set[str]:
    """The names that an older one makes needless."""
    by_age = dict.fromkeys(each.word for each in sorted(namings, key=lambda r: r.request.game))
    kept: list[Point] = []
    needless = set()
    for word in filter(places.__contains__, by_age):
        if any(math.dist(places[word], older) < within for older in kept):
            needless.add(word)
        else:
            kept.append(places[word])
    return needless


def fads(namings: Sequence[Response], quorum: float) -> set[str]:
    """The names that too few of the robots have used."""
    users, everyone = _users(namings)
    return {word for word, robots in users.items() if len(robots) < quorum * len(everyone)}


def landmarks(namings: Sequence[Response], places: Mapping[str, Point]) -> list[str]:
    """Of these places, those to take bearings from. Two robots agree well enough to use any."""
    users, everyone = _users(namings)
    if len(everyone) <= 2:
        return list(places)
    uses = Counter(naming.word for naming in namings)
    chosen: list[str] = []
    for word in sorted(places, key=lambda word: (len(users[word]), uses[word]), reverse=True):
        is_apart = all(math.dist(places[word], places[other]) > BASELINE_M for other in chosen)
        if is_apart and (users[word] == everyone or len(chosen) < 3):  # a direction takes three
            chosen.append(word)
    return chosen


def _users(namings: Sequence[Response]) -> tuple[Mapping[str, set[str]], set[str]]:
    users = defaultdict[str, set[str]](set)
    for naming in namings:
        users[naming.word].update(naming.request.players)
    return users, set().union(*users.values())
