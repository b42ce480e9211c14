"""Maps a recording frame by frame, and writes the results."""

from pathlib import Path

from lingodroids.errors import UserError
from lingodroids.mapping.occupancy import Scans, write_map_server
from lingodroids.mapping.picture import draw_map
from lingodroids.mapping.ratslam import RatSlam
from lingodroids.mapping.recordings import Observation
from lingodroids.mapping.storage import save_map
from lingodroids.tum import write_tum


class MapMaker:
    def __init__(self, slam: RatSlam, first: Observation) -> None:
        self.slam = slam
        self.has_scale = first.odometry is not None or first.scan is not None
        self.odometry_is_stuck = first.odometry is not None
        self._first_odometry = first.odometry
        self._scans = Scans()
        self.senses = ""  # all that were used: a laser can warm up late, or miss a frame
        self.add(first)
        if slam.perception is None:
            raise UserError(
                "With no camera, `scan_matching = false` leaves nothing to map. Remove it."
            )

    def add(self, frame: Observation) -> None:
        pose = self.slam.update(*frame)
        self.senses = max(self.senses, self.slam.senses, key=len)
        if frame.scan is not None:
            self._scans.add(self.slam.frames - 1, pose, frame.scan)
        self.odometry_is_stuck &= frame.odometry == self._first_odometry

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
        draw_map(folder / "map.png", slam, grid, f"{name}, mapped with {self.senses}", unit)
