"""How more than two robots come to one name for a place.

Pairs that play at once invent rival names. Every robot overhears every name and who used it, though
not where, so all can tell which of two names is older, and which have caught on.
"""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

from lingodroids.games.messages import Response
from lingodroids.geometry import Point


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
    users = defaultdict[str, set[str]](set)
    for naming in namings:
        users[naming.word].update(naming.request.players)
    everyone = set().union(*users.values())
    return {word for word, robots in users.items() if len(robots) < quorum * len(everyone)}
