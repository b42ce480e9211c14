"""Ways to put dots into English. Each call draws one wording; the player asks the reader which."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

SIZES = (
    "tiny",
    "small",
    "small",
    "medium sized",
    "medium sized",
    "large",
    "very large",
)  # by the pixel
SHADES = "black", "dark grey", "medium grey", "light grey", "very light"
SHADE_LIMITS = -0.65, -0.25, 0.25, 0.7
REACHES = "very close, ", "close, ", "", "far "
REACH_LIMITS = 0.25, 0.4, 0.75  # view radii
BEARINGS = (
    "directly to the {side}",
    "to the {side} and slightly {level}",
    "{level} and to the {side}",
    "{level} and slightly {side}",
    "directly {level}",
)
BEARING_LIMITS = 9, 30, 60, 81  # degrees
ENDS = ("{} on the right", "{} on the left"), ("bottom {}", "top {}")
ALIKE = 0.4, 0.3  # differences of size and of colour that are easily overlooked
CLEAR_LEAD = 0.1  # view radii by which a dot must be the leftmost, say, to be called so


class Wording:
    def __init__(self, view: NDArray[np.float32], rng: np.random.Generator) -> None:
        self._view, self._rng = view, rng

    def description(self, anchor: int, dot: int) -> str:
        form = self._any("i have {}", "i see {}", "do you see {}?")
        return form.format(f"a {self._looks(anchor)} dot with {self._beside(anchor, dot)}")

    def question(self, anchor: int, dot: int) -> str:
        form = self._any("does the {} dot have {}?", "do you see the {} dot with {}?")
        return form.format(self._looks(anchor), self._beside(anchor, dot))

    def account(self, anchor: int, dot: int) -> str:
        x, y = self._view[anchor, :2]
        level = "top" if y < -0.3 else "bottom" if y > 0.3 else ""
        side = "left" if x < -0.3 else "right" if x > 0.3 else ""
        place = f"{level} {side}".strip() or "middle"
        looks, beside = self._looks(anchor), self._beside(anchor, dot)
        return f"mine is a {looks} dot near the {place} of my view, with {beside}"

    def proposal(self, dot: int, among: Sequence[int]) -> str:
        return f"let's {self._any('pick', 'choose', 'click')} {self.name(dot, among)}"

    def name(self, dot: int, among: Sequence[int]) -> str:
        """By its looks, and by where it lies among the dots under discussion if one is its twin."""
        others = [each for each in among if each != dot]
        twins = [n for n in others if (abs(self._view[n] - self._view[dot])[2:] < ALIKE).all()]
        leads = self._view[dot] - self._view[twins or others]
        places = [
            form
            for axis, ends in enumerate(ENDS)
            for sign, form in zip((1, -1), ends, strict=True)
            if len(leads) and (sign * leads[:, axis] > CLEAR_LEAD).all()
        ]
        forms = places if twins and places else ["{}", *places]
        return "the " + self._any(*forms).format(f"{self._looks(dot)} dot")

    def _looks(self, dot: int) -> str:
        _, _, size, grey = self._view[dot]
        size_word, shade = SIZES[round(3 * size) + 3], SHADES[np.searchsorted(SHADE_LIMITS, grey)]
        return f"{size_word} {shade}".replace("sized medium", "sized")

    def _beside(self, anchor: int, dot: int) -> str:
        x, y = self._view[dot, :2] - self._view[anchor, :2]
        slope = np.searchsorted(BEARING_LIMITS, np.degrees(np.arctan2(abs(y), abs(x))))
        side, level = "right" if x > 0 else "left", "below" if y > 0 else "above"
        bearing = BEARINGS[slope].format(side=side, level=level)
        reach = REACHES[np.searchsorted(REACH_LIMITS, np.hypot(x, y))]
        return f"a {self._looks(dot)} dot {reach}{bearing}".replace("far directly", "far")

    def _any(self, *choices: str) -> str:
        return choices[self._rng.integers(len(choices))]
