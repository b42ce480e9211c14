"""The which-one game, a plugin: two robots check that an imagined word means one place to both.

The hearer describes its reading, in the words of where-is-there. The speaker confirms it, or
describes its own reading, or denies it if it has no better words. That happens at most twice.
"""

import itertools
import math

from lingodroids.games.player import Player
from lingodroids.games.rules import (
    DIRECTION,
    DISTANCE,
    TOPONYM,
    Journey,
    Rules,
    Talk,
    Words,
    where_is_there,
)
from lingodroids.geometry import Point

YES, NO, NOTHING = ("yes",), ("no",), ()
ROUNDS = 2
SAME_PLACE_M = 1.5


def extend(rules: Rules) -> None:
    rules.before_travel.append(lambda journey: (confirm if journey.is_speaker else ask)(journey))


def ask(journey: Journey) -> Talk:
    player, word, goal, _ = journey
    sayable = descriptions(player) if player.is_imagined(word) else {}
    for _ in range(ROUNDS):
        reading = player.locate(goal)
        description = nearest(sayable, reading)
        yield description
        if not description or (reply := (yield NOTHING)) == YES:
            break
        uses = [(x, y) for x, y in player.lexicon(TOPONYM).uses(word).tolist()]
        elsewhere = (use for use in uses if math.dist(use, reading) > SAME_PLACE_M)
        goal = player.reachable(sayable.get(reply) or next(elsewhere, reading)) or goal
    return goal


def confirm(journey: Journey) -> Talk:
    sayable, reading = descriptions(journey.player), journey.player.locate(journey.goal)
    for _ in range(ROUNDS):
        if not (description := (yield NOTHING)):
            break
        gap = math.dist(sayable[description], reading) if description in sayable else math.inf
        better = nearest(sayable, reading)
        if gap <= SAME_PLACE_M or description == better:
            yield YES
            break
        yield better if better and math.dist(sayable.pop(better), reading) <= SAME_PLACE_M else NO
    return journey.goal


def descriptions(player: Player) -> dict[Words, Point]:
    """Every way to describe a place from two visited ones, and the place that it describes."""
    visited = [term for term in player.places().items() if not player.is_imagined(term[0])]
    distances, directions = player.measures(DISTANCE), player.measures(DIRECTION)
    return {
        (here[0], facing[0], far[0], way[0]): where_is_there(here[1], facing[1], far[1], way[1])
        for here, facing in itertools.permutations(visited, 2)
        for far, way in itertools.product(distances.items(), directions.items())
    }


def nearest(sayable: dict[Words, Point], point: Point) -> Words:
    return min(sayable, key=lambda words: math.dist(sayable[words], point), default=NOTHING)
