"""A batch of whole episodes, played side by side."""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array, lax

from lingodroids.dialogue.dyad.agents import SILENCE, Caregiver, Child, Pair, blank
from lingodroids.dialogue.dyad.lstm import Memory
from lingodroids.dialogue.dyad.needs import Chance, advance
from lingodroids.dialogue.dyad.settings import Agents, Task


class Episodes(NamedTuple):
    """Each array is (round, episode), but for the levels."""

    levels: Array  # (time, need, episode), from before the first round to after the last
    child_words: Array
    caregiver_words: Array
    actions: Array
    log_chance: Array  # of the round's three choices together
    entropy: Array


class _Moment(NamedTuple):
    levels: Array
    child: Memory
    caregiver: Memory
    reply: Array


def play(pair: Pair, task: Task, agents: Agents, chance: Chance) -> Episodes:
    child, caregiver = Child(pair.child, task, agents), Caregiver(pair.caregiver, task, agents)
    start = jnp.asarray(chance.child.start)
    episodes = start.shape[1]
    # A child with one word need not think, and with no talk every caregiver thinks alike.
    is_mute = task.child_words == 1
    histories = 1 if is_mute and task.caregiver_words == 1 else episodes

    def one_round(now: _Moment, luck: list[Array], speaks: bool) -> tuple[_Moment, Episodes]:
        shocks, die, dice = luck
        memory, word = child.turn(now.child, now.reply, now.levels, die, speaks)
        heard = word.value[:histories] if speaks else None
        kept, reply, action = caregiver.turn(now.caregiver, heard, dice)
        levels = advance(now.levels, action.value, shocks)
        said = jnp.broadcast_to(reply.value, episodes)
        record = Episodes(
            levels,
            word.value,
            said,
            action.value,
            word.log_chance + reply.log_chance + action.log_chance,
            word.entropy + reply.entropy + action.entropy,
        )
        return _Moment(levels, now.child if is_mute else memory, kept, said), record

    def one_cycle(now: _Moment, luck: list[Array]) -> tuple[_Moment, Episodes]:
        """A round in which the child speaks, and the silent ones after it."""
        records = []
        for index in range(task.speaks_every):
            now, record = one_round(now, [each[index] for each in luck], speaks=index == 0)
            records.append(record)
        return now, jax.tree.map(lambda *rounds: jnp.stack(rounds), *records)

    def in_cycles(rounds: Any) -> Array:
        cycles = -(-task.rounds // task.speaks_every)
        return jnp.resize(rounds, (cycles, task.speaks_every, *rounds.shape[1:]))

    first = _Moment(
        start, blank(agents, episodes), blank(agents, histories), jnp.full(episodes, SILENCE)
    )
    luck = [in_cycles(each) for each in (chance.child.shocks, chance.child.dice, chance.caregiver)]
    cycles = lax.scan(one_cycle, first, luck)[1]
    played = Episodes(*(each.reshape(-1, *each.shape[2:])[: task.rounds] for each in cycles))
    return played._replace(levels=jnp.concatenate([start[None], played.levels]))
