"""The reader's network.

LSTMs read the text once, for both players. The ends of phrases and of turns become *slots*, and
each slot holds a belief about every dot. In each round a slot hears what the others believe: which
dots they mean, and whether this dot stands to those as the words between them say. Nothing looks
past the end of its own turn, so one pass also tells how the dialogue stood after every turn. No
weight belongs to a dot's position, so the order of the dots cannot matter.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from numpy.typing import NDArray

from lingodroids.dialogue.onecommon import sight
from lingodroids.dialogue.onecommon.layers import Layers, standardised
from lingodroids.dialogue.onecommon.readings import GROUPS
from lingodroids.dialogue.onecommon.task import DOTS
from lingodroids.dialogue.onecommon.words import END_OF_TURN, PADDING, SELECTION

EMBEDDING, MEMORY, TEXT, TIE, BELIEF, RELATION = 64, 64, 96, 96, 32, 16  # units
DEPTH, ROUNDS, HEADS = 2, 3, 2
DROPOUT = 0.15
NEIGHBOURS = np.arange(-9, 3)  # the slots that one hears from

# Without this, XLA computes a large array anew inside each of its users.
kept: Callable[[Any], Any] = jax.lax.optimization_barrier


class Talk(NamedTuple):
    """A batch of dialogues, each with one or more players who look on."""

    tokens: Array  # (dialogue, token)
    speakers: Array  # (dialogue, token): 0 for whoever spoke first
    views: Array  # (dialogue, player, dot, 4)
    seats: Array  # (dialogue, player): which speaker the player is
    flips: Array  # (dialogue, 4): which of x, y, size and colour training has turned round


class Logits(NamedTuple):
    edges: Array  # (dialogue, token, 2): a phrase starts, or ends, here
    closing: Array  # (dialogue, token): at the end of a turn, that all has been said
    slots: Array  # (dialogue, slot): its token
    referents: Array  # (round, dialogue, player, slot, group)
    guesses: Array  # (dialogue, slot, neighbour, plain feature): how their dots stand
    selection: Array  # (dialogue, player, slot, dot)
    shared: Array  # (dialogue, player, slot, dot)
    answer: Array  # (dialogue, player, slot, 3): the player's reply opens with neither, yes or no


def slot_count(tokens: int) -> int:
    return tokens // 5 + 2


def read(net: Layers, talk: Talk, words: int, known_ends: Array | float = 0) -> Logits:
    """Training gives `known_ends`, so that each labelled phrase is sure of a slot."""
    ends_turn = (talk.tokens == END_OF_TURN) | (talk.tokens == SELECTION)
    embedded = net.weight("words", (words, EMBEDDING), 0.1)[talk.tokens] * 5
    embedded += net.weight("speakers", (2, EMBEDDING), 0.1)[talk.speakers]
    embedded = net.drop(embedded, DROPOUT)
    text = _text(net, embedded, ends_turn)
    marks = net.linear("marks", text, 3)
    salience = jnp.where(ends_turn, 20, jnp.where(talk.tokens == PADDING, -20, marks[..., 1]))
    slots, used = _slots(salience + 15 * known_ends)

    def at_slots(values: Array) -> Array:
        return jnp.asarray(values)[np.arange(len(slots))[:, None], slots]

    before = _stretches(embedded, slots, used)
    after = jnp.roll(before, -1, 1) * (used & ~at_slots(ends_turn))[..., None]
    said = net.linear("slot", jnp.concatenate([at_slots(text), before, after], -1), TEXT)
    said = net.drop(standardised(said), DROPOUT)
    speakers = at_slots(talk.speakers)
    turns = at_slots(jnp.cumsum(ends_turn, 1) - ends_turn)
    ties = _ties(net, said, turns, speakers, used * jax.nn.sigmoid(at_slots(salience)))
    mine = speakers[:, None] == talk.seats[..., None]
    referents, belief = _resolve(net, _glance(net, said, ties, talk, mine), ties)
    verdicts = net.mlp("verdict", belief, 2 * BELIEF, 2, 0.3)
    answer = net.mlp("answer", jnp.concatenate([belief.max(3), belief.mean(3)], -1), BELIEF, 3, 0.3)
    selection, shared = verdicts[..., 0], verdicts[..., 1]
    return Logits(
        marks[..., :2], marks[..., 2], slots, referents, ties.guesses, selection, shared, answer
    )


def _text(net: Layers, text: Array, ends_turn: Array) -> Array:
    for depth in range(DEPTH):
        inputs = text.swapaxes(0, 1)
        onward = net.lstm(f"onward{depth}", inputs, jnp.ones(inputs.shape[:2]), MEMORY, False)
        back = net.lstm(f"back{depth}", inputs, 1.0 - ends_turn.T, MEMORY, True)
        heard = 2 * jnp.concatenate([onward, back], -1).swapaxes(0, 1)
        text = net.drop(heard + text if depth else heard, DROPOUT)
    return text


def _slots(salience: Array) -> tuple[Array, Array]:
    """The likeliest tokens in order, then the spare slots, so that those part no neighbours."""
    length = salience.shape[1]
    claims = jnp.minimum(salience, 2) + jnp.arange(length) / length / 100  # the latest win ties
    best, tokens = jax.lax.top_k(jax.lax.stop_gradient(claims), slot_count(length))
    ordered = jnp.sort(tokens + length * (best < -1), axis=1)
    return ordered % length, ordered < length


def _stretches(embedded: Array, slots: Array, used: Array) -> Array:
    """The words since the slot before, as a bag: "to the left of" is learnt sooner from this."""
    tokens = jnp.arange(embedded.shape[1])
    stretch = (used[..., None] & (slots[..., None] < tokens)).sum(1)
    within = jax.nn.one_hot(stretch, slots.shape[1], axis=1) * used[..., None]
    return within @ embedded * jax.lax.rsqrt(within.sum(-1, keepdims=True) + 3)


class Ties(NamedTuple):
    """What the text alone says of each slot and its neighbours."""

    attention: Array  # (round, dialogue, head, slot, other slot): how far to take over its belief
    relation: Array  # (dialogue, slot and neighbour, unit): how their dots should stand
    strength: Array  # (dialogue, slot, neighbour)
    guesses: Array  # as in Logits


def neighbours_of(slots: int) -> NDArray[np.float32]:
    """(slot, neighbour, other slot): a product with this is quicker than indexing."""
    order = np.arange(slots)
    return np.asarray((order[:, None] + NEIGHBOURS)[..., None] == order, np.float32)


def _ties(net: Layers, said: Array, turns: Array, speakers: Array, real: Array) -> Ties:
    dialogues, count, _ = said.shape
    neighbours = neighbours_of(count)
    near = partial(jnp.einsum, "knl,bl...->bkn...", neighbours)
    turns_ago = turns[..., None] - near(turns)
    kind = 2 * jnp.clip(turns_ago, 0, 3) + (speakers[..., None] == near(speakers))
    this, other = (net.linear(name, said, TIE, 0.7) for name in ("this", "other"))
    joint = this[:, :, None] + near(other) + net.weight("gaps", (len(NEIGHBOURS), TIE), 0.5)
    joint = jax.nn.relu(joint + net.linear("kinds", jax.nn.one_hot(kind.astype(int), 8), TIE, 1.5))
    heard = (turns_ago >= 0) * near(real)
    attention = jnp.exp(8 * jnp.tanh(net.linear("attention", joint, ROUNDS * HEADS, 0.5) / 4))
    attention = jnp.einsum("bknh,knl->bhkl", attention * heard[..., None], neighbours)
    attention /= attention.sum(-1, keepdims=True) + 1e-3
    guesses = net.linear("guess", joint, sight.PLAIN, 0.3)
    trust = 2 + net.linear("trust", joint, sight.PLAIN, 0.3)
    relation = jnp.concatenate([net.linear("relation", joint, RELATION, 0.3), trust * guesses], -1)
    strength = jax.nn.sigmoid(net.linear("strength", joint, 1, 0.5)[..., 0])
    return Ties(
        attention.reshape(dialogues, ROUNDS, HEADS, count, count).swapaxes(0, 1),
        relation.reshape(dialogues, -1, relation.shape[-1]),
        strength * heard * (NEIGHBOURS != 0),
        guesses,
    )


class Glance(NamedTuple):
    """What each slot's own words make of a view, before it hears from its neighbours."""

    belief: Array  # (dialogue, player, slot, dot, unit)
    own: Array  # (dialogue, player, slot, dot): log odds that it means the dot
    grouping: Array  # (dialogue, player, slot, group): and that it means a group of that shape
    fit: Array  # (dialogue, player, dot, other dot, slot and neighbour): odds for the pair


