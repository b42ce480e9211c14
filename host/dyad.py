"""The dyad's episodes, as files and on the page."""

import csv
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from lingodroids.core import Message
from lingodroids.dialogue.dyad.messages import CAREGIVER, CHILD, EpisodePlayed, RoundPlayed
from lingodroids.host.console.view import Exchange, Turn, Word
from lingodroids.host.scene import colour
from lingodroids.host.talk import Store
from lingodroids.runlog import RunLog

COLUMNS = ("episode", "round", "child_word", "caregiver_word", "action")


@contextmanager
def journal(folder: Path, name: str, needs: int) -> Iterator[Store]:
    """A partner's log. The child's records also fill episodes.csv, a row a round."""
    (folder / name).mkdir()
    with ExitStack() as files:
        log = files.enter_context(RunLog(folder / name / "log.mcap"))
        if name != CHILD:
            yield log.write
            return
        file = files.enter_context((folder / "episodes.csv").open("x", newline="", buffering=1))
        table = csv.writer(file, lineterminator="\n")
        table.writerow([*COLUMNS, *(f"need_{need}" for need in range(1, needs + 1))])

        def store(now: float, records: Sequence[Message]) -> None:
            log.write(now, records)
            for record in records:
                if isinstance(record, EpisodePlayed):
                    table.writerows(_rows(record))

        yield store


def _rows(played: EpisodePlayed) -> Iterator[list[object]]:
    turns = zip(*played.turns.values(), strict=True)
    for now, (turn, levels) in enumerate(zip([*turns, [None] * 3], played.levels, strict=True)):
        yield [played.episode, now, *turn, *(f"{level:.7g}" for level in levels)]


def tell(now: float, record: Message) -> Exchange | None:
    """The child's record as an entry of the console's conversation."""
    match record:
        case RoundPlayed(call, care, levels):
            called = ["is silent"] if call.word is None else _says(call.word, 0)
            deed = f" and meets need {care.action}" if care.action else " and does nothing"
            turns = [Turn(CHILD, [*called]), Turn(CAREGIVER, [*_says(care.word, 1), deed])]
            felt = "The child felt " + ", ".join(f"{level:,.0f}" for level in levels)
            return Exchange(now, f"Episode {call.episode}, round {call.round}", turns, felt)
        case EpisodePlayed(episode=episode, total_return=total):
            return Exchange(now, f"Episode {episode}", outcome=f"Return {total:,.0f}", tone="note")
    return None


def _says(word: int, speaker: int) -> list[str | Word]:
    return ["says ", Word(str(word), colour(2 * word + speaker))]
