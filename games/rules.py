"""The rules of the language, and how a plugin changes them.

A plugin is a module with a function `extend(rules)`, named in `language.plugins`.
"""

import importlib
import math
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from lingodroids.errors import UserError
from lingodroids.games.lexicon import LanguageSettings, Lexicon
from lingodroids.geometry import Place, Point, Pose, wrap
from lingodroids.messages import Game, WordKind

if TYPE_CHECKING:
    from lingodroids.games.player import Player

TOPONYM, DISTANCE, DIRECTION = WordKind

Meaning = Point | float  # of a toponym, on the robot's own map; or in metres or radians
Words = tuple[str, ...]
Talk = Generator[Words, Words, Place]  # yields what it says, is sent what the partner said


class Naming(NamedTuple):
    """A game in which the hearer asks with some words, and the speaker answers with one."""

    asks: tuple[WordKind, ...]
    answers: WordKind
    topic: Callable[..., Meaning | None]  # from the meanings of the words asked with


class Journey(NamedTuple):
    """One robot's side of a go-to game, before it sets off."""

    player: Player
    word: str
    goal: Place
    is_speaker: bool


def what_direction(here: Point, facing: Point, target: Point) -> float:
    return wrap(_bearing(here, target) - _bearing(here, facing))


def where_is_there(here: Point, facing: Point, distance: float, direction: float) -> Point:
    return Pose(*here, _bearing(here, facing) + direction).ahead(distance)


def _bearing(start: Point, end: Point) -> float:
    return math.atan2(end[1] - start[1], end[0] - start[0])


# The paper's Table I. The topic of where-are-we comes from the beeps, and not from any words.
PAPERS_GAMES: dict[str, Naming] = {
    Game.WHERE_ARE_WE: Naming((), TOPONYM, lambda: None),
    Game.HOW_FAR: Naming((TOPONYM, TOPONYM), DISTANCE, math.dist),
    Game.WHAT_DIRECTION: Naming((TOPONYM, TOPONYM, TOPONYM), DIRECTION, what_direction),
    Game.WHERE_IS_THERE: Naming((TOPONYM, TOPONYM, DISTANCE, DIRECTION), TOPONYM, where_is_there),
}


@dataclass
class Rules:
    games: dict[str, Naming] = field(default_factory=PAPERS_GAMES.copy)
    lexicon: type[Lexicon] = Lexicon
    # Each returns the robot's goal. Both robots must yield equally often.
    before_travel: list[Callable[[Journey], Talk]] = field(default_factory=list)


def load_rules(settings: LanguageSettings) -> Rules:
    rules = Rules()
    for name in settings.plugins:
        try:
            extend = importlib.import_module(name).extend
        except (ImportError, AttributeError, TypeError, ValueError) as error:
            raise UserError(
                f"Cannot load the plugin {name!r}: {error}. It must be a module with a function "
                "extend(rules), installed or in a folder on PYTHONPATH."
            ) from error
        extend(rules)
    return rules
