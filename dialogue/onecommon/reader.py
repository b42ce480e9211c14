"""The reader: an ensemble of networks that says what a dialogue means in a view."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import jax
import msgspec
import numpy as np

from lingodroids import disk
from lingodroids.archives import open_archive
from lingodroids.dialogue.onecommon import network
from lingodroids.dialogue.onecommon.corpus import Line
from lingodroids.dialogue.onecommon.encoding import LENGTHS, Encoded, encode, padded, padded_length
from lingodroids.dialogue.onecommon.layers import Layers, Weights, shapes
from lingodroids.dialogue.onecommon.readings import Chances, Phrase, Reading
from lingodroids.dialogue.onecommon.task import DOTS
from lingodroids.dialogue.onecommon.words import Vocabulary

VERSION = 1
MAX_BYTES = 200_000_000  # unpacked
READER_FILE = "reader.npz"
SHIPPED = Path(__file__).with_name(READER_FILE)
BATCH = 6


class Schooling(msgspec.Struct, frozen=True, omit_defaults=True):
    """How a reader was trained."""

    seeds: tuple[int, ...]
    epochs: int
    split: int | None = None  # of 2020; without one, the 2019 split
    referents: bool = True
    cpu_s: int = 0


@dataclass(frozen=True, eq=False)
class Reader:
    vocabulary: Vocabulary
    members: Sequence[Weights]
    schooling: Schooling

    @classmethod
    def shipped(cls) -> Reader:
        return cls.load(SHIPPED)

    @classmethod
    def load(cls, path: Path) -> Reader:
        """From a reader's file, or from the folder that training wrote."""
        file = path / READER_FILE if path.is_dir() else path
        with open_archive(file, "reader", VERSION, MAX_BYTES) as stored:
            schooling = msgspec.json.decode(stored["schooling"].item(), type=Schooling)
            words = stored["vocabulary"].tolist()
            needed = shapes(partial(network.read, talk=_blank(1, LENGTHS[0]), words=len(words)))
            stacks = {name: stored[name].astype(np.float32) for name in needed}
            count = len(schooling.seeds)
            for name, (shape, _) in needed.items():
                if stacks[name].shape != (count, *shape) or not np.isfinite(stacks[name]).all():
                    raise ValueError(f"{name} does not fit the network")
        members = [{name: stack[n] for name, stack in stacks.items()} for n in range(count)]
        return cls(Vocabulary(words), jax.device_put(members), schooling)

    def save(self, path: Path) -> None:
        stacks = jax.tree.map(lambda *each: np.stack(each).astype(np.float16), *self.members)
        stacks |= {
            "vocabulary": self.vocabulary.words,
            "schooling": msgspec.json.encode(self.schooling),
        }
        with disk.replacing(path) as file:
            np.savez(file, version=VERSION, **stacks)

    def warm(self) -> None:
        """Compile now for single dialogues and batches of short ones, so that no reply has to."""
        for size, length in (BATCH, LENGTHS[0]), *((1, length) for length in LENGTHS):
            _chances(self.members[0], _blank(size, length))

    def read(self, lines: Sequence[Line], members: int | None = None) -> list[Reading]:
        """The mean opinion of all the networks, or of the first few."""
        texts = [encode(line.turns, self.vocabulary) for line in lines]
        by_length = defaultdict(list)
        for row, text in enumerate(texts):
            by_length[padded_length(len(text.tokens))].append(row)
        readings = {}
        size = 1 if len(lines) == 1 else BATCH
        for length, rows in by_length.items():
            for start in range(0, len(rows), size):
                batch, talk = rows[start : start + size], _blank(size, length)
                for place, row in enumerate(batch):
                    talk.tokens[place] = padded(texts[row].tokens, length)
                    talk.speakers[place] = padded(texts[row].speakers, length)
                    talk.views[place], talk.seats[place] = lines[row].view, texts[row].seat
                opinions = jax.device_get([_chances(each, talk) for each in self.members[:members]])
                pooled = [np.sum(each, 0) for each in zip(*opinions, strict=True)]
                for place, row in enumerate(batch):
                    readings[row] = _reading(texts[row], *(each[place] for each in pooled))
        return [readings[row] for row in range(len(lines))]


def _blank(size: int, length: int) -> Any:
    shapes = (size, length), (size, length), (size, 1, DOTS, 4), (size, 1), (size, 4)
    kinds: Any = np.int32, np.int32, np.float32, np.int32, np.float32
    return network.Talk._make(map(np.zeros, shapes, kinds, strict=True))


@jax.jit
def _chances(weights: Weights, talk: network.Talk) -> tuple[jax.Array, ...]:
    """By token, since each network chooses its own slots. A token with no slot has zeros."""
    logits = network.read(Layers(weights), talk, len(weights["words"]))
    slots = jax.nn.one_hot(logits.slots, talk.tokens.shape[1], axis=1)
    choices = logits.selection, logits.answer, logits.referents[-1]
    return (
        *(slots @ jax.nn.softmax(each[:, 0]) for each in choices),
        slots @ jax.nn.sigmoid(logits.shared[:, 0]),
        jax.nn.sigmoid(logits.edges),
        jax.nn.sigmoid(logits.closing),
    )


def _reading(text: Encoded, *sums: Chances) -> Reading:
    selection, answer, referents, shared, edges, closing = sums
    end = len(text.tokens) - 1
    members = selection[end].sum()
    phrases, start = [], 0
    for last in np.flatnonzero((edges[:end, 1] > members / 2) & referents[:end].any(1)):
        start = max(start, int(np.searchsorted(text.turns, text.turns[last])))
        first = start + edges[start : last + 1, 0].argmax()
        groups = referents[last] / referents[last].sum()
        turn, places = int(text.turns[last]), text.places[[first, last]].tolist()
        phrases.append(Phrase(turn, places[0], places[1], groups))
        start = int(last) + 1
    now = max(end - 1, 0)  # the end of the last turn
    shared, answer, closing = (each[now] / members for each in (shared, answer, closing))
    return Reading(selection[end] / members, shared, answer, float(closing), phrases)