def _glance(net: Layers, said: Array, ties: Ties, talk: Talk, mine: Array) -> Glance:
    dots, pairs, groups = kept(jax.vmap(jax.vmap(sight.features))(talk.views))
    relations = net.mlp("pair", pairs, 64, RELATION)
    around = net.linear("around", relations, RELATION).max(3)
    dots = jax.nn.relu(net.linear("dot", jnp.concatenate([dots, around], -1), 64))
    relations = jnp.concatenate([relations, pairs[..., : sight.PLAIN] / 1.5], -1)
    # An eighth dot stands for any that is out of sight.
    unseen = net.linear("edge", dots, relations.shape[-1], 0.3)[:, :, :, None]
    relations = jnp.concatenate([relations, unseen], 3)
    fit = kept(jnp.einsum("bpiju,btu->bpijt", relations, ties.relation))
    fit = jnp.exp(jnp.clip(fit, -12, 12))

    said = said[:, None] + net.weight("mine", (2, TEXT), 0.3)[mine.astype(int)]
    shapes = net.mlp("group", groups, 32, RELATION)
    grouping = jnp.einsum("bpku,bpgu->bpkg", net.linear("shape", said, RELATION), shapes)
    grouping = grouping / 4 - GROUPS.sum(1)
    asked, meaning = (net.linear(name, said, BELIEF)[:, :, :, None] for name in ("ask", "mean"))
    looks, bias = (net.linear(name, dots, BELIEF)[:, :, None] for name in ("looks", "bias"))
    bias += net.linear("flips", talk.flips, BELIEF, 0.1)[:, None, None, None]
    belief = asked * looks + (meaning + bias) / 2
    own = jnp.einsum("bpku,bpiu->bpki", net.linear("match", said, 64, 0.2), dots)
    return Glance(belief, own, grouping, fit)


