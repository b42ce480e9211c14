"""The paper's pictures of maps and lexicons, each drawn for one robot of a run."""

import math
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from PIL import Image

from lingodroids.games.lexicon import Lexicon
from lingodroids.geometry import Floats
from lingodroids.host.agenda import Stage
from lingodroids.host.scene import Chart, Picture, Scene
from lingodroids.messages import WordKind

PANEL_INCHES = 4.6  # at this width the labels can still be read on a phone
TITLE_INCHES = 0.3
LABEL_POINTS = 9.5
INK, FAINT, TRACK = "#1d2733", "#8a94a0", "#2b6cb0"
PICTURE_PIXELS = 1600  # along the longer side
MARGIN_M = 1.3
TERRITORY_CELLS = 130  # along each side of a panel
FAINTEST_CONFIDENCE = 0.01  # a border drawn at exactly 0 would follow the cells


def floor_plan_figure(scene: Scene, robot: str, stage: Stage) -> Figure:
    """Figure 2: the whole floor plan, under one robot's experience map."""
    chart = scene.chart(robot, stage)
    corners = [(0, 0), scene.picture[1:]] if scene.picture else []
    view = _view([chart.experiences, *scene.faces, np.reshape(corners, (-1, 2))])
    figure, axes = _map_panel(scene, robot, view)
    _draw_map(axes, chart, TRACK, alpha=0.8)
    return figure


def toponym_figure(scene: Scene, robot: str, stage: Stage) -> Figure:
    """Figures 3 and 6: the map, coloured by the word that its robot would use at each point."""
    charts = {name: scene.chart(name, stage) for name in scene.results.robots}
    # Every robot's panel shows the same ground.
    shown = [(chart.experiences, _prototypes(chart.toponyms)) for chart in charts.values()]
    view = _view([points for pair in shown for points in pair])
    figure, axes = _map_panel(scene, robot, view)
    chart = charts[robot]
    _draw_territories(axes, scene, chart.toponyms, view)
    _draw_map(axes, chart, INK, alpha=0.35)
    colours = [scene.colours[word] for word in chart.toponyms.words]
    places = _prototypes(chart.toponyms)
    axes.scatter(places[:, 0], places[:, 1], s=22, c=colours, ec=INK, lw=0.7, zorder=4)
    _label(axes, scene, chart.toponyms, places)
    return figure


def distance_figure(scene: Scene, robot: str, stage: Stage) -> Figure:
    """Figure 5: the confidence in each distance word."""
    lexicons = {
        name: scene.results.lexicon(name, stage, WordKind.DISTANCE) for name in scene.results.robots
    }
    lexicon = lexicons[robot]
    longest = max(each.elements.max(initial=0) for each in lexicons.values())
    metres = np.linspace(0, longest + lexicon.neighbourhood, 400)
    figure = Figure((PANEL_INCHES, 2.3))
    axes = figure.add_axes((0.12, 0.2, 0.86, 0.67), xlim=(0, metres[-1]), ylim=(0, 1.2))
    axes.set(xlabel="distance (m)", ylabel="confidence", yticks=(0, 0.5, 1))
    axes.spines[["top", "right"]].set_visible(False)
    _title(figure, f"{robot}: distances")
    _draw_confidence(axes, scene, lexicon, metres)
    return figure


def direction_figure(scene: Scene, robot: str, stage: Stage) -> Figure:
    """Figure 5: the confidence in each direction word, around a robot that faces up the page."""
    lexicon = scene.results.lexicon(robot, stage, WordKind.DIRECTION)
    figure = Figure((PANEL_INCHES, 3.6))
    axes = figure.add_axes(
        (0.1, 0.09, 0.8, 0.75), projection="polar", theta_offset=math.pi / 2, ylim=(0, 1.2)
    )
    axes.set_xticks(np.arange(4) * math.pi / 2, ["ahead", "left", "behind", "right"])
    axes.set_yticks((0.5, 1), ["", ""])
    axes.tick_params(pad=6, grid_alpha=0.5)
    axes.spines[:].set_visible(False)
    _title(figure, f"{robot}: directions")
    _draw_confidence(axes, scene, lexicon, np.linspace(0, math.tau, 361))
    return figure


def _view(shown: Sequence[Floats]) -> Bbox:
    """The ground around all the points, no more than twice as long as it is wide."""
    points = np.vstack(shown) if any(map(len, shown)) else np.zeros((1, 2))
    view = Bbox([points.min(axis=0), points.max(axis=0)]).padded(MARGIN_M)
    return view.expanded(max(1, view.height / view.width / 2), max(1, view.width / view.height / 2))


def _map_panel(scene: Scene, robot: str, view: Bbox) -> tuple[Figure, Axes]:
    height = PANEL_INCHES * view.height / view.width
    figure = Figure((PANEL_INCHES, height + TITLE_INCHES))
    box = (0.01, 0, 0.98, height / (height + TITLE_INCHES))
    axes = figure.add_axes(box, xlim=view.intervalx, ylim=view.intervaly, aspect="equal")
    axes.apply_aspect()
    axes.set_axis_off()
    axes.add_collection(LineCollection(list(scene.faces), color=INK, lw=0.9, zorder=3))
    if scene.picture:
        _draw_picture(axes, scene.picture)
    _title(figure, robot)
    _draw_scale(axes, view)
    return figure, axes


