"""What the page is shown of a game, and what it may ask for."""

import math
from pathlib import Path
from typing import Literal

from msgspec import Struct

from lingodroids.dialogue.onecommon.messages import Position
from lingodroids.dialogue.onecommon.rules import BOTH, Game, Phase, from_the_top
from lingodroids.dialogue.onecommon.transcripts import Ending, Transcript

PAGE = Path(__file__).with_name("page")
PERSON = 0


class Wish(Struct, frozen=True, forbid_unknown_fields=True):
    verb: Literal["deal", "ready", "say", "select", "abandon"]
    game: int  # the one on the page, so that a late or repeated wish cannot touch the next
    text: str = ""
    dot: Position | None = None


class Spot(Struct, frozen=True):
    x: int
    y: int
    size: int
    grey: int
    is_selected: bool
    is_shared: bool | None  # None until the game is over


class Sheet(Struct, frozen=True):
    number: int
    phase: Phase
    views: list[list[Spot]]
    chat: list[tuple[int, str]]
    ending: Ending | None = None
    won: bool = False
    is_my_turn: bool = False
    partner_has_selected: bool = False
    left_s: int = 0  # of the reading, and then of the game
    locked_s: int = 0  # until a selection counts


def revealed(number: int, transcript: Transcript) -> Sheet:
    scenario, selected = transcript.scenario, transcript.selected
    views = [
        [
            Spot(
                dot.x,
                dot.y,
                dot.size,
                dot.grey,
                dot.id == selected[agent],
                dot.id in scenario.shared,
            )
            for dot in from_the_top(scenario.views[agent])
        ]
        for agent in BOTH
    ]
    return Sheet(number, "over", views, _chat(transcript), transcript.ending, transcript.won)


def for_the_person(now: float, game: Game) -> Sheet:
    """Until the game is over, nothing here depends on the partner's view."""
    if game.phase == "over":
        return revealed(game.number, game.transcript)
    view = [
        Spot(dot.x, dot.y, dot.size, dot.grey, dot.id == game.selections.get(PERSON), None)
        for dot in game.views[PERSON]
    ]
    return Sheet(
        game.number,
        game.phase,
        [view],
        _chat(game.transcript),
        is_my_turn=game.phase == "talking" and game.speaker == PERSON,
        partner_has_selected=game.transcript.selected[1 - PERSON] is not None,
        left_s=math.ceil((game.begins_s if game.phase == "reading" else game.ends_s) - now),
        locked_s=max(math.ceil(game.selecting_s - now), 0),
    )


def _chat(transcript: Transcript) -> list[tuple[int, str]]:
    return [(turn.agent, turn.data) for turn in transcript.turns]
