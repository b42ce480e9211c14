"""The child and the caregiver as cores, which share nothing but messages."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from lingodroids.core import Envelope, Message, Output
from lingodroids.dialogue.dyad.agents import SILENCE, Caregiver, Child, Weights, blank
from lingodroids.dialogue.dyad.messages import (
    CAREGIVER,
    CHILD,
    Call,
    Care,
    EpisodePlayed,
    Farewell,
    Greeting,
    RoundPlayed,
)
from lingodroids.dialogue.dyad.needs import advance, caregiver_chance, child_chance, total_return
from lingodroids.dialogue.dyad.settings import DyadSettings
from lingodroids.dialogue.dyad.storage import Trained

OUT_OF_STEP = "The {} is at another point of the episode. Start both again."
STRANGER = "The {} is of another trained pair. Give both the same --pair."

_advance, _total_return = jax.jit(advance), jax.jit(total_return)


@partial(jax.jit, static_argnums=(0, 1), static_argnames="speaks")
def _turn(
    role: type[Child | Caregiver],
    settings: DyadSettings,
    weights: Weights,
    *given: Any,
    **how: Any,
) -> Any:
    return role(weights, settings.task, settings.agents).turn(*given, **how)


class Partner:
    """What both do alike: greet the other, and check that they belong together."""

    name: str
    other: str

    def __init__(self, trained: Trained, seed: int) -> None:
        self.has_ended = False
        self.problem = ""
        self._task, self._agents = trained.settings.task, trained.settings.agents
        self._seed, self._digest = seed, trained.digest
        self._has_greeted = self._is_greeted = False
        self._episode = self._round = 0
        self._memory = blank(self._agents, 1)

    @property
    def peers(self) -> list[str]:
        return [self.other]

    def step(self, now: float, inbox: Sequence[Envelope]) -> Output:
        out = Output()
        if not self._has_greeted:
            out.send(self.other, Greeting(self._digest))
            self._has_greeted = True
        for _, message, _ in inbox:
            if self.has_ended:
                break
            if isinstance(message, Farewell):
                self.has_ended = True
            elif isinstance(message, Greeting) and not self._is_greeted:
                self._is_greeted = True
                if message.pair != self._digest:
                    self._give_up(STRANGER)
            elif not (self._is_greeted and self._take(now, message, out)):
                self._give_up(OUT_OF_STEP)
        return out

    def leave(self) -> Output:
        self.has_ended = True
        return Output([Envelope(self.other, Farewell())])

    def _take(self, now: float, message: Message, out: Output) -> bool:
        """Whether it is the message that was due."""
        raise NotImplementedError

    def _is_now(self, turn: Call | Care) -> bool:
        return (turn.episode, turn.round) == (self._episode, self._round)

    @property
    def _child_speaks(self) -> bool:
        return self._round % self._task.speaks_every == 0

    def _next_round(self) -> None:
        self._round += 1
        if self._round == self._task.rounds:
            self._episode, self._round, self._memory = self._episode + 1, 0, blank(self._agents, 1)

    def _give_up(self, problem: str) -> None:
        self.has_ended, self.problem = True, problem.format(self.other)


class ChildCore(Partner):
    """It has the needs, so it also feels each action and keeps the record."""

    name, other = CHILD, CAREGIVER

    def __init__(self, trained: Trained, seed: int, episodes: int, pause_s: float = 0) -> None:
        super().__init__(trained, seed)
        self._turn = partial(_turn, Child, trained.settings, trained.pair.child)
        self._episodes, self._pause_s = episodes, pause_s
        self._due = 0.0  # infinite while it waits for an answer
        self._begin()

    def step(self, now: float, inbox: Sequence[Envelope]) -> Output:
        out = super().step(now, inbox)
        if self._is_greeted and not self.has_ended:
            if self._episode == self._episodes:
                out.mail += self.leave().mail
            elif now >= self._due:
                self._call(out)
            out.wake(self._due)
        return out

    def _begin(self) -> None:
        self._fortune = child_chance(self._task, 1, self._seed, f"episode {self._episode}")
        self._levels: list[Array] = [jnp.asarray(self._fortune.start)]
        self._calls: list[Call] = []
        self._cares: list[Care] = []

    def _call(self, out: Output) -> None:
        heard = np.array([self._cares[-1].word if self._cares else SILENCE])
        die, speaks = self._fortune.dice[self._round], self._child_speaks
        self._memory, word = self._turn(self._memory, heard, self._levels[-1], die, speaks=speaks)
        self._calls.append(Call(self._episode, self._round, word.value.item() if speaks else None))
        out.send(CAREGIVER, self._calls[-1])
        self._due = math.inf

    def _take(self, now: float, message: Message, out: Output) -> bool:
        if not (isinstance(message, Care) and self._is_now(message) and self._due == math.inf):
            return False
        levels, shocks = self._levels[-1], self._fortune.shocks[self._round]
        out.log(RoundPlayed(self._calls[-1], message, np.ravel(levels).tolist()))
        self._levels.append(_advance(levels, message.action, shocks))
        self._cares.append(message)
        self._due = now + self._pause_s
        self._next_round()
        if self._round == 0:
            out.log(self._record(message.episode))
            self._begin()
        return True

    def _record(self, episode: int) -> EpisodePlayed:
        levels = np.array(self._levels)
        return EpisodePlayed(
            episode,
            levels[..., 0].tolist(),
            [call.word for call in self._calls],
            [care.word for care in self._cares],
            [care.action for care in self._cares],
            _total_return(levels).item(),
        )


class CaregiverCore(Partner):
    name, other = CAREGIVER, CHILD

    def __init__(self, trained: Trained, seed: int) -> None:
        super().__init__(trained, seed)
        self._turn = partial(_turn, Caregiver, trained.settings, trained.pair.caregiver)

    def _take(self, now: float, message: Message, out: Output) -> bool:
        if not (isinstance(message, Call) and self._is_now(message)):
            return False
        dice = caregiver_chance(self._task, 1, self._seed, f"episode {self._episode}")[self._round]
        heard = None if message.word is None else np.array([message.word])
        self._memory, word, action = self._turn(self._memory, heard, dice)
        care = Care(self._episode, self._round, word.value.item(), action.value.item())
        out.send(CHILD, care)
        out.records += [message, care]
        self._next_round()
        return True