def _title(figure: Figure, text: str) -> None:
    figure.text(0.01, 0.99, text, va="top", size=11, weight="bold", c=INK, parse_math=False)


def _draw_scale(axes: Axes, view: Bbox) -> None:
    """A bar above the panel's right corner."""
    metres = min((1, 2, 5, 10, 20, 50), key=lambda length: abs(length - view.width / 6))
    start, y = view.x1 - metres, view.y1 + 0.035 * view.width
    axes.plot((start, view.x1), (y, y), c=FAINT, lw=2, clip_on=False, solid_capstyle="butt")
    axes.text(start, y, f"{metres} m  ", ha="right", va="center", size=LABEL_POINTS, c=INK)


def _draw_picture(axes: Axes, picture: Picture) -> None:
    """As ink on glass, so that the territories show through."""
    ink = Image.new("RGBA", picture.pixels.shape[::-1], INK)
    ink.putalpha(Image.fromarray(255 - picture.pixels))
    ink.thumbnail((PICTURE_PIXELS, PICTURE_PIXELS))
    axes.imshow(ink, extent=(0, picture.width_m, 0, picture.height_m), alpha=0.8, zorder=0.5)


def _draw_map(axes: Axes, chart: Chart, colour: str, alpha: float) -> None:
    axes.add_collection(LineCollection(list(chart.links), color=colour, lw=0.45, alpha=alpha))
    axes.plot(*chart.experiences.T, "o", ms=1.4, mew=0, c=colour, alpha=alpha)


def _draw_territories(axes: Axes, scene: Scene, toponyms: Lexicon, view: Bbox) -> None:
    xs, ys = np.linspace(view.min, view.max, TERRITORY_CELLS).T
    confidence = np.array([toponyms.confidence(np.c_[xs, np.full_like(xs, y)]) for y in ys])
    for index, word in enumerate(toponyms.words):
        rival = np.delete(confidence, index, axis=2).max(axis=2, initial=FAINTEST_CONFIDENCE)
        lead = confidence[..., index] - rival
        if lead.max() > 0:
            strength = 0.16 if scene.results.is_imagined(toponyms.kind, word) else 0.4
            tint = _tint(scene.colours[word], strength)
            territory = axes.contourf(xs, ys, lead, levels=(0, 1), colors=[tint], zorder=0)
            territory.set(edgecolor="white", linewidth=1, antialiased=True)


def _draw_confidence(axes: Axes, scene: Scene, lexicon: Lexicon, elements: Floats) -> None:
    curves = lexicon.confidence(elements[:, None]).T
    for word, curve in zip(lexicon.words, curves, strict=True):
        axes.fill_between(elements, curve, color=scene.colours[word], alpha=0.3, lw=0)
        axes.plot(elements, np.where(curve > 0, curve, np.nan), c=scene.colours[word], lw=1.4)
    axes.tick_params(labelsize=LABEL_POINTS, color=FAINT)
    axes.spines[:].set_color(FAINT)
    axes.apply_aspect()
    _label(axes, scene, lexicon, np.c_[elements[curves.argmax(axis=1)], curves.max(axis=1)])


def _label(axes: Axes, scene: Scene, lexicon: Lexicon, anchors: Floats) -> None:
    """Write each word as near to its anchor as the other labels and anchors leave room for."""
    to_points = 72 / axes.figure.dpi
    spots = axes.transData.transform(anchors) * to_points
    low, high = axes.bbox.get_points() * to_points
    around = np.exp(1j * (math.pi / 2 + np.arange(12) * math.tau / 12))
    offsets = np.outer(np.arange(13, 80, 6), around).reshape(-1, 1).view(float)
    centres, halves = spots, np.full_like(spots, 3)  # of the boxes that are taken
    for word, anchor, spot in zip(lexicon.words, anchors, spots, strict=True):
        half = LABEL_POINTS * np.array([0.3 * len(word) + 0.4, 0.8])
        tries = spot + offsets
        overlap = np.maximum(half + halves - np.abs(tries[:, None] - centres), 0).prod(axis=2)
        outside = ((tries - half < low) | (tries + half > high)).any(axis=1)
        best = np.lexsort((overlap.sum(axis=1), outside))[0]
        centres, halves = np.vstack([centres, tries[best]]), np.vstack([halves, half])
        imagined, colour = scene.results.is_imagined(lexicon.kind, word), scene.colours[word]
        axes.annotate(
            word,
            tuple(anchor),
            tuple(offsets[best]),
            textcoords="offset points",
            ha="center",
            va="center",
            size=LABEL_POINTS,
            color=INK,
            style="italic" if imagined else "normal",
            parse_math=False,
            zorder=5,
            arrowprops={"arrowstyle": "-", "color": INK, "lw": 0.5, "shrinkA": 0},
            bbox={
                "boxstyle": "round,pad=0.2",
                "facecolor": _tint(colour, 0 if imagined else 0.25),
                "edgecolor": colour,
                "linestyle": (0, (2.5, 1.5)) if imagined else "solid",
            },
        )


def _prototypes(toponyms: Lexicon) -> Floats:
    return np.array([toponyms.prototype(word) for word in toponyms.words]).reshape(-1, 2)


def _tint(colour: str, strength: float) -> tuple[float, float, float]:
    red, green, blue = (1 - strength * (1 - channel) for channel in to_rgb(colour))
    return red, green, blue
