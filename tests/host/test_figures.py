import itertools

import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Annotation

from lingodroids.geometry import Pose
from lingodroids.host import figures
from lingodroids.host.agenda import Stage
from lingodroids.host.journal import Surveyed
from lingodroids.host.scene import Backdrop, Scene
from lingodroids.messages import Snapshot, WordKind, WordUse

STAGE = Stage.GENERATIVE


def labels(axes):
    return {text.get_text(): text for text in axes.texts if isinstance(text, Annotation)}


def surveys(points, uses, stage=STAGE):
    snapshot = Snapshot(0, points, [0.0] * len(points), [], uses, {})
    return [Surveyed(stage, robot, snapshot) for robot in ("ann", "bob")]


def test_each_word_is_shown_at_its_place_and_in_its_own_colour(journal, fold):
    backdrop = Backdrop(np.empty((0, 4)), {"ann": Pose(1, 0), "bob": Pose(-19, 10, -np.pi / 2)})
    scene = Scene(fold(journal), backdrop)
    panels = [figures.toponym_figure(scene, robot, STAGE).axes[0] for robot in ("ann", "bob")]
    ann, bob = map(labels, panels)
    assert ann["reya"].xy == pytest.approx((5, 10))
    assert bob["reya"].xy == pytest.approx((5, 11.5))
    assert [word for word, label in bob.items() if label.get_style() == "italic"] == ["reya"]
    colours = [[each[w].get_bbox_patch().get_edgecolor() for w in ann] for each in (ann, bob)]
    assert colours[0] == colours[1]
    assert len(set(colours[0])) == 3
    assert [
        territory.get_paths()[0].contains_point((9, 1))
        for territory in panels[1].collections
        if hasattr(territory, "levels")
    ] == [False, True, False]


def test_without_a_floor_plan_the_maps_are_aligned_with_each_other(journal, fold):
    scene = Scene(fold(journal), None)
    ann, bob = (scene.chart(robot, STAGE).experiences for robot in ("ann", "bob"))
    assert bob == pytest.approx(ann, abs=1e-9)


def test_without_a_floor_plan_a_slanting_room_is_drawn_upright(fold):
    room = Pose(heading=-0.5).carry(np.array([[0, 0], [8, 0], [8, 3], [0, 3]]))
    scene = Scene(fold(surveys(room.tolist(), {}, Stage.EXPLORATION)), None)
    shown = scene.chart("ann", Stage.EXPLORATION).experiences
    assert np.ptp(shown, axis=0) == pytest.approx((8, 3), abs=0.1)


def test_crowded_labels_make_room_for_each_other(fold):
    uses = [WordUse(f"ku{index}o", (5 + 0.05 * index, 5.0)) for index in range(10)]
    scene = Scene(fold(surveys([(0.0, 0.0), (10.0, 10.0)], {WordKind.TOPONYM: uses})), None)
    figure = figures.toponym_figure(scene, "ann", STAGE)
    FigureCanvasAgg(figure).draw()
    boxes = [text.get_bbox_patch().get_window_extent() for text in labels(figure.axes[0]).values()]
    assert len(boxes) == 10
    assert not any(a.overlaps(b) for a, b in itertools.combinations(boxes, 2))


def test_distances_and_directions_are_labelled_at_their_peaks(journal, fold):
    scene = Scene(fold(journal), None)
    [distances] = figures.distance_figure(scene, "bob", STAGE).axes
    [directions] = figures.direction_figure(scene, "bob", STAGE).axes
    assert labels(distances)["duka"].xy == pytest.approx((8.5, 1), abs=0.02)
    assert labels(directions)["hiza"].xy == pytest.approx((np.radians(185), 1))


def test_robots_with_no_map_or_words_get_blank_panels(fold):
    scene = Scene(fold(surveys([], {})), None)
    for figure in (
        figures.floor_plan_figure(scene, "bob", STAGE),
        figures.toponym_figure(scene, "bob", STAGE),
        figures.distance_figure(scene, "bob", STAGE),
        figures.direction_figure(scene, "bob", STAGE),
    ):
        FigureCanvasAgg(figure).draw()
        assert not labels(figure.axes[0])
