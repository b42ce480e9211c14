"""How alike two robots' lexicons are, by the paper's measures."""

import math
from collections import Counter

import msgspec
import numpy as np
from scipy.spatial import KDTree

from lingodroids.games.lexicon import Lexicon
from lingodroids.geometry import Floats, Pose, rigid_fit
from lingodroids.messages import Snapshot, WordKind

GRID_M = 0.25
GRID_ANGLE = math.radians(2.5)
ALIGNMENT_ROUNDS = 30
OVERLAP_M = 0.6  # an experience farther than this from the other map is not on shared ground


class Coherence(msgspec.Struct, frozen=True):
    words: int
    production: float | None  # from 0 to 1
    comprehension: float | None  # in metres, or degrees for directions
    bits: float | None


def align_maps(moving: Snapshot, fixed: Snapshot) -> Pose:
    """The turn and shift that best lay one map on the other, without ground truth.

    A room looks much the same turned round, so the search starts from where the robots met.
    """
    if not (moving.experiences and fixed.experiences):
        return Pose()
    source, target = np.array(moving.experiences), np.array(fixed.experiences)
    games = [game for game in moving.meetings if game in fixed.meetings]
    met_source = np.array([moving.meetings[game] for game in games]).reshape(-1, 2)
    met_target = np.array([fixed.meetings[game] for game in games]).reshape(-1, 2)
    pose = rigid_fit(met_source, met_target) if games else Pose()
    source_tree, target_tree = KDTree(source), KDTree(target)
    for _ in range(ALIGNMENT_ROUNDS):
        out, onto = target_tree.query(pose.carry(source))
        back, origin = source_tree.query(pose.inverse().carry(target))
        out, back = out < OVERLAP_M, back < OVERLAP_M
        if not out.any():
            break
        pose = rigid_fit(
            np.vstack([met_source, source[out], source[origin[back]]]),
            np.vstack([met_target, target[onto[out]], target[back]]),
        )
    return pose


def grid(*lexicons: Lexicon) -> Floats:
    """The paper's test elements, as far out as any of the lexicons has a word."""
    if lexicons[0].kind is WordKind.DIRECTION:
        return np.arange(-math.pi, math.pi - 1e-9, GRID_ANGLE)[:, None]
    elements, margin = np.vstack([each.elements for each in lexicons]), lexicons[0].neighbourhood
    low, high = elements.min(axis=0) - margin, elements.max(axis=0) + margin
    if lexicons[0].kind is WordKind.DISTANCE:
        low = np.maximum(low, 0)
    axes = [
        GRID_M * np.arange(a // GRID_M, b // GRID_M + 1) for a, b in zip(low, high, strict=True)
    ]
    corners = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, len(axes))
    # Imagined places can lie far apart, with a great many nameless corners between them.
    named: Floats = corners[KDTree(elements).query(corners)[0] < margin]
    return named


def coherence(a: Lexicon, b: Lexicon) -> Coherence:
    """Toponyms must be in one frame. An element that only one robot names is a disagreement."""
    shared = [word for word in a.words if word in b.words]
    if not shared:
        return Coherence(0, None, None, None)
    elements = grid(a, b)
    both = zip(a.produce(elements), b.produce(elements), strict=True)
    pairs = [(first, second) for (first, _), (second, _) in both if first or second]
    gap = float(np.mean([a.gaps(a.prototype(w)[None], b.prototype(w)[None]) for w in shared]))
    return Coherence(
        words=len(shared),
        production=sum(first == second for first, second in pairs) / max(len(pairs), 1),
        comprehension=math.degrees(gap) if a.kind is WordKind.DIRECTION else gap,
        bits=_mutual_information([pair for pair in pairs if all(pair)]),
    )


def _mutual_information(pairs: list[tuple[str, str]]) -> float:
    firsts, seconds = Counter(first for first, _ in pairs), Counter(second for _, second in pairs)
    return math.fsum(
        count / len(pairs) * math.log2(count * len(pairs) / (firsts[first] * seconds[second]))
        for (first, second), count in Counter(pairs).items()
    )
