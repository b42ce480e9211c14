import pytest

from lingodroids.errors import UserError
from lingodroids.sim.recipes import compose, quick


@pytest.fixture
def file(tmp_path):
    def file(text):
        (tmp_path / "mine.toml").write_text(text)
        return tmp_path / "mine.toml"

    return file


def test_flags_beat_the_file_which_beats_the_recipe(file):
    mine = file("seed = 4\nlanguage.prototype = 'centroid'\nrobot.safety.max_speed = 0.2")
    settings = compose(mine, {"recipe": "paper", "seed": 5, "robot": {"laser": False}})
    assert (settings.seed, settings.language.prototype) == (5, "centroid")
    assert not settings.language.visited_frames_only
    assert (settings.robot.laser, settings.robot.safety.max_speed) == (False, 0.2)


def test_a_file_for_another_recipe_is_refused(file):
    with pytest.raises(UserError, match="improved recipe"):
        compose(file("recipe = 'improved'"), {"recipe": "paper"})


def test_a_world_in_a_file_is_found_beside_that_file(file, tmp_path):
    assert compose(file("world = 'lab.map'"), {}).world == str(tmp_path / "lab.map")
    assert compose(file("world = 'office'"), {}).world == "office"


def test_quick_plays_a_tenth_of_the_games_and_at_least_one(file):
    games = quick(compose(file("experiment.games.how_far = 3"), {})).experiment.games
    assert (games.where_are_we, games.final_go_to, games.how_far) == (10, 5, 1)
