"""The files that a map leaves."""

from pathlib import Path

import numpy as np

from lingodroids.mapping.ratslam import RatSlam

FORMAT_VERSION = 1


def save_map(slam: RatSlam, path: Path) -> None:
    chart = slam.map
    links = [(*link.step, link.driven, link.seconds, link.trips) for link in chart.links.values()]
    forwards = chart.forwards.items()
    np.savez_compressed(
        path,
        version=FORMAT_VERSION,
        poses=chart.poses,
        born=chart.born,
        link_ends=np.array(list(chart.links), int).reshape(-1, 2),
        links=np.array(links).reshape(-1, 6),
        forward_ends=np.array([(old, heir) for old, (heir, _) in forwards], int).reshape(-1, 2),
        forwards=np.array([step for _, (_, step) in forwards]).reshape(-1, 3),
        view_cells=np.array(list(slam.views.templates), int),
        templates=np.array(list(slam.views.templates.values())),
        nearness=np.array(list(slam.views.nearness.values())),
    )
