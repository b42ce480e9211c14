"""What self-play leaves in its folder."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple, Self

import msgspec

from lingodroids import disk
from lingodroids.core import Message
from lingodroids.dialogue.onecommon.transcripts import (
    Ending,
    Transcript,
    corpus_lines,
    encode_transcripts,
)
from lingodroids.dialogue.onecommon.words import tokenise
from lingodroids.host.estimates import Interval, share_interval

GAMES, LINES, TRANSCRIPTS, SUMMARY = "games.jsonl", "lines.txt", "transcripts.json", "summary.json"
VERSION = 1


class Played(NamedTuple):
    transcript: Transcript
    replies_s: list[float]


class Stopwatch:
    """A store for the referee's records. It times each reply, from its prompt to its arrival."""

    def __init__(self, keep: Callable[[Played], None]) -> None:
        self._keep = keep
        self._replies_s: list[float] = []
        self._since = 0.0

    def __call__(self, now: float, records: Sequence[Message]) -> None:
        for record in records:
            assert isinstance(record, Transcript)
            if len(record.turns) > len(self._replies_s):
                self._replies_s.append(time.perf_counter() - self._since)
            if record.ending:
                if record.ending != "abandoned":
                    self._keep(Played(record, self._replies_s))
                self._replies_s = []
            self._since = time.perf_counter()


class Success(msgspec.Struct, frozen=True):
    games: int
    won: int
    share: float | None
    interval: Interval | None


class Summary(msgspec.Struct, frozen=True):
    version: int
    scenarios: str
    complete: bool
    success: Success
    by_shared_dots: dict[int, Success]
    endings: dict[Ending | None, int]
    tokens_per_utterance: float | None
    utterances_per_game: float | None
    mean_reply_s: float | None
    slowest_reply_s: float | None


class Results:
    """Lines are written as games finish. The other files follow at the end, however it comes."""

    def __init__(self, folder: Path, scenarios: Path, planned: int) -> None:
        self.transcripts: list[Transcript] = []
        self._replies_s: list[float] = []
        self._folder, self._scenarios, self._planned = folder, scenarios, planned

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        disk.save(self._folder / TRANSCRIPTS, encode_transcripts(self.transcripts))
        summary = msgspec.json.format(msgspec.json.encode(self.summary()))
        disk.save(self._folder / SUMMARY, summary + b"\n")

    def add(self, played: Played) -> None:
        transcript = played.transcript
        game = {
            "uuid": transcript.scenario.uuid,
            "turns": [{"agent": turn.agent, "text": turn.data} for turn in transcript.turns],
            "selected": transcript.selected,
        }
        self._append(GAMES, msgspec.json.encode(game) + b"\n")
        self._append(LINES, "".join(corpus_lines(transcript)).encode())
        self.transcripts.append(transcript)
        self._replies_s += played.replies_s

    def summary(self) -> Summary:
        games = self.transcripts
        return Summary(
            VERSION,
            str(self._scenarios),
            len(games) == self._planned,
            _success(games),
            {
                shared: _success([game for game in games if len(game.scenario.shared) == shared])
                for shared in sorted({len(game.scenario.shared) for game in games})
            },
            dict(Counter(game.ending for game in games)),
            _mean([len(tokenise(turn.data)) for game in games for turn in game.turns]),
            _mean([len(game.turns) for game in games]),
            _mean(self._replies_s),
            max(self._replies_s, default=None),
        )

    def _append(self, name: str, data: bytes) -> None:
        with disk.open_patiently(self._folder / name, "a") as file:
            file.write(data)


def _success(games: Sequence[Transcript]) -> Success:
    wins = [game.won for game in games]
    return Success(len(wins), sum(wins), _mean(wins), share_interval(sum(wins), len(wins)))


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None
