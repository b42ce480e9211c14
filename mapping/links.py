"""The experience map's links, as columns that a solver can take whole."""

import numpy as np
from scipy import sparse

from lingodroids.geometry import Floats, Ints, Pose
from lingodroids.mapping.estimate import Estimate

MAX_INDEPENDENT_TRIPS = 4  # repeats share the errors of the same two views

ROW = np.dtype(
    [
        ("ends", "<i8", 2),  # the lower id first
        ("step", "<f8", 3),
        ("covariance", "<f8", (3, 3)),
        ("seconds", "<f8"),
        ("trips", "<i8"),
        ("doubtful", "?"),  # the senses lost track here, so the robot may have been carried
    ],
    align=True,
)


class Links:
    def __init__(self, table: np.ndarray | None = None) -> None:
        self._table = np.zeros(0, ROW) if table is None else table
        self._rows = {(a, b): row for row, (a, b) in enumerate(self._table["ends"].tolist())}

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def table(self) -> np.ndarray:
        return self._table[: len(self)]

    @property
    def ends(self) -> Ints:
        return self.table["ends"]

    def row(self, a: int, b: int) -> int:
        return self._rows[min(a, b), max(a, b)]

    def step(self, start: int, end: int) -> Estimate:
        link = self._table[self.row(start, end)]
        step = Estimate(Pose(*link["step"].tolist()), link["covariance"].copy())
        return step if start < end else step.inverse()

    def add(
        self, start: int, end: int, step: Estimate, seconds: float, doubtful: bool = False
    ) -> None:
        """Trips between the same two experiences, either way, are averaged."""
        if start > end:
            start, end, step = end, start, step.inverse()
        trips = 1
        if (row := self._rows.get((start, end))) is not None:
            known, old = self.step(start, end), self._table[row]
            if doubtful:
                return
            if not old["doubtful"]:
                trips += int(old["trips"])
                fading = 1 + (trips > MAX_INDEPENDENT_TRIPS) / (MAX_INDEPENDENT_TRIPS - 1)
                step = Estimate(known.pose, fading * known.covariance).fuse(step)
                seconds = old["seconds"] + (seconds - old["seconds"]) / trips
        elif start == end:
            return
        else:
            row = self._rows[start, end] = len(self)
            if row == len(self._table):
                self._table = np.concatenate([self._table, np.zeros(row + 64, ROW)])
        self._table[row] = (start, end), step.pose, step.covariance, seconds, trips, doubtful

    def remove(self, a: int, b: int) -> None:
        row = self.row(a, b)
        self._table[row] = self.table[-1]
        self._rows[tuple(self._table[row]["ends"].tolist())] = row
        del self._rows[min(a, b), max(a, b)]

    def graph(self, lengths: Floats, experiences: int) -> sparse.csr_array:
        return sparse.csr_array((lengths, self.ends.T), shape=(experiences, experiences))
