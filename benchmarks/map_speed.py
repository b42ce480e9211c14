"""The time of one mapping step. Run it with one thread.

python benchmarks/map_speed.py [plain] [checked]
"""

import itertools
import math
import sys
from time import thread_time

import numpy as np
from recorded_maps import DATA

from lingodroids.geometry import Pose, rigid_fit
from lingodroids.mapping.ratslam import MappingSettings, RatSlam
from lingodroids.onboard.scanner import Scan
from lingodroids.sim.range_finders import sweep
from lingodroids.tools.bench.warehouse import Warehouse

# OpenRatSLAM's New College settings
PLAIN = MappingSettings(
    field_of_view_deg=360,
    check_images=False,
    glance_size=(60, 10),
    glance_shifts=12,
    pose_cells=(30, 36),
)
PLAIN_STEPS, CHECKED_STEPS = 100, 3000
BLOCKS = 19


def timed(slam, *frame):
    start = thread_time()
    slam.update(*frame)
    return 1e3 * (thread_time() - start)


def plain():
    """Real pictures. Each step is a key frame that searches every template, and learns one."""
    line = np.load(DATA / "nordland_64x32/nordland.npz")
    seasons = np.concatenate([line["summer"], line["winter"]])
    slam = RatSlam(PLAIN)
    frames = ((k, Pose(k / 2), image) for k, image in enumerate([*seasons, *seasons[:, :, ::-1]]))
    for templates in (1_000, 10_000):
        while len(slam.map.live) < templates:
            slam.update(*next(frames))
        times = [timed(slam, *frame) for frame in itertools.islice(frames, PLAIN_STEPS)]
        yield f"{templates} templates: mean {np.mean(times):.3f} ms"


def checked():
    """Simulated, with the default settings. Only key frames are timed: the rest cost far less."""
    for laser in (False, True):
        place, slam, truth, times = Warehouse(BLOCKS), RatSlam(), [], []
        faces, strip = place.world.faces, place.world.strip
        for frame, (pose, wheels) in enumerate(place.drive()):
            truth.append(pose)
            image = place.camera.capture(frame, pose, faces, strip)
            scan = Scan(frame, sweep(faces, pose, 181, place.rng)).points(Pose()) if laser else None
            spent = timed(slam, frame, wheels, image, scan)
            times += [spent] * (len(slam.map.live) >= 10_000)
            if len(times) == CHECKED_STEPS:
                break
        slam.finish()
        track, truth = np.array([pose.point for _, pose in slam.trajectory()]), np.array(truth)
        errors = rigid_fit(track, truth[:, :2]).carry(track) - truth[:, :2]
        yield (
            f"laser {laser}, {len(slam.map.live)} experiences: mean {np.mean(times):.1f} ms, "
            f"99th percentile {np.percentile(times, 99):.1f} ms, most {max(times):.1f} ms; "
            f"{math.sqrt(2 * np.mean(errors**2)):.2f} m RMS"
        )


if __name__ == "__main__":
    for benchmark in (plain, checked):
        if benchmark.__name__ in sys.argv or len(sys.argv) == 1:
            for figure in benchmark():
                print(f"{benchmark.__name__}: {figure}", flush=True)
