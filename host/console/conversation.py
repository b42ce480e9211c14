"""The host's journal, told as a conversation."""

import re

from lingodroids.core import Message
from lingodroids.games.messages import Request, Trip
from lingodroids.host.console.language import Dress
from lingodroids.host.console.view import Exchange, Turn, Word
from lingodroids.host.journal import (
    DoorsOpened,
    GamePlayed,
    GoToPlayed,
    Note,
    OrderFinished,
    Outcome,
    Trouble,
)
from lingodroids.messages import Game

QUESTIONS: dict[str, str] = {
    Game.WHERE_ARE_WE: "Where are we?",
    Game.HOW_FAR: "How far is it from {} to {}?",
    Game.WHAT_DIRECTION: "At {}, facing {}, which way is {}?",
    Game.WHERE_IS_THERE: "At {}, facing {}, what lies {} away to the {}?",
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
            says: list[str | Word] = ["Meet me at ", dress(speaker.word)]
            turns = [Turn(order.speaker, says)] if speaker.word else []
            outcome = OUTCOMES[record.outcome] + _range(speaker, hearer) + "."
            for robot, trip in ((order.speaker, speaker), (order.hearer, hearer)):
                outcome += f" {robot}: {trip.reason}." if trip.reason else ""
            title = f"Game {order.game}: {order.kind}"
            return Exchange(now, title, turns, outcome, "good" if record.outcome.met else "bad")
        case Note():
            return Exchange(record.time_s, "Note", outcome=record.text, tone="note")
        case Trouble(who, problem) if problem:
            return Exchange(now, f"{who}: {problem}", tone="bad")
        case Trouble(who):
            return Exchange(now, f"{who}: ready")
        case OrderFinished(problems=problems) if problems:
            return Exchange(now, "; ".join(f"{who}: {what}" for who, what in problems.items()))
        case DoorsOpened():
            return Exchange(now, "The doors are open")
    return None


def _question(request: Request, dress: Dress) -> list[str | Word]:
    form = QUESTIONS.get(request.kind, f"{request.kind}{' {}' * len(request.words)}?")
    words = iter(request.words)
    return [dress(next(words, "")) if part == "{}" else part for part in re.split("({})", form)]


def _range(*trips: Trip) -> str:
    ranges = [trip.range_m for trip in trips if trip.range_m is not None]
    return f", {ranges[0]:.1f} m apart" if ranges else ""
