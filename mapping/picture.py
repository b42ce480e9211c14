"""A map drawn for people: the walls, the experiences and their links, and the way driven."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from lingodroids.mapping.occupancy import FREE, OCCUPIED, Grid
from lingodroids.mapping.ratslam import RatSlam

# Okabe and Ito's colours, which colour-blind readers can tell apart.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
WALL, UNSEEN = 0.1, 0.92  # greys
STRAYS = 0.002  # the share of wall cells that may lie outside the picture, on each side
WIDTH_INCHES, DOTS_PER_INCH = 9, 160


def draw_map(path: Path, slam: RatSlam, grid: Grid | None, title: str, unit: str) -> None:
    figure = Figure(layout="constrained")
    axes = figure.subplots()
    if grid:
        _draw_floor(axes, grid)
    places = slam.map.poses[:, :2]
    links = places[slam.map.links.ends]
    axes.add_collection(LineCollection(list(links), colors="0.6", linewidths=0.5, label="links"))
    experiences = places[slam.map.live]
    axes.plot(*experiences.T, ".", color="0.35", ms=3, label=f"experiences ({len(experiences):,})")
    way = np.array([pose.point for _, pose in slam.trajectory()])
    axes.plot(*way.T, color=BLUE, lw=0.9, label=f"frames ({len(way):,})")
    revisits = way[list(slam.revisits)]
    axes.plot(*revisits.T, ".", color=ORANGE, ms=4, label=f"revisits ({len(revisits):,})")
    axes.plot(*way[0], "o", color=GREEN, mec="white", ms=9, label="start")
    axes.plot(*way[-1], "s", color=RED, mec="white", ms=8, label="end")

    axes.set_title(title, loc="left", parse_math=False)
    axes.set(xlabel=f"x ({unit})", ylabel=f"y ({unit})")
    axes.set_aspect("equal", adjustable="datalim")
    figure.legend(loc="outside lower center", ncols=6, frameon=False, columnspacing=1.2)
    shape = axes.dataLim.height / (axes.dataLim.width or 1)
    figure.set_size_inches(WIDTH_INCHES, 1 + (WIDTH_INCHES - 0.6) * min(max(shape, 0.4), 1.2))
    figure.savefig(path, dpi=DOTS_PER_INCH)


def _draw_floor(axes: Axes, grid: Grid) -> None:
    greys = np.full(256, UNSEEN, np.float32)
    greys[[OCCUPIED, FREE]] = WALL, 1
    (left, bottom), (height, width) = grid.origin, np.multiply(grid.cells.shape, grid.resolution)
    extent = (left, left + width, bottom, bottom + height)
    axes.set_facecolor(str(UNSEEN))
    axes.imshow(
        greys[grid.cells],
        cmap="gray",
        vmin=0,
        vmax=1,
        origin="lower",
        extent=extent,
        interpolation_stage="data",  # resampling in colour takes gigabytes on a large grid
    )
    walls = np.argwhere(grid.cells == OCCUPIED)[:, ::-1] * grid.resolution + grid.origin
    if len(walls):  # frame the building, not the few beams that left by a window
        axes.ignore_existing_data_limits = True
        axes.update_datalim(np.quantile(walls, (STRAYS, 1 - STRAYS), axis=0))
