"""The console in words, for the operator's terminal."""

import math
from collections.abc import Iterator

from lingodroids.errors import UserError
from lingodroids.host.console.commands import parse
from lingodroids.host.console.desk import Desk
from lingodroids.host.console.view import Exchange, Health, Word, clock

TALK_LINES = 20
HELP = """Enter       the emergency stop, as is any line that is not listed here
release     release it
pause       hold the experiment, until `start`
skip        end this stage, and begin the next
doors       the doors are open
go WORD     send the robots to a place that they have named
note TEXT   add to the journal, with the time
speed N     in lockstep: N times real time, or max
status      the stage, the go-to tally, and each robot's health
words       each robot's words for places, distances and directions
talk        the last of the conversation
Ctrl-C      end the run, and write every file"""


def answer(desk: Desk, line: str) -> str:
    match line.strip().lower():
        case "help":
            return HELP
        case "status":
            return "\n".join(_status(desk))
        case "words":
            return "\n".join(_words(desk)) or "No words yet."
        case "talk":
            said = desk.board.console.last_said(TALK_LINES)
            return "\n".join(map(_exchange, said)) or "Nothing has been said yet."
    try:
        return desk.obey(parse(line))
    except UserError as refusal:
        return str(refusal)


def _status(desk: Desk) -> Iterator[str]:
    now = desk.situation()
    yield f"{clock(now.time_s)} {now.headline}. {now.detail}".rstrip()
    for title in now.stages[now.stage : now.stage + 1]:
        yield f"Stage {now.stage + 1} of {len(now.stages)}: {title}. {now.progress:.0%} of the run."
    yield from map(_health, now.robots)
    for score in desk.board.scores.values():
        yield f"{score.title}: met in {score.met} of {score.games}"


def _health(robot: Health) -> str:
    state = f"stopped: {robot.stopped_because}" if robot.stopped_because else robot.doing
    facts = [state if robot.is_answering else "not answering"]
    if robot.volts is not None:
        facts.append(f"{robot.volts:.1f} V{' (low)' * robot.is_battery_low}")
    if robot.link is not None:
        facts.append(f"link {robot.link:.0%}")
    if robot.sensors:
        silent = [f"{name} silent" for name, works in robot.sensors.items() if not works]
        facts += silent or ["all sensors working"]
    return f"{robot.name}: {', '.join(filter(None, facts))}. {robot.cure}".rstrip()


def _words(desk: Desk) -> Iterator[str]:
    for robot, language in sorted(desk.board.languages.items()):
        for place in language.places:
            (x, y), kind = place.prototype, "imagined place" if place.word.imagined else "place"
            yield f"{robot}: {place.word.text}: {kind} at {x:.1f}, {y:.1f} m on its map"
        for band in language.distances:
            yield f"{robot}: {band.word.text}: {band.start:.1f} to {band.end:.1f} m"
        for band in language.directions:
            start, end = math.degrees(band.start), math.degrees(band.end)
            yield f"{robot}: {band.word.text}: {start:.0f} to {end:.0f} degrees to the left"


def _exchange(exchange: Exchange) -> str:
    turns = (
        f'{turn.who}: "{"".join(p.text if isinstance(p, Word) else p for p in turn.says)}"'
        for turn in exchange.turns
    )
    return " ".join(
        [clock(exchange.time_s), f"{exchange.title}.", *turns, exchange.outcome]
    ).strip()