def _resolve(net: Layers, glance: Glance, ties: Ties) -> tuple[Array, Array]:
    """Each round's logits for the group that a slot means, and the last belief about each dot."""
    belief, own, grouping, fit = glance
    dialogues, _, slots, _ = own.shape
    logits = [grouping + own @ GROUPS.T]
    for step in range(ROUNDS):
        meant = jax.nn.softmax(logits[-1]) @ GROUPS
        related = kept(_related(fit, ties.strength, meant))
        news = jnp.stack([4 * meant, related, own], -1)
        state = kept(standardised(belief) + net.linear(f"news{step}", news, BELIEF, 0.5))
        told = jnp.stack([net.linear(f"tell{step}.{h}", state, BELIEF) for h in range(HEADS)], 2)
        attention = ties.attention[step].swapaxes(1, 2).reshape(dialogues, slots, -1)
        told = attention[:, None] @ told.reshape(*told.shape[:2], attention.shape[-1], -1)
        rivals = net.linear(f"rivals{step}", state.mean(3, keepdims=True), BELIEF, 0.5)
        state = kept(state + told.reshape(state.shape) + rivals)
        belief = state + net.mlp(f"round{step}", state, 2 * BELIEF, BELIEF, 0.5)
        if step < ROUNDS - 1:
            lean = net.linear(f"lean{step}", belief, 1, 0.3)[..., 0]
            logits.append(grouping + (own + related + lean) @ GROUPS.T)
    return jnp.stack(logits), standardised(belief)


def _related(fit: Array, strength: Array, meant: Array) -> Array:
    """Belief propagation: how well each dot stands to the dots that its neighbours mean."""
    share = meant / jnp.maximum(meant.sum(-1, keepdims=True), 1)
    share = jnp.concatenate([share, 1.0001 - share.sum(-1, keepdims=True)], -1)
    near = jnp.einsum("bplj,knl->bpjkn", share, neighbours_of(share.shape[2]))
    support = (fit * near.reshape(*fit.shape[:2], 1, DOTS + 1, -1)).sum(3)
    support = jnp.log(support + 1e-6).reshape(*support.shape[:3], *strength.shape[1:])
    return (support * strength[:, None, None]).sum(-1).swapaxes(2, 3)
