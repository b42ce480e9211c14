"""A game's record, in the formats of the corpus's authors."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from lingodroids.core import Message
from lingodroids.dialogue.onecommon.task import Scenario, from_upstream, normalised, to_upstream
from lingodroids.dialogue.onecommon.words import tokenise
from lingodroids.errors import UserError
from lingodroids.settings import read_text

MAX_FILE_BYTES = 200_000_000
ATTRIBUTES = [
    {"name": name, "value_type": kind, "unique": name == "id", "multivalued": False, "entity": True}
    for name, kind in {"x": "int", "y": "int", "id": "str", "color": "str", "size": "int"}.items()
]

Ending = Literal["selected", "turn limit", "time limit", "abandoned"]


class Event(msgspec.Struct, frozen=True):
    agent: Annotated[int, msgspec.Meta(ge=0, le=1)]
    action: Literal["message", "select"]
    data: str  # the text, or the dot's id
    time: float


class Transcript(Message, frozen=True):
    uuid: str
    scenario: Scenario
    agents: tuple[str, str]  # what each is, such as "human"
    events: tuple[Event, ...] = ()
    ending: Ending | None = None  # None while it lasts, and in the authors' files

    @property
    def turns(self) -> list[Event]:
        return [event for event in self.events if event.action == "message"]

    @property
    def selected(self) -> tuple[str | None, str | None]:
        last = {event.agent: event.data for event in self.events if event.action == "select"}
        return last.get(0), last.get(1)

    @property
    def won(self) -> bool:
        return self.selected[0] is not None and self.selected[0] == self.selected[1]


def encode_transcripts(transcripts: Sequence[Transcript]) -> bytes:
    """A JSON list, with a line for each game."""
    games = (msgspec.json.encode(_to_upstream(each)) for each in transcripts)
    return b"[\n" + b",\n".join(games) + b"\n]\n"


def _to_upstream(transcript: Transcript) -> dict[str, Any]:
    unknown = {"start_time": None, "metadata": None}
    return {
        "uuid": transcript.uuid,
        "scenario_uuid": transcript.scenario.uuid,
        "scenario": to_upstream(transcript.scenario) | {"attributes": ATTRIBUTES},
        "events": [
            msgspec.structs.asdict(event) | {"time": str(event.time)} | unknown
            for event in transcript.events
        ],
        "outcome": {"reward": int(transcript.won), "ending": transcript.ending},
        "agents": dict(enumerate(transcript.agents)),
        "agents_info": None,
    }


class _Outcome(msgspec.Struct):
    ending: Ending | None = None


class _Upstream(msgspec.Struct):
    uuid: str
    scenario: Any
    events: list[dict[str, Any]]
    agents: dict[str, str] = {}
    outcome: _Outcome | None = None

    def transcript(self) -> Transcript:
        moves = [each for each in self.events if each.get("action") in ("message", "select")]
        return Transcript(
            self.uuid,
            from_upstream(self.scenario),
            (self.agents.get("0", ""), self.agents.get("1", "")),
            msgspec.convert(moves, tuple[Event, ...], strict=False),
            self.outcome.ending if self.outcome else None,
        )


def read_transcripts(path: Path) -> list[Transcript]:
    """Actions other than messages and selections are left out."""
    try:
        games = msgspec.json.decode(read_text(path, MAX_FILE_BYTES), type=list[_Upstream])
        return [game.transcript() for game in games]
    except (ValueError, RecursionError) as error:
        raise UserError(f"{path} is not a list of transcripts: {error}. Correct it.") from error


def corpus_lines(transcript: Transcript) -> Iterator[str]:
    """The game as the 2019 corpus would have it: a line for each player that selected."""
    for agent, view in enumerate(transcript.scenario.views):
        if (selected := transcript.selected[agent]) is None:
            continue
        numbers = " ".join(str(number) for number in normalised(view).flat)
        dialogue = "".join(
            f"{'YOU' if turn.agent == agent else 'THEM'}: {' '.join(tokenise(turn.data))} <eos> "
            for turn in transcript.turns
        )
        yield (
            f"<input> {numbers} </input> <dialogue> {dialogue}<selection> </dialogue> "
            f"<output> {[dot.id for dot in view].index(selected)} </output>\n"
        )
