"""A training run, which a checkpoint restores exactly."""

from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from lingodroids.dialogue.dyad import storage
from lingodroids.dialogue.dyad.learning import Learner, beginner, learn
from lingodroids.dialogue.dyad.needs import chance
from lingodroids.dialogue.dyad.settings import DyadSettings
from lingodroids.dialogue.dyad.storage import Trained


class _Checkpoint(NamedTuple):
    learner: Learner
    returns: NDArray[np.float32]  # each epoch's mean, or 0 for an epoch to come
    cpu_s: NDArray[np.float32]  # spent by the end of each epoch


class Training:
    def __init__(self, settings: DyadSettings, checkpoint: _Checkpoint | None = None) -> None:
        self.settings = settings
        self._learner, self.returns, self.cpu_s = checkpoint or _beginning(settings)
        self.epoch = int(np.count_nonzero(self.returns))
        self.earlier_cpu_s = float(self.cpu_s.max())

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls(*storage.load(path, "checkpoint", _beginning))

    def save(self, path: Path) -> None:
        storage.save(path, self.settings, _Checkpoint(self._learner, self.returns, self.cpu_s))

    @property
    def is_finished(self) -> bool:
        return self.epoch == len(self.returns)

    @property
    def trained(self) -> Trained:
        return Trained(self.settings, self._learner.model.pair)

    def step(self) -> None:
        """Each epoch has a random stream of its own, so there is no generator to store."""
        settings, epoch = self.settings, self.epoch
        task, learning = settings.task, settings.learning
        luck = chance(task, learning.batch, settings.seed, f"epoch {epoch}")
        self._learner, achieved = learn(self._learner, luck, epoch, task, settings.agents, learning)
        self.returns[epoch] = float(achieved)
        self.epoch += 1


def _beginning(settings: DyadSettings) -> _Checkpoint:
    returns, cpu_s = np.zeros((2, settings.learning.epochs), np.float32)
    return _Checkpoint(beginner(settings), returns, cpu_s)
