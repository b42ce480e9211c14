import numpy as np

from lingodroids.seeds import stream


def test_a_stream_repeats_whatever_other_streams_have_drawn():
    first = stream(7, "ann", "wheels").random(5)
    stream(7, "ann", "camera").random(1000)
    assert stream(7, "ann", "wheels").random(5).tolist() == first.tolist()


def test_streams_that_differ_in_seed_or_name_are_unrelated():
    keys = [(1,), (1, "a"), (2, "a"), (1, "b"), (1, "ab"), (1, "a", "b"), (1, "b", "a"), (1, "é")]
    draws = [stream(*key).random(4000) for key in keys]
    assert np.abs(np.corrcoef(draws) - np.eye(len(keys))).max() < 0.07
