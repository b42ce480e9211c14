"""`lingodroids map`."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from threading import Event
from typing import Annotated, Any

import cv2
from cyclopts import Parameter
from rich.progress import Progress

from lingodroids.errors import UserError
from lingodroids.host.run_folder import create_run_folder
from lingodroids.mapping.map_maker import MapMaker
from lingodroids.mapping.ratslam import MappingSettings, RatSlam
from lingodroids.mapping.recordings import Observation, Reporter, Topics, read_recording
from lingodroids.mapping.storage import load_map
from lingodroids.settings import convert, read_toml
from lingodroids.sim.settings import RunSettings
from lingodroids.tools.progress import progress_bar, stop_request
from lingodroids.tools.site import SiteSettings


def map_recording(
    input: Path,
    /,
    *,
    out: Path | None = None,
    field_of_view: float | None = None,
    mirrored: bool = False,
    settings: Path | None = None,
    saved: Annotated[Path | None, Parameter(name="--from")] = None,
    odometry: Path | None = None,
    no_odometry: bool = False,
    fps: float | None = None,
    image_topic: str | None = None,
    scan_topic: str | None = None,
    odometry_topic: str | None = None,
) -> None:
    """Map a recording with RatSLAM, and write its trajectory, revisits, picture and map.

    Parameters
    ----------
    input
        A CARMEN log, a video, a folder of images, a ROS bag, or a robot's folder in a run.
    out
        A new or empty folder. The default is a dated one under runs/.
    field_of_view
        Degrees across the image, 360 for a panorama. The default is a guess from its shape.
    mirrored
        The panorama shows left and right swapped.
    settings
        A TOML file of mapping settings, or a run's settings.toml. Other options override it.
    saved
        Carry on in this map.npz, with its settings.
    odometry
        A CSV file for a video or images. The default is the one among the images.
    no_odometry
        Ignore the recording's odometry, and take the motion from the laser or the images.
    fps
        Frames a second, in place of a video's own. The default for images is 10.
    image_topic
        A bag's Image or CompressedImage topic, or none.
    scan_topic
        A bag's LaserScan topic, or none.
    odometry_topic
        A bag's Odometry topic, or none.
    """
    given = {"field_of_view_deg": field_of_view, "mirrored": mirrored or None}
    slam = _mapper(saved, settings, {key: each for key, each in given.items() if each is not None})
    _silence_decoders()
    with progress_bar() as progress:
        display = _Display(progress)
        frames = read_recording(
            input,
            odometry=odometry,
            no_odometry=no_odometry,
            fps=fps,
            topics=Topics(image_topic, scan_topic, odometry_topic),
            reporter=display,
        )
        maker = MapMaker(slam, frame := next(frames))
        while frame.is_blank:  # before the folder is made, so that a useless input leaves none
            if (following := next(frames, None)) is None:
                raise UserError(
                    f"{input} has only blank images or scans with no returns, so there is "
                    "nothing to map. Check the sensor, and record it again."
                )
            maker.add(frame := following)
        with stop_request() as stop:
            folder = create_run_folder(out)
            display.note(f"Mapping with {maker.senses}. {_motion(frame)}\nWriting to {folder}")
            problem = _map_rest(maker, frames, stop, display)
            maker.write(folder, input.absolute().name)
        if maker.odometry_is_stuck and slam.frames > 1:
            display.note("The odometry never moves. If the robot did, add --no-odometry.")
    counts = f"Experiences: {len(slam.map.live)}. Revisits: {len(slam.revisits)}."
    print(f"Frames: {slam.frames}. {counts}\nMap: {folder / 'map.png'}")
    if problem:
        sys.exit(f"{problem} {folder} holds the map up to frame {slam.frames - 1}.")


def _mapper(saved: Path | None, file: Path | None, flags: dict[str, Any]) -> RatSlam:
    if saved:
        if file or flags:
            raise UserError(
                "A saved map keeps its own settings. With --from, leave out "
                "--settings, --field-of-view and --mirrored."
            )
        return load_map(saved / "map.npz" if saved.is_dir() else saved)
    table = read_toml(file) if file else {}
    if "robot" in table:
        convert(table, SiteSettings if "host" in table else RunSettings, file)
        table = table["robot"].get("mapping", {})
    convert(table, MappingSettings, file)
    return RatSlam(convert(table | flags, MappingSettings, "The options"))


def _silence_decoders() -> None:
    """The readers name each fault once, so OpenCV's and FFmpeg's own words are only noise."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def _motion(frame: Observation) -> str:
    if frame.odometry is not None:
        return "Motion comes from the recorded odometry."
    if frame.scan is not None:
        return "With no wheel odometry, it uses laser odometry."
    return "With no wheel odometry, it uses visual odometry, so distances have no true scale."


def _map_rest(
    maker: MapMaker, frames: Iterator[Observation], stop: Event, reporter: Reporter
) -> str | None:
    """What ended the mapping early, if anything did."""
    try:
        for frame in frames:
            if stop.is_set():
                return "Stopped early."
            senses = maker.senses
            maker.add(frame)
            if maker.senses != senses:
                reporter.note(f"Now mapping with {maker.senses}.")
    except UserError as error:
        return str(error)
    return None


class _Display(Reporter):
    """A bar on a terminal, and a line for each tenth in a file or a pipe."""

    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._bar = progress.add_task("", total=100)
        self._percent = 0

    def advance(self, fraction: float) -> None:
        percent = min(int(100 * fraction), 100)
        if percent > self._percent:
            self._progress.update(self._bar, completed=percent)
            if percent // 10 > self._percent // 10 and not self._progress.console.is_terminal:
                self.note(f"{percent}% read")
            self._percent = percent

    def note(self, text: str) -> None:
        self._progress.console.out(text, highlight=False)
