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
from lingodroids.sim.camera import Camera, CameraSettings, Light
from lingodroids.sim.floor_plan import FloorPlan, Furniture, Wall
from lingodroids.sim.range_finders import sweep
from lingodroids.sim.world import World

# OpenRatSLAM's New College settings
PLAIN = MappingSettings(
    field_of_view_deg=360,
    check_images=False,
    glance_size=(60, 10),
    glance_shifts=12,
    pose_cells=(30, 36),
)
PLAIN_STEPS, CHECKED_STEPS = 100, 3000
BLOCKS, PITCH = 19, 8.0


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


def warehouse(rng):
    """Square blocks of uneven size, between aisles that cross every PITCH metres."""
    blocks = []
    for corner in PITCH * np.array(list(np.ndindex(BLOCKS, BLOCKS))):
        low, high = corner + rng.uniform(0.8, 1.8, 2), corner + PITCH - rng.uniform(0.8, 1.8, 2)
        texture = str(rng.choice(["posters", "shelves"]))
        blocks.append(Furniture((tuple(low), tuple(high)), texture, height=2.6))
    low, high = -1.5, BLOCKS * PITCH + 1.5
    outline = [(low, low), (high, low), (high, high), (low, high), (low, low)]
    return World(FloorPlan(walls=(Wall(outline, "posters"),), furniture=tuple(blocks)))


def tour():
    """The true key frames of a drive once round each block, which closes a loop at every one."""
    pose = Pose()
    for row, block in np.ndindex(BLOCKS, BLOCKS):
        west = BLOCKS - 1 - block if row % 2 else block
        near, far = (west + 1, west) if row % 2 else (west, west + 1)
        lap = [(near, row), (far, row), (far, row + 1), (near, row + 1)]
        for corner in PITCH * np.array(lap + lap[:2]):
            while (way := pose.to(Pose(*corner.tolist()))).length > 0.01:
                turn = min(max(math.atan2(way.y, way.x), -0.45), 0.45)
                yield (pose := pose.then(Pose(0.25 if abs(turn) < 1e-6 else 0, 0, turn)))


def checked():
    """Simulated, with the default settings. Only key frames are timed: the rest cost far less."""
    for laser in (False, True):
        rng = np.random.default_rng(1)
        world, slam = warehouse(rng), RatSlam()
        camera = Camera(CameraSettings(), Light(CameraSettings().light_swing, rng), rng)
        wheels, truth, times = Pose(), [Pose()], []
        for frame, pose in enumerate(tour()):
            ahead, _, turn = truth[-1].to(pose)
            slip = rng.normal(0, (0.005, 0.005))
            wheels = wheels.then(Pose(1.02 * ahead + slip[0], 0, turn + 0.017 * ahead + slip[1]))
            truth.append(pose)
            image = camera.capture(frame, pose, world.faces, world.strip)
            scan = Scan(frame, sweep(world.faces, pose, 181, rng)).points(Pose()) if laser else None
            spent = timed(slam, frame, wheels, image, scan)
            times += [spent] * (len(slam.map.live) >= 10_000)
            if len(times) == CHECKED_STEPS:
                break
        slam.finish()
        track, truth = np.array([pose.point for _, pose in slam.trajectory()]), np.array(truth[1:])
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
