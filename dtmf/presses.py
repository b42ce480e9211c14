"""From the keys sighted frame by frame to key presses: a held or echoing key is one press.

Presses come in runs of like loudness. A run counts once its clarities add up to `CONVINCING_DB`, so
a clear key stands alone, and a faint one only beside others.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lingodroids.dtmf.keys import Tuning, levels_of, sight_key, tones_of
from lingodroids.dtmf.spectrogram import Recent
from lingodroids.kernels import inlined

Records = NDArray[Any]

CONTEST = 3  # frames in which a clearer key may still displace a new one
BOUNCE = 7  # frames; the quickest repeat takes 40 ms on and 40 ms off
RELEASED = 0.17  # of a key's peak power
FADE = 0.9  # of a released key's peak, each frame, as an echo fades in 1.3 s
# Another key counts if it has these shares.
ECHO_SHARE = 0.19  # of the latest key's peak
TONE_SHARE, TONE_FADE = 0.22, 0.95  # of the last peak of each tone that it brings
RIVAL_SHARE = 0.2  # of the clarity of a key that still sounds
# The same key counts again if both tones come back to this share of their peaks, out of a gap.
REPEAT_SHARE = 0.7
REPEAT_RISE, MEAN_REPEAT_RISE = 3.0, 6.3  # each tone's, and their geometric mean
PATIENCE, MAX_PATIENCE = 0.6, 2.5  # the longer a key was held, the deeper that gap must be
RUN_GAP = 50  # frames
RUN_SPREAD = 10.0  # in power, from one press to the next
CONVINCING_DB = 5.5

PRESS = np.dtype([("key", "i8"), ("frame", "i8"), ("clarity", "f8"), ("power", "f8")])
STATE = np.dtype(
    [
        ("contender", PRESS),  # none while its clarity is 0
        ("latest", PRESS),  # whose frame is the last that it was sighted in
        ("pressed_at", "i8"),  # the frame in which the latest began
        ("released", "?"),
        ("row_peak", "f8"),
        ("column_peak", "f8"),
        ("row_trough", "f8"),
        ("column_trough", "f8"),
        ("tone_peaks", "f8", 8),  # when each tone last belonged to a key that was down
        ("tone_frames", "i8", 8),
        ("run_start", "i8"),  # the frame of its first press
        ("run_clarity", "f8"),
    ],
    align=True,
)


def at_rest() -> Records:
    states = np.zeros(1, STATE)
    states["released"], states["pressed_at"] = True, -BOUNCE
    return states


@inlined
def follow(state: Any, recent: Recent, n: int, tuning: Tuning) -> bool:
    """Take in the nth frame. True if that makes a new latest press."""
    contender, latest = state.contender, state.latest
    key, clarity = sight_key(recent, n, tuning)
    _watch_latest(state, n, *levels_of(latest.key, recent, n, tuning))
    if key == latest.key and n < state.pressed_at + BOUNCE:
        state.released = False
    if key == latest.key and not state.released:
        state.run_clarity += max(clarity - latest.clarity, 0)
        latest.clarity, latest.frame = max(clarity, latest.clarity), n
    elif clarity > contender.clarity:
        row, column = levels_of(key, recent, n, tuning)
        if key == latest.key:
            fresh = _is_a_repeat(state, row, column)
        else:
            fresh = _is_new(state, n, key, clarity, row, column)
        if fresh:
            if key != contender.key or not contender.clarity:
                contender.key, contender.frame = key, n
            contender.clarity, contender.power = clarity, row + column
    if not contender.clarity or n < contender.frame + CONTEST:
        return False
    _hold(state, n)
    for earlier in range(n - CONTEST, n + 1):
        _watch_latest(state, earlier, *levels_of(latest.key, recent, earlier, tuning))
    return True


@inlined
def _watch_latest(state: Any, n: int, row: float, column: float) -> None:
    """Follow the latest key's tones up to their peaks, and down into the gap after them."""
    if state.released:
        state.row_peak = max(state.row_peak * FADE, 1e-30)
        state.column_peak = max(state.column_peak * FADE, 1e-30)
        state.row_trough = min(state.row_trough, row)
        state.column_trough = min(state.column_trough, column)
    else:
        state.row_peak, state.row_trough = max(state.row_peak, row), row
        state.column_peak, state.column_trough = max(state.column_peak, column), column
        state.released = row / state.row_peak + column / state.column_peak < 2 * RELEASED
        low, high = tones_of(state.latest.key)
        state.tone_peaks[low], state.tone_peaks[high] = state.row_peak, state.column_peak
        state.tone_frames[low] = state.tone_frames[high] = n


@inlined
def _is_a_repeat(state: Any, row: float, column: float) -> bool:
    """Whether the latest key has been pressed again, and does not just waver or echo."""
    if row <= REPEAT_SHARE * state.row_peak or column <= REPEAT_SHARE * state.column_peak:
        return False
    held = state.tone_frames[state.latest.key // 4] - state.pressed_at
    patience = min(max(held / BOUNCE, 1) ** PATIENCE, MAX_PATIENCE)
    low, high = row / state.row_trough / patience, column / state.column_trough / patience
    return bool(min(low, high) > REPEAT_RISE and low * high > MEAN_REPEAT_RISE**2)


@inlined
def _is_new(state: Any, n: int, key: int, clarity: float, row: float, column: float) -> bool:
    """Whether another key is more than echoes of earlier ones, or talk over the latest."""
    if not state.released and clarity <= RIVAL_SHARE * state.latest.clarity:
        return False
    low, high = tones_of(key)
    for tone, level in ((low, row), (high, column)):
        echo = state.tone_peaks[tone] * TONE_FADE ** (n - state.tone_frames[tone])
        if tone not in tones_of(state.latest.key) and level < TONE_SHARE * echo:
            return False
    return bool(row + column > ECHO_SHARE * (state.row_peak + state.column_peak))


@inlined
def _hold(state: Any, frame: int) -> None:
    """Make the contender the latest press."""
    contender, latest = state.contender, state.latest
    alike = 1 / RUN_SPREAD < contender.power / latest.power < RUN_SPREAD
    if not alike or contender.frame > latest.frame + RUN_GAP:
        state.run_start, state.run_clarity = contender.frame, 0.0
    latest.key, latest.frame, state.pressed_at = contender.key, frame, contender.frame
    latest.clarity, latest.power = contender.clarity, contender.power
    state.run_clarity += contender.clarity
    state.released, state.row_peak, state.column_peak = False, 0.0, 0.0
    contender.clarity = 0.0
