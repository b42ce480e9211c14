"""The human dialogues: the authors' line formats, and a folder that holds their splits."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Literal, get_args

import msgspec
import numpy as np
from numpy.typing import NDArray

from lingodroids.dialogue.onecommon.task import DOTS
from lingodroids.errors import UserError
from lingodroids.settings import read_text

Split = Literal["train", "valid", "test"]
Variant = Literal["full", "uncorrelated", "success_only"]
SPLITS: tuple[Split, ...] = get_args(Split)
VARIANTS: tuple[Variant, ...] = get_args(Variant)
SHUFFLES = range(10)
ANNOTATED = 5191
WHOLE, PARTIAL = "aaai2019/train.txt", "aaai2019/train_partial.txt"
CURE = "Run `lingodroids onecommon fetch`, or give --data the folder of a whole copy."

MAX_FILE_BYTES = 50_000_000
MAX_TOKENS = 2000  # in a dialogue; the corpus's longest has 254
SPEAKERS = ("YOU:", "THEM:")
ENDS = ("<eos>", "<selection>")
FIELDS = ("input", "dialogue", "referents", "output", "real_ids", "scenario_id", "agent", "chat_id")
UNKNOWN = -1


class Turn(msgspec.Struct, frozen=True):
    mine: bool
    tokens: tuple[str, ...]


class Mention(msgspec.Struct, frozen=True):
    """A phrase, from the first to the last of a turn's tokens, and the dots that it means."""

    turn: int
    first: int
    last: int
    dots: tuple[bool, ...]


class Line(msgspec.Struct, frozen=True, eq=False):
    """A game as one player saw it. Only annotated lines have mentions, ids and a chat."""

    view: NDArray[np.float32]
    turns: tuple[Turn, ...]
    selected: int = UNKNOWN
    mentions: tuple[Mention, ...] = ()
    ids: tuple[str, ...] | None = None
    chat: str | None = None

    @property
    def said(self) -> tuple[tuple[str, ...], ...]:
        """The words alone, which are the same on both players' lines."""
        return tuple(turn.tokens for turn in self.turns)


Game = tuple[Line, Line]


def read_lines(path: Path, *, labelled: bool = False) -> list[Line]:
    """A file in the 2019 or the reference format. Unless `labelled`, <output> may be left out."""
    lines = []
    for number, text in enumerate(re.split("\r\n?|\n", read_text(path, MAX_FILE_BYTES)), 1):
        if not text.strip():
            continue
        try:
            lines.append(parse_line(text))
            if labelled and lines[-1].selected == UNKNOWN:
                raise ValueError("<output> is missing")
        except ValueError as error:
            raise UserError(f"{path}, line {number}: {error}. Correct it there.") from error
    if not lines:
        raise UserError(f"{path} is empty. Give a file with a line for each player's dialogue.")
    return lines


def parse_line(text: str) -> Line:
    fields = _fields(text)
    for name in ("input", "dialogue"):
        if name not in fields:
            raise ValueError(f"<{name}> is missing")
    view = np.array(_numbers(fields, "input", float))
    if len(view) != 4 * DOTS or not (np.abs(view) <= 1).all():
        raise ValueError(f"<input> must have {4 * DOTS} numbers from -1 to 1")
    output = _numbers(fields, "output", int)
    if len(output) > 1 or not set(output) <= set(range(DOTS)):
        raise ValueError(f"<output> must be one number from 0 to {DOTS - 1}")
    ids = fields.get("real_ids")
    if ids is not None and not len(ids) == len(set(ids)) == DOTS:
        raise ValueError(f"<real_ids> must have {DOTS} different ids")
    turns = dict(_turns(fields["dialogue"]))
    return Line(
        view.reshape(DOTS, 4).astype(np.float32),
        tuple(turns.values()),
        int(output[0]) if output else UNKNOWN,
        tuple(_mentions([int(each) for each in _numbers(fields, "referents", int)], turns)),
        tuple(ids) if ids else None,
        " ".join(fields.get("chat_id", ())) or None,
    )


def _fields(text: str) -> dict[str, list[str]]:
    fields = {}
    for name in FIELDS:
        _, opened, rest = text.partition(f"<{name}>")
        inside, closed, rest = rest.partition(f"</{name}>")
        if opened and not closed:
            raise ValueError(f"</{name}> is missing")
        if opened and opened in rest:
            raise ValueError(f"{opened} comes twice")
        if opened:
            fields[name] = inside.split()
    return fields


