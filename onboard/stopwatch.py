"""A clock for time limits, which must not count the time that a robot is kept waiting."""

STALL_S = 1.0  # between two steps: a program that was frozen for longer has been kept waiting


class Stopwatch:
    def __init__(self) -> None:
        self._read_at: float | None = None
        self._stopped_s = 0.0

    def read(self, now: float, is_running: bool) -> float:
        """The time, less all that it was stopped for. Read it at every step."""
        elapsed, self._read_at = now - (self._read_at or now), now
        if not is_running or elapsed > STALL_S:
            self._stopped_s += elapsed
        return now - self._stopped_s
