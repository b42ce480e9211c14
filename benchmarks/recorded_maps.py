"""Map accuracy on real recordings, with the default settings.

python benchmarks/recorded_maps.py [intel corridor sussex nordland]
"""

import sys
from pathlib import Path

import cv2
import numpy as np

from lingodroids.geometry import rigid_fit
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.recordings import Observation, read_recording

DATA = Path(__file__).resolve().parents[2] / "shared" / "mapping"


def map_of(frames):
    slam = RatSlam()
    for frame in frames:
        slam.update(*frame)
    slam.finish()
    return slam


def revisits_in(images):
    """Rows of a frame and the earlier one."""
    slam = map_of(Observation(time, image=image) for time, image in enumerate(images))
    return np.array(list(slam.revisits.items()), int).reshape(-1, 2)


def tally(right):
    return f"{right.sum()} right, {(~right).sum()} false"


def intel():
    slam = map_of(read_recording(DATA / "intel_lab/intel.clf"))
    truth = np.loadtxt(DATA / "intel_lab/reference.tum")[:, 1:3]
    track = np.array([pose.point for _, pose in slam.trajectory()])
    errors = np.hypot(*(rigid_fit(track, truth).carry(track) - truth).T)
    gaps = [np.hypot(*truth[now] - truth[then]) for now, then in slam.revisits.items()]
    yield f"{np.sqrt(np.mean(errors**2)):.3f} m RMS"
    yield f"{len(gaps)} revisits, at most {max(gaps):.2f} m apart"


def corridor():
    loop = np.load(DATA / "corridor_loop/corridor.npz")
    images, same = loop["images"], loop["same_place"] | loop["same_place"].T
    order = np.arange(len(images))
    cuts = {"forwards": order, "backwards": order[::-1]}
    cuts |= {f"without frames {k}, {k + 5}, ...": order[order % 5 != k] for k in range(5)}
    for name, kept in cuts.items():
        yield f"{name}: {tally(same[*kept[revisits_in(images[kept])].T])}"


def sussex():
    """A match to an earlier run is right within 1 m. Frames beyond the tracks are left out."""
    route = np.load(DATA / "sussex_panoramas/route.npz")
    images, truth, runs = [], [], []
    for run, name in enumerate(["teach", "repeat1", "repeat2"]):
        (when, *track), times = route[f"{name}_track"].T, route[f"{name}_t"]
        tracked = (times >= when[0]) & (times <= when[-1])
        images += [
            cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in route[f"{name}_images"][tracked]
        ]
        truth += zip(*(np.interp(times[tracked], when, axis) for axis in track), strict=True)
        runs += [run] * tracked.sum()
    truth, runs, (now, then) = np.array(truth), np.array(runs), revisits_in(images).T
    right = (np.hypot(*(truth[now] - truth[then]).T) <= 1)[runs[now] > runs[then]]
    yield f"{tally(right)}, of {(runs > 0).sum()} repeated frames"


def nordland():
    """Summer, then winter. Right is within 3 frames, and the last 20 frames are no revisit."""
    line = np.load(DATA / "nordland_64x32/nordland.npz")
    length = len(line["summer"])
    now, then = revisits_in([*line["summer"], *line["winter"]]).T
    yield f"{tally((abs(now - length - then) <= 3)[now - then > 20])}, of {length} winter frames"


if __name__ == "__main__":
    for recording in (intel, corridor, sussex, nordland):
        if recording.__name__ in sys.argv or len(sys.argv) == 1:
            for figure in recording():
                print(f"{recording.__name__}: {figure}", flush=True)
