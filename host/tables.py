"""The run's CSV files, written row by row as the journal grows."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from lingodroids import disk
from lingodroids.core import Message
from lingodroids.games.lexicon import LanguageSettings
from lingodroids.geometry import Pose
from lingodroids.host.journal import GamePlayed, GoToPlayed, Note, Surveyed
from lingodroids.host.results import Results
from lingodroids.messages import WordKind

Cell = str | float | None
Row = dict[str, Cell]

DECIMALS = 3  # milliseconds, millimetres and milliradians
FORMULA_SIGNS = ("=", "+", "-", "@")
ROLES = ("speaker", "hearer")
TRIP_FIELDS = ("found", "heard", "range_m", "miss_m", "reason")
PROTOTYPE_COLUMNS = {
    WordKind.TOPONYM: ("x_m", "y_m"),
    WordKind.DISTANCE: ("distance_m",),
    WordKind.DIRECTION: ("direction_rad",),
}
COLUMNS = {
    "games.csv": ("game", "stage", "kind", "time_s", *ROLES, "request", "response", "invented"),
    "goto.csv": (
        *("game", "stage", "word", "imagined", *ROLES, "start_s", "end_s", "outcome"),
        *(f"{role}_{field}" for role in ROLES for field in TRIP_FIELDS),
        "talk",
    ),
    "lexicon.csv": (
        *("robot", "stage", "word", "kind"),
        *(column for columns in PROTOTYPE_COLUMNS.values() for column in columns),
        *("imagined", "uses"),
    ),
    "notes.csv": ("time_s", "text"),
}


class Tables:
    """Starts each file afresh, so a resumed run adds its whole journal again."""

    def __init__(self, folder: Path, robots: Sequence[str], language: LanguageSettings) -> None:
        self.results = Results(robots, language)
        self._writers: dict[str, csv.DictWriter[str]] = {}
        with ExitStack() as files:
            for name, columns in COLUMNS.items():
                # Line buffering hands each row to the operating system as it is written.
                raw = disk.open_patiently(folder / name, "w")
                file = io.TextIOWrapper(raw, "utf-8", newline="", line_buffering=True)
                writer = csv.DictWriter(files.enter_context(file), columns, lineterminator="\n")
                writer.writeheader()
                self._writers[name] = writer
            self._files = files.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._files.close()

    def add(self, record: Message) -> None:
        self.results.add(record)
        match record:
            case GamePlayed():
                self._write("games.csv", _game_row(record))
            case GoToPlayed():
                self._write("goto.csv", _go_to_row(record))
            case Surveyed():
                for row in _lexicon_rows(record, self.results):
                    self._write("lexicon.csv", row)
            case Note():
                self._write("notes.csv", {"time_s": record.time_s, "text": record.text})

    def _write(self, name: str, row: Row) -> None:
        self._writers[name].writerow({column: _written(cell) for column, cell in row.items()})


def write_csv(path: Path, columns: Sequence[str], rows: Iterable[Row], decimals: int = 6) -> None:
    """A whole table at once. A row may lack some of the columns."""
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_written, columns))
        writer.writerows([_written(row.get(name), decimals) for name in columns] for row in rows)


def _game_row(game: GamePlayed) -> Row:
    return {
        "game": game.order.game,
        "stage": game.stage,
        "kind": game.order.kind,
        "time_s": game.time_s,
        "speaker": game.order.speaker,
        "hearer": game.order.hearer,
        "request": " ".join(game.response.request.words),
        "response": game.response.word,
        "invented": game.response.invented,
    }


def _go_to_row(game: GoToPlayed) -> Row:
    return {
        "game": game.order.game,
        "stage": game.stage,
        "word": game.speaker.word,
        "imagined": game.imagined,
        "speaker": game.order.speaker,
        "hearer": game.order.hearer,
        "start_s": game.start_s,
        "end_s": game.end_s,
        "outcome": game.outcome,
        "talk": " / ".join(game.speaker.talk),
        **{
            f"{role}_{field}": getattr(trip, field)
            for role, trip in zip(ROLES, (game.speaker, game.hearer), strict=True)
            for field in TRIP_FIELDS
        },
    }


def _lexicon_rows(survey: Surveyed, results: Results) -> Iterator[Row]:
    for kind, columns in PROTOTYPE_COLUMNS.items():
        lexicon = results.lexicon(survey.robot, survey.stage, kind, frame=Pose())
        for word in lexicon.words:
            yield {
                "robot": survey.robot,
                "stage": survey.stage,
                "word": word,
                "kind": kind,
                **dict(zip(columns, lexicon.prototype(word).tolist(), strict=True)),
                "imagined": results.is_imagined(kind, word),
                "uses": len(lexicon.uses(word)),
            }


def _written(cell: Cell, decimals: int = DECIMALS) -> Cell:
    if isinstance(cell, bool):
        return int(cell)
    if isinstance(cell, str):
        # The csv module leaves a lone carriage return unquoted, where it would start a new row.
        text = "\n".join(cell.splitlines())
        return f"'{text}" if text.lstrip().startswith(FORMULA_SIGNS) else text
    return f"{cell:z.{decimals}f}" if isinstance(cell, float) else cell
