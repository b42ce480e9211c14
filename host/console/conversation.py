"""The host's journal, told as a conversation."""

import re
from collections.abc import Mapping

from lingodroids.core import Message
from lingodroids.games.messages import Request, Trip
from lingodroids.host.console.language import Dress
from lingodroids.host.console.view import Exchange, Tone, Turn, Word
from lingodroids.host.journal import (
    DoorsOpened,
    GamePlayed,
    GoToPlayed,
    Interrupted,
    MeetingMissed,
    Note,
    OrderFinished,
    OrderGiven,
    Outcome,
    StageSkipped,
)
from lingodroids.messages import Errand, Explore, Game, GoHome, Mingle, Order, Part, Play, Survey

QUESTIONS: dict[str, str] = {
    Game.WHERE_ARE_WE: "Where are we?",
    Game.HOW_FAR: "How far is it from {} to {}?",
    Game.WHAT_DIRECTION: "At {}, facing {}, which way is {}?",
    Game.WHERE_IS_THERE: "At {}, facing {}, what lies {} away to the {}?",
}
ACTIVITIES: dict[type[Order], str] = {
    Explore: "Exploring",
    Mingle: "Listening for company",
    Part: "Driving out of hearing",
    Survey: "Sending its survey",
    GoHome: "Going home",
}
OUTCOMES = {
    Outcome.BOTH_MET: "They met",
    Outcome.ONE_MET: "They met, though only one heard the other",
    Outcome.BOTH_FOUND_NOT_MET: "Both arrived, but out of hearing",
    Outcome.ONE_FOUND: "Only one arrived",
    Outcome.NEITHER_FOUND: "Neither arrived",
    Outcome.DECLINED: "Declined",
}


def tell(now: float, record: Message, dress: Dress) -> Exchange | None:
    match record:
        case GamePlayed(order=order, response=response):
            question = Turn(order.hearer, _question(response.request, dress))
            answer = Turn(order.speaker, [dress(response.word)])
            outcome, title = "A new word" * response.invented, f"Game {order.game}: {order.kind}"
            return Exchange(record.time_s, title, [question, answer], outcome)
        case GoToPlayed(order=order, speaker=speaker, hearer=hearer):
            call = invitation(record.start_s, order.speaker, order.game, dress(speaker.word))
            turns = call.turns * bool(speaker.word) + [Turn("", [said]) for said in speaker.talk]
            outcome = OUTCOMES[record.outcome] + _range(speaker, hearer) + "."
            for robot, trip in ((order.speaker, speaker), (order.hearer, hearer)):
                outcome += f" {robot}: {trip.reason}." if trip.reason else ""
            title = f"{call.title}, with {order.hearer}"
            tone: Tone = "good" if record.outcome.met else "bad"
            return Exchange(record.start_s, title, turns, outcome, tone)
        case Note():
            return Exchange(record.time_s, "Note", outcome=record.text, tone="note")
        case OrderFinished(problems=problems) if problems:
            return Exchange(now, "; ".join(f"{who}: {what}" for who, what in problems.items()))
        case OrderGiven(order=Errand(word=word)):
            return Exchange(now, "Not a game", [Turn("operator", ["Go to ", dress(word)])])
        case Interrupted(order=Play(game=game), reason=reason):
            return Exchange(now, f"Game {game} was cut short: {reason}")
        case MeetingMissed():
            return Exchange(now, "No two robots met in time for a game", tone="bad")
        case StageSkipped(stage):
            return Exchange(now, f"The operator skipped the rest of a stage: {stage}")
        case DoorsOpened():
            return Exchange(now, "The doors are open")
    return None


def invitation(now: float, speaker: str, game: int, word: Word) -> Exchange:
    return Exchange(now, f"Game {game}: {Game.GO_TO}", [Turn(speaker, ["Meet me at ", word])])


def describe(order: Order, robot: str, destinations: Mapping[int, str]) -> str:
    """What a robot is doing. `destinations` are the words of go-to games, by game."""
    if isinstance(order, Errand):
        return f"Going to {order.word}"
    if not isinstance(order, Play):
        return ACTIVITIES.get(type(order), "")
    partner = order.hearer if robot == order.speaker else order.speaker
    if word := destinations.get(order.game):
        return f"Meeting {partner} at {word}"
    return f"Playing {order.kind} with {partner}"


def _question(request: Request, dress: Dress) -> list[str | Word]:
    form = QUESTIONS.get(request.kind, f"{request.kind}{' {}' * len(request.words)}?")
    words = iter(request.words)
    return [dress(next(words, "")) if part == "{}" else part for part in re.split("({})", form)]


def _range(*trips: Trip) -> str:
    ranges = [trip.range_m for trip in trips if trip.range_m is not None]
    return f", {ranges[0]:.1f} m apart" if ranges else ""
