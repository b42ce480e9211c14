"""Text as the reader takes it: tokens, and a vocabulary that forgives typos."""

import difflib
import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import lru_cache

PADDING, UNKNOWN, END_OF_TURN, SELECTION = range(4)
MARKS = ("<pad>", "<unk>", "<eos>", "<selection>")
LONGEST_WORD = 20
# Contractions come apart as in the corpus: "do n't", "let 's".
TOKEN = re.compile(r"n't|'(?:s|m|re|ve|ll|d)\b|[a-z]{1,6}(?=n't)|[^\W\d_]+|\d+|\S")
# Everyday words that the corpus's players hardly used.
SYNONYMS = {
    "tiny": "teeny teensy wee miniature minuscule mini petite",
    "huge": "enormous giant gigantic massive fat",
    "dark": "charcoal dusky",
    "light": "faint faded silver silvery bright",
    "lighter": "paler fainter brighter",
    "lightest": "palest faintest brightest",
    "dot": "blob ball disc disk speck neighbour neighbor",
    "dots": "blobs balls discs disks specks neighbours neighbors",
    "yes": "mhm aye indeed affirmative yah ya",
    "no": "nah naw negative",
}
PLAINER = {rare: plain for plain, words in SYNONYMS.items() for rare in words.split()}


def tokenise(text: str) -> list[str]:
    return TOKEN.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


class Vocabulary:
    def __init__(self, words: Sequence[str]) -> None:
        self.words = tuple(words)
        self.ids = {word: index for index, word in enumerate(words)}
        self._respelt = lru_cache(maxsize=10_000)(self._respell)

    @classmethod
    def of(cls, tokens: Iterable[str], least: int = 3) -> Vocabulary:
        counts = Counter(tokens).most_common()
        return cls([*MARKS, *(word for word, count in counts if count >= least)])

    def id(self, token: str) -> int:
        return self.ids[token] if token in self.ids else self._respelt(token)

    def _respell(self, token: str) -> int:
        if (plain := PLAINER.get(token)) in self.ids:
            return self.ids[plain]
        if not 3 <= len(token) <= LONGEST_WORD:
            return UNKNOWN
        near = difflib.get_close_matches(token, self.words[len(MARKS) :], n=5, cutoff=0.72)
        if not near:
            return UNKNOWN
        # Common words come first, and are the likelier slips.
        return self.ids[max(near, key=lambda word: self._likeness(token, word))]

    def _likeness(self, token: str, word: str) -> float:
        rarity = 0.04 * math.pow(self.ids[word], 0.25)
        return difflib.SequenceMatcher(None, word, token).ratio() - rarity
