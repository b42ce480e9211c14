"""Maps a recording frame by frame, and writes the results."""

from pathlib import Path

from lingodroids.mapping.occupancy import Scans, write_map_server
from lingodroids.mapping.picture import draw_map
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.recordings import Observation
from lingodroids.mapping.storage import save_map
from lingodroids.tum import write_tum


class Survey:
    def __init__(self, slam: RatSlam, first: Observation) -> None:
        self.slam = slam
        self.frames = 0
        self.has_scale = first.odometry is not None or first.scan is not None
        self.odometry_is_stuck = first.odometry is not None
        self._first_odometry = first.odometry
        self._scans = Scans()
        self.add(first)

    def add(self, frame: Observation) -> None:
        pose = self.slam.update(*frame)
        if frame.scan is not None:
            self._scans.add(self.frames, pose, frame.scan)
        self.odometry_is_stuck &= frame.odometry == self._first_odometry
        self.frames += 1

    def write(self, folder: Path, name: str) -> None:
        slam = self.slam
        slam.finish()
        trajectory = slam.trajectory()
        write_tum(folder / "trajectory.tum", trajectory)
        rows = [("frame", "earlier_frame"), *sorted(slam.revisits.items())]
        (folder / "revisits.csv").write_text("".join(f"{now},{then}\n" for now, then in rows))
        save_map(slam, folder / "map.npz")
        if grid := self._scans.grid([pose for _, pose in trajectory]):
            write_map_server(grid, folder / "map.yaml")
        unit = "m" if self.has_scale else "no true scale"
        draw_map(folder / "map.png", slam, grid, f"{name}, mapped with {slam.senses}", unit)
