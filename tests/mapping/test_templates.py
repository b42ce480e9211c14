import numpy as np
import pytest

from lingodroids.mapping.senses.contrast import contrast
from lingodroids.mapping.templates import Templates


def exhaustive(stored, view, shifts):
    scores = np.array([np.tensordot(stored, np.roll(view, shift, 1)) for shift in shifts])
    shift, cell = np.unravel_index(scores.argmax(), scores.shape)
    return cell, pytest.approx(scores.max(), abs=1e-3), shifts[shift]


def store(templates, shifts):
    stored = Templates(templates.shape[1:], shifts)
    for cell, template in enumerate(templates):
        stored.add(cell, template)
    return stored


def noise(*shape):
    templates = np.random.default_rng(0).normal(size=shape)
    return templates / np.linalg.norm(templates, axis=(1, 2), keepdims=True)


def test_real_pictures_find_the_same_best_match_as_an_exhaustive_search(shared):
    line, shifts = np.load(shared / "mapping/nordland_64x32/nordland.npz"), np.arange(-30, 30, 5)
    summer = np.array([contrast(image, (60, 10), True) for image in line["summer"]])
    stored = store(summer, shifts)
    for image in line["winter"][::18]:
        view = contrast(image, (60, 10), True)
        assert stored.search(view, 1) == [exhaustive(summer, view, shifts)]


@pytest.mark.parametrize("columns", [15, 16])
def test_every_turn_is_searched(columns):
    templates, shifts = noise(70, 4, columns), np.arange(columns)
    stored = store(templates, shifts)
    for turn in shifts:
        assert stored.search(np.roll(templates[66], -turn, 1), 1) == [
            (66, pytest.approx(1, abs=1e-3), turn)
        ]


def test_removing_templates_leaves_the_rest_under_their_own_names():
    templates = noise(70, 4, 16)
    stored = store(templates, np.arange(16))
    for cell in (3, 69, 68, 0):
        stored.remove(cell)
    found = [stored.search(template, 1)[0][0] for template in templates]
    assert [cell for cell in range(70) if found[cell] != cell] == [0, 3, 68, 69]
