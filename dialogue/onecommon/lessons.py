"""People's games as batches of labelled examples."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import jax
import numpy as np
from numpy.typing import NDArray

from lingodroids.dialogue.onecommon.corpus import Corpus, Line, Turn
from lingodroids.dialogue.onecommon.encoding import Encoded, encode, padded, padded_length
from lingodroids.dialogue.onecommon.network import Talk
from lingodroids.dialogue.onecommon.readings import NEITHER, NO, YES
from lingodroids.dialogue.onecommon.task import DOTS
from lingodroids.dialogue.onecommon.words import END_OF_TURN, Vocabulary, tokenise

Game = Sequence[Line]  # one player's line, or both
UNLABELLED = -1
BATCH_TOKENS = 2100
CLOSING_WORDS = 4  # as in "ok , got it": with no more to come, all has been said
DENIAL = re.compile(r"(no|nope|nah|not|i do n't|i dont|i do not|do n't|dont)\b")
ASSENT = re.compile(
    r"(yes|yeah?|yep|yup|me too|i do\b|i think (so|i)|i (see|have) (that|it|those))"
)
# Turn x, y, size or colour round, and each first word of a pair must become the second.
OPPOSITES = (
    "left=right leftmost=rightmost east=west northeast=northwest southeast=southwest ne=nw se=sw",
    "top=bottom above=below up=down higher=lower upper>lower highest=lowest high=low north=south "
    "under=over underneath>above beneath>above topmost=bottommost uppermost>lowest upward=downward "
    "upwards=downwards northeast=southeast northwest=southwest ne=se nw=sw",
    "large=small big=little larger=smaller bigger>smaller largest=smallest biggest>smallest "
    "huge=tiny tiniest>largest smallish=largish lg=sm tinier>larger",
    "dark=light darker=lighter darkest=lightest black=white blk>white darkish=lightish "
    "pale>dark blackest>lightest lt=dk",
)
FLIP_CHANCES = 0.5, 0.5, 0.25, 0.25
CLOCK = "clock", "oclock", "o", ":", "pm"  # hours have no opposites, so those games stay as seen


class Labels(NamedTuple):
    """UNLABELLED where the corpus does not say."""

    edges: Any  # (dialogue, token, 2)
    closing: Any  # (dialogue, token)
    referents: Any  # (dialogue, player, token): the group meant by the phrase that ends here
    answer: Any  # (dialogue, player, token)
    selection: Any  # (dialogue, player)
    shared: Any  # (dialogue, player, dot)


Lesson = tuple[Talk, Labels]


def training_games(corpus: Corpus, split: int | None) -> list[Game]:
    """The games won, and for the 2019 split those lost. A 2020 split has no lost games."""
    lost = corpus.lost("train") if split is None else []
    pairs = (list(lines) for _, lines in itertools.groupby(lost, lambda line: line.said))
    return [*corpus.annotated("train", split), *pairs]


class Course:
    def __init__(self, games: Sequence[Game], referents: bool) -> None:
        text = " ".join(token for game in games for turn in game[0].said for token in turn)
        self.vocabulary = vocabulary = Vocabulary.of(tokenise(text))
        by_length: dict[int, list[Lesson]] = {}
        for game in games:
            lesson = _lesson(game, vocabulary, referents)
            by_length.setdefault(len(lesson[0].tokens), []).append(lesson)
        self._shelves: dict[int, Lesson] = {
            length: jax.tree.map(lambda *rows: np.stack(rows), *lessons)
            for length, lessons in by_length.items()
        }
        self._opposites = [_opposites(pairs, vocabulary) for pairs in OPPOSITES]
        self._clock = [vocabulary.ids[word] for word in CLOCK if word in vocabulary.ids]

    def epoch(self, rng: np.random.Generator) -> Iterator[Lesson]:
        batches = []
        for length, shelf in self._shelves.items():
            count, size = len(shelf[0].tokens), BATCH_TOKENS // length
            rows = np.resize(rng.permutation(count), (-(-count // size), size))
            batches += [(shelf, batch) for batch in rows]
        for index in rng.permutation(len(batches)):
            talk, labels = _rows(*batches[index])
            yield self._flipped(talk, rng), labels

    def __len__(self) -> int:
        """Batches in an epoch."""
        shelves = self._shelves.items()
        return sum(-(-len(talk.tokens) // (BATCH_TOKENS // size)) for size, (talk, _) in shelves)

    def _flipped(self, talk: Any, rng: np.random.Generator) -> Talk:
        flips = rng.random(talk.flips.shape) < FLIP_CHANCES
        flips[np.isin(talk.tokens, self._clock).any(1), :2] = False
        tokens = talk.tokens
        for flipped, opposites in zip(flips.T, self._opposites, strict=True):
            tokens = np.where(flipped[:, None], opposites[tokens], tokens)
        views = np.where(flips[:, None, None], -talk.views, talk.views)
        return Talk(tokens, talk.speakers, views, talk.seats, flips.astype(np.float32))


def _rows(shelf: Lesson, rows: NDArray[np.int64]) -> Lesson:
    chosen: Lesson = jax.tree.map(lambda column: column[rows], shelf)
    return chosen


def _opposites(pairs: str, vocabulary: Vocabulary) -> NDArray[np.int32]:
    table = np.arange(len(vocabulary.words), dtype=np.int32)
    for word, sign, opposite in re.findall(r"(\w+)([=>])(\w+)", pairs):
        if word in vocabulary.ids and opposite in vocabulary.ids:
            table[vocabulary.ids[word]] = vocabulary.ids[opposite]
            if sign == "=":
                table[vocabulary.ids[opposite]] = vocabulary.ids[word]
    return table


def _lesson(game: Game, vocabulary: Vocabulary, referents: bool) -> Lesson:
    text = encode(game[0].turns, vocabulary)
    length = padded_length(len(text.tokens))
    shapes = (length, 2), (length,), (2, length), (2, length), (2,), (2, DOTS)
    labels = Labels(*(np.full(shape, UNLABELLED, np.int32) for shape in shapes))
    labels.selection[: len(game)] = [line.selected for line in game]
    _label_turns(labels, text, game)
    if referents and game[0].ids:
        _label_phrases(labels, text, game)
    talk: Any = (
        padded(text.tokens, length),
        padded(text.speakers, length),
        np.stack([game[0].view, game[-1].view]),
        np.array([text.seat, 1 - text.seat], np.int32),
        np.zeros(4, np.float32),
    )
    return Talk(*talk), labels


def _label_turns(labels: Labels, text: Encoded, game: Game) -> None:
    turns = game[0].turns
    for token in np.flatnonzero(text.tokens == END_OF_TURN):
        later = turns[text.turns[token] + 1 :]
        labels.closing[token] = sum(len(turn.tokens) for turn in later) <= CLOSING_WORDS
        if later and (player := int(not later[0].mine)) < len(game):
            labels.answer[player, token] = _answer(later[0])


def _answer(turn: Turn) -> int:
    said = " ".join(turn.tokens)
    return NO if DENIAL.match(said) else YES if ASSENT.match(said) else NEITHER


def _label_phrases(labels: Labels, text: Encoded, game: Game) -> None:
    """Through the dots' ids, a speaker's referents are labels for the hearer too."""
    ids = np.array([line.ids for line in game])
    labels.shared[:] = np.isin(ids[0], ids[1]), np.isin(ids[1], ids[0])
    labels.edges[: len(text.tokens)] = 0
    for speaker, line in enumerate(game):
        for mention in line.mentions:
            inside = (mention.first <= text.places) & (text.places <= mention.last)
            if len(span := np.flatnonzero(inside & (text.turns == mention.turn))):
                labels.edges[span[0], 0] = labels.edges[span[-1], 1] = 1
                meant = np.isin(ids, ids[speaker][list(mention.dots)])
                labels.referents[:, span[-1]] = meant @ 2 ** np.arange(DOTS)
