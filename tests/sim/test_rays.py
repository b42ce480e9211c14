import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.sim.rays import cast, clearance, crossings

seeds = st.integers(0, 2**32)


def clutter(seed):
    """Faces and two points in general position, so that no answer hangs on rounding."""
    rng = np.random.default_rng(seed)
    faces = np.column_stack([rng.uniform(-5, 5, (12, 4)), rng.uniform(0.5, 2.5, 12)])
    return faces, *rng.uniform(-5, 5, (2, 2))


def reach(face, origin, direction):
    """How many lengths of `direction` lead to a face, by solving for the intersection."""
    start, end = face[:2], face[2:4]
    out, along = np.linalg.solve(np.column_stack([direction, start - end]), start - origin)
    return out if out >= 0 and 0 <= along <= 1 else math.inf


@given(seeds, st.floats(-7, 7), st.floats(0.01, math.tau), st.integers(1, 40))
def test_a_fan_meets_what_brute_force_meets(seed, first, spread, count):
    faces, origin, _ = clutter(seed)
    over = np.linspace(0, 2, count)
    ranges, hits = cast(faces, *origin, first, spread / count, over)
    for ray, angle in enumerate(first + np.arange(count) * spread / count):
        direction = math.cos(angle), math.sin(angle)
        gaps = [reach(f, origin, direction) if f[4] > over[ray] else math.inf for f in faces]
        assert ranges[ray] == pytest.approx(min(gaps))
        assert hits[ray] == (np.argmin(gaps) if min(gaps) < math.inf else -1)


def test_no_ray_slips_through_a_corner():
    box = np.array([[1, 1, -1, 1, 2], [-1, 1, -1, -1, 2], [-1, -1, 1, -1, 2], [1, -1, 1, 1, 2.0]])
    ranges, _ = cast(box, 0.0, 0.0, 0.0, math.tau / 8, np.zeros(8))
    assert ranges == pytest.approx([1, math.sqrt(2)] * 4)


def test_a_face_seen_edge_on_is_never_met_short_of_its_near_end():
    for x, y in [(1, 0), (1, 1), (3, 4), (1, 3), (5, 2), (-2, 7), (7, -3)]:
        for near, far in [(1, 2), (1, 3), (3, 5), (5, 7)]:
            face = np.array([[near * x, near * y, far * x, far * y, 2.0]])
            [found], _ = cast(face, 0.0, 0.0, math.atan2(y, x), 0.1, np.zeros(1))
            assert found >= near * math.hypot(x, y) - 1e-9


@given(seeds)
def test_clearance_is_the_distance_to_the_nearest_point_of_any_face(seed):
    faces, point, _ = clutter(seed)
    dots = np.linspace(faces[:, :2], faces[:, 2:4], 2000)
    nearest = np.linalg.norm(dots - point, axis=2).min()
    assert clearance(faces, *point) == pytest.approx(nearest, abs=0.004)


@given(seeds)
def test_crossings_count_the_faces_between_two_points(seed):
    faces, start, end = clutter(seed)
    assert crossings(faces, *start, *end) == sum(reach(f, start, end - start) < 1 for f in faces)
