import math

import numpy as np
import pytest

from lingodroids.sim.echoes import Echoes

NO_WALLS = np.zeros((0, 2))


def response(listener, obstruction=lambda a, b: (0, 0), images=NO_WALLS, rt60_s=0.5):
    echoes = Echoes(rt60_s, 20.0, obstruction)
    return echoes.response((0.0, 0.0), images, listener, 0.0, np.random.default_rng(0))


def db(samples):
    return 10 * math.log10(np.sum(samples**2))


def test_sound_takes_its_time_and_falls_with_distance():
    near, far = (response((math.sqrt(r**2 - 0.1**2), 0.0)) for r in (0.343, 0.686))
    assert far.argmax() - near.argmax() == 8
    assert near.max() / far.max() == pytest.approx(2, rel=0.05)


def test_the_tail_falls_sixty_decibels_in_the_reverberation_time():
    tail = response((1.0, 0.0))
    assert db(tail[400:1200]) - db(tail[2400:3200]) == pytest.approx(30, abs=1.5)


@pytest.mark.parametrize("faces, loss_db", [((1, 0), 20), ((2, 0), 20), ((0, 2), 8)])
def test_walls_muffle_and_furniture_shadows(faces, loss_db):
    clear, blocked = response((0.6, 0.0)), response((0.6, 0.0), lambda a, b: faces)
    assert db(clear[:28]) - db(blocked[:28]) == pytest.approx(loss_db, abs=0.5)


@pytest.mark.parametrize("wall_ends_at, gain", [(2.0, 0.97 / math.sqrt(5)), (0.2, 0.0)])
def test_a_wall_echoes_only_where_it_stands(wall_ends_at, gain):
    def wall(a, b):  # along y = 1
        return int((a[1] < 1) != (b[1] < 1) and b[0] < wall_ends_at), 0

    echo = response((1.0, 0.0), wall, np.array([[0.0, 2.0]])) - response((1.0, 0.0), wall)
    assert np.linalg.norm(echo) == pytest.approx(gain, abs=0.03)


def test_no_echo_slips_through_a_wall_by_way_of_a_mirror_that_is_not_there():
    def wall(a, b):  # along x = 0.3
        return int((a[0] < 0.3) != (b[0] < 0.3)), 0

    with_image = response((1.0, 0.0), wall, np.array([[0.0, 1.0]]))
    assert np.array_equal(with_image, response((1.0, 0.0), wall))