def _numbers(fields: dict[str, list[str]], name: str, kind: type[float]) -> list[float]:
    try:
        return [kind(each) for each in fields.get(name, ())]
    except ValueError:
        wanted = "whole numbers" if kind is int else "numbers, such as -0.25"
        raise ValueError(f"<{name}> must have only {wanted}") from None


def _turns(tokens: list[str]) -> Iterator[tuple[int, Turn]]:
    """Each turn, with the position of its first word."""
    if len(tokens) > MAX_TOKENS:
        raise ValueError(f"<dialogue> is over the limit of {MAX_TOKENS} tokens")
    marks = [at for at, token in enumerate(tokens) if token in SPEAKERS + ENDS]
    for mark, following in zip([-1, *marks], [*marks, len(tokens)], strict=True):
        words = tuple(tokens[mark + 1 : following])
        if mark >= 0 and tokens[mark] in SPEAKERS:
            yield mark + 1, Turn(tokens[mark] == "YOU:", words)
        elif words:
            raise ValueError(f"YOU: or THEM: is missing before `{words[0][:30]}`")


def _mentions(numbers: list[int], turns: dict[int, Turn]) -> Iterator[Mention]:
    width = 3 + DOTS
    starts = list(turns)
    for at in range(0, len(numbers), width):
        record = numbers[at : at + width]
        if len(record) < width or not set(record[3:]) <= {0, 1}:
            raise ValueError(f"each of <referents> must be 3 positions and {DOTS} flags of 0 or 1")
        first, last = record[:2]
        turn = sum(start <= first for start in starts) - 1
        if turn < 0 or not first <= last < starts[turn] + len(turns[starts[turn]].tokens):
            raise ValueError(f"<referents> has tokens {first} to {last}, which are in no one turn")
        yield Mention(turn, first - starts[turn], last - starts[turn], tuple(map(bool, record[3:])))


class Corpus:
    """A folder from `onecommon fetch`, or a copy that has train_partial.txt for train.txt."""

    def __init__(self, folder: Path) -> None:
        if not (folder / "aaai2019").is_dir():
            raise UserError(f"{folder} does not hold the OneCommon corpus. {CURE}")
        self.folder = folder

    def file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise UserError(f"{self.folder} lacks {name}. {CURE}")
        return self.folder / name

    @property
    def partial(self) -> bool:
        """Whether the second player's lines of the lost training games are missing."""
        return (self.folder / PARTIAL).exists() and not (self.folder / WHOLE).exists()

    def lines(self, split: Split, variant: Variant = "full") -> list[Line]:
        """Both players' lines, the first player's, or the first player's of the games won."""
        name = f"aaai2019/{split}.txt" if variant == "full" else f"aaai2019/{split}_{variant}.txt"
        path = self.file(PARTIAL if name == WHOLE and self.partial else name)
        return read_lines(path, labelled=True)

    def lost(self, split: Split) -> list[Line]:
        won = {line.said for line in self.lines(split, "success_only")}
        return [line for line in self.lines(split) if line.said not in won]

    def annotated(self, split: Split, shuffle: int | None = None) -> list[Game]:
        """The games won, in the 2019 split or one of the ten of 2020. Never mix the two years."""
        if shuffle is None:
            views = {line.view.tobytes() for line in self.lines(split, "success_only")}
            return [game for game in self._games if game[0].view.tobytes() in views]
        if shuffle not in SHUFFLES:
            raise UserError(f"The 2020 paper has no split {shuffle}. Choose from 0 to 9.")
        # The authors shuffled the chats' sorted ids with NumPy's old generator, and left one over.
        order = np.random.RandomState(shuffle).permutation(len(self._games))
        parts = np.split(order[:-1], [int(share * len(order)) for share in (0.8, 0.9)])
        games = sorted(self._games, key=lambda game: str(game[0].chat))
        return [games[at] for at in parts[SPLITS.index(split)]]

    @cached_property
    def _games(self) -> list[Game]:
        games: dict[str | None, Game] = {}
        for path in sorted((self.folder / "reference").glob("*_reference.txt")):
            games |= {game[0].chat: game for game in _paired(path)}
        if len(games) != ANNOTATED:  # with any other number, every 2020 split would be wrong
            raise UserError(
                f"{self.folder / 'reference'} has {len(games):,} annotated games, "
                f"not {ANNOTATED:,}. {CURE}"
            )
        return list(games.values())


def _paired(path: Path) -> list[Game]:
    lines = read_lines(path, labelled=True)
    games = list(zip(lines[::2], lines[1::2], strict=False))
    if len(lines) % 2 or any(not one.chat or one.chat != other.chat for one, other in games):
        raise UserError(f"{path} does not have two lines for each chat. Restore it from a copy.")
    return games
