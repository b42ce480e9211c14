"""The start of a new run that carries on from one of an earlier run's stages."""

from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.host.agenda import ExperimentSettings, Stage
from lingodroids.host.journal import OrderFinished, Surveyed
from lingodroids.host.run_folder import read_journal

COUNTS = {
    Stage.EXPLORATION: ("where_are_we",),
    Stage.INITIAL: ("initial_go_to",),
    Stage.GENERATIVE: ("how_far", "what_direction", "where_is_there"),
}


class Branch(NamedTuple):
    journal: list[tuple[float, Message]]  # the earlier run's, up to the stage
    survey: int  # the number of the order that ended the stage before

    @property
    def time(self) -> float:
        return self.journal[-1][0]


def branch_at(earlier: Path, stage: Stage) -> Branch:
    if not _before(stage):
        raise UserError(f"Nothing comes before the {stage} stage. Leave out --from and --stage.")
    before, journal = _before(stage)[-1], read_journal(earlier)
    surveys = {
        r.snapshot.order for _, r in journal if isinstance(r, Surveyed) and r.stage is before
    }
    for count, (_, record) in enumerate(journal, 1):
        if isinstance(record, OrderFinished) and record.order in surveys:
            return Branch(journal[:count], record.order)
    raise UserError(
        f"{earlier} did not finish its {before} stage. "
        "Give an earlier --stage, or finish that run with --resume."
    )


def inherit(old: ExperimentSettings, new: ExperimentSettings, stage: Stage) -> ExperimentSettings:
    """The new settings, with the numbers of games that the earlier stages really had."""
    played = [count for each in _before(stage) for count in COUNTS.get(each, ())]
    games = replace(new.games, **{count: getattr(old.games, count) for count in played})
    return replace(new, games=games)


def _before(stage: Stage) -> list[Stage]:
    return list(Stage)[: list(Stage).index(stage)]
