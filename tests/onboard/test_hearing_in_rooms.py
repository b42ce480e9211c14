import hearing_rooms as rooms
import numpy as np
import pytest


@pytest.mark.parametrize("distance", [1.25, 1.75])
def test_verdicts_are_right_and_prompt_in_pyroomacoustics_rooms(distance):
    rng = np.random.default_rng(7)
    trials = [
        t for _ in range(8) for t in rooms.trials(rng, rooms.shoebox(rng, distance), distance, 13)
    ]
    heard, errors, seconds = np.array(trials).T
    assert np.mean(heard == (distance < 1.5)) >= 0.99
    assert np.percentile(errors, 95, method="higher") <= 0.15
    assert seconds.max() <= 2


def test_every_measured_response_gives_its_stated_distance(shared):
    rng, measured = np.random.default_rng(7), list(rooms.measured())
    assert len(measured) == 9
    for label, responses in measured:
        for trial in rooms.trials(rng, responses, float(label["distance_m"]), 10):
            assert trial.error_m <= 0.2, label["file"]


def test_a_near_partner_behind_a_muffling_wall_is_not_heard():
    rng = np.random.default_rng(7)
    for _ in range(3):
        paths = rooms.shoebox(rng, 1.0)
        muffled = {
            (s, m): path * (1 if s == m else 10 ** (-15 / 20)) for (s, m), path in paths.items()
        }
        assert not any(trial.heard for trial in rooms.trials(rng, muffled, 1.0, 10, snr_db=50))
