"""Laying several robots' maps on one another, without ground truth."""

import math
from collections.abc import Iterable, Mapping

import numpy as np
from msgspec.structs import replace
from scipy.spatial import KDTree

from lingodroids.games.coherence import OVERLAP_M, align_maps
from lingodroids.geometry import Point, Pose
from lingodroids.messages import Snapshot

BUNCHED_M = 2.0  # meetings this near to their centre fix a map's place, but hardly its turn
TURN_STEP_DEG = 2


def align_all(snapshots: Mapping[str, Snapshot]) -> dict[str, Pose]:
    """Into the first one's frame. Each goes onto all before it, as some never met the first."""
    [(first, whole), *others] = snapshots.items()
    frames, left = {first: Pose()}, dict(others)
    while left:
        robot = max(left, key=lambda each: len(left[each].meetings.keys() & whole.meetings))
        part = left.pop(robot)
        frame = frames[robot] = _align(part, whole)
        meetings = zip(part.meetings, _carried(frame, part.meetings.values()), strict=True)
        whole = replace(
            whole,
            experiences=whole.experiences + _carried(frame, part.experiences),
            meetings=dict(meetings) | whole.meetings,
        )
    return frames


def _align(part: Snapshot, whole: Snapshot) -> Pose:
    frame = align_maps(part, whole)
    games = [game for game in part.meetings if game in whole.meetings]
    if not (games and part.experiences and whole.experiences):
        return frame
    ours, theirs = (np.array([each.meetings[game] for game in games]) for each in (part, whole))
    if math.sqrt(ours.var(axis=0).sum()) > BUNCHED_M:
        return frame
    experiences, ground = np.array(part.experiences), KDTree(whole.experiences)

    def misfit(pose: Pose) -> float:
        gaps = np.minimum(ground.query(pose.carry(experiences))[0], OVERLAP_M)
        return float(gaps.mean() + np.linalg.norm(pose.carry(ours) - theirs, axis=1).mean())

    centring, (x, y) = Pose(*ours.mean(axis=0)).inverse(), theirs.mean(axis=0)
    turns = np.radians(np.arange(0, 360, TURN_STEP_DEG))
    start = min((Pose(x, y, turn).then(centring) for turn in turns), key=misfit)
    turned = replace(part, experiences=_carried(start, part.experiences), meetings={})
    return min(frame, align_maps(turned, whole).then(start), key=misfit)


def _carried(frame: Pose, points: Iterable[Point]) -> list[Point]:
    return [frame.then(Pose(*point)).point for point in points]
