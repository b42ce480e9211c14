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
    Stage.GENERATIVE: ("how_far", "what_direction", "where_is_there", "lessons"),
}


class Branch(NamedTuple):
    journal: list[tuple[float, Message]]  # the earlier run's, up to the stage
    survey: int  # the number of the order that ended the stage before

    @property
    def time(self) -> float:
        return self.journal[-1][0]


def branch_at(earlier: Path, played: ExperimentSettings, stage: Stage) -> Branch:
    if not (stages := _before(stage, played)):
        raise UserError(
            f"Nothing in {earlier} comes before the {stage} stage. Give a later --stage."
        )
    before, journal = stages[-1], read_journal(earlier)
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
    """The new settings, with the stages and the games that really came before."""
    before, later = _before(stage, old), list(Stage)[list(Stage).index(stage) :]
    counts = {name: getattr(old.games, name) for each in before for name in COUNTS.get(each, ())}
    if stage in new.stages:
        later = [each for each in later if each in new.stages]
    return replace(new, stages=(*before, *later), games=replace(new.games, **counts))


def _before(stage: Stage, settings: ExperimentSettings) -> list[Stage]:
    return [each for each in list(Stage)[: list(Stage).index(stage)] if each in settings.stages]
