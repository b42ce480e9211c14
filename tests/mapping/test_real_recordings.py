"""The default settings, on real logs and pictures."""

import numpy as np
import pytest

from lingodroids.geometry import rigid_fit
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.recordings import read_recording

ORDER = np.arange(84)


def revisits_in(images):
    slam = RatSlam()
    for time, image in enumerate(images):
        slam.update(time, image=image)
    return np.array(list(slam.revisits.items())).T


def test_the_intel_lab_is_mapped_within_12_cm_and_with_no_false_closure(shared):
    slam = RatSlam()
    for frame in read_recording(shared / "mapping/intel_lab/intel.clf"):
        slam.update(*frame)
    slam.finish()
    truth = np.loadtxt(shared / "mapping/intel_lab/reference.tum")[:, 1:3]
    track = np.array([pose.point for _, pose in slam.trajectory()])
    assert np.sqrt(2 * np.mean((rigid_fit(track, truth).carry(track) - truth) ** 2)) <= 0.12
    now, then = np.array(list(slam.revisits.items())).T
    assert len(now) > 300
    assert np.hypot(*(truth[now] - truth[then]).T).max() < 2


@pytest.mark.parametrize(
    ("kept", "fewest"),
    [(ORDER, 38), (ORDER[::-1], 38), *[(ORDER[k != ORDER % 5], 25) for k in range(5)]],
)
def test_the_corridor_loop_closes_from_pictures_alone_and_never_falsely(shared, kept, fewest):
    loop = np.load(shared / "mapping/corridor_loop/corridor.npz")
    now, then = kept[revisits_in(loop["images"][kept])]
    assert len(now) >= fewest
    assert (loop["same_place"] | loop["same_place"].T)[now, then].all()


def test_small_pictures_are_recognised_after_a_cut_to_a_darker_noisy_copy(shared):
    line = np.load(shared / "mapping/nordland_64x32/nordland.npz")["summer"][1050:1300]
    copy = np.random.default_rng(0).normal(0.7 * line, 4).clip(0, 255).astype(np.uint8)
    now, then = revisits_in([*line, *copy])
    assert np.sum(abs(now - len(line) - then) <= 3) > 200
