import itertools
import math
import re
from pathlib import Path

import numpy as np
import pytest

from lingodroids.errors import UserError
from lingodroids.sim.rays import cast, clearance
from lingodroids.sim.world import World, read_floor_plan

ROOM = "[[walls]]\npath = [[0, 0], [6, 0], [6, 4], [0, 4], [0, 0]]\nthickness = 0\n"
ANNEXE = "[[walls]]\npath = [[6, 0], [16, 0], [16, 4], [6, 4]]\n"
OPEN_YARD = "[[walls]]\npath = [[6, 0], [16, 0], [16, 4]]\n"


@pytest.fixture
def office():
    return World(read_floor_plan("office"))


@pytest.fixture
def build(tmp_path):
    def build(text):
        (tmp_path / "lab.toml").write_text(text)
        return World(read_floor_plan(str(tmp_path / "lab.toml")))

    return build


def starts(world, seed, count=2):
    return world.start_poses(count, np.random.default_rng(seed))


def test_the_central_room_has_the_papers_area(office):
    ranges, _ = cast(office.walls, 4.6, 4.7, 0.001, math.tau / 3600, np.zeros(3600))
    # The four doors are set 5 cm back into their walls.
    assert math.pi * np.mean(ranges**2) - 4 * 0.9 * 0.05 == pytest.approx(76.5, abs=0.05)


@pytest.mark.parametrize(
    ("room", "beyond"),
    [
        ((8.5, 6.05), (10.5, 6.05)),
        ((8.5, 2.45), (10.5, 2.45)),
        ((7.25, 0.5), (7.25, -1.5)),
        ((3.45, 0.5), (3.45, -1.5)),
    ],
)
def test_a_door_shuts_off_its_office_until_it_opens_wide_enough_for_a_robot(office, room, beyond):
    assert office.obstruction(room, beyond) == (1, 0)
    office.open_doors()
    assert min(clearance(office.faces, *point) for point in np.linspace(room, beyond)) > 0.4


def test_a_desk_obstructs_as_furniture_and_a_wall_as_a_wall(office):
    assert office.obstruction((1, 3), (4, 3)) == (0, 2)
    assert office.obstruction((8, 4.5), (10, 4.5)) == (2, 0)


def test_a_sound_has_a_mirror_image_in_each_wall(build):
    images = build(ROOM).images((1.0, 1.5))
    assert sorted(images.round(9).tolist()) == [[-1, 1.5], [1, -1.5], [1, 6.5], [11, 1.5]]


@pytest.mark.parametrize("seed", range(8))
def test_robots_start_apart_on_the_clear_floor_of_the_central_room(office, seed):
    poses = starts(office, seed, count=4)
    assert all(math.dist(a.point, b.point) >= 2 for a, b in itertools.combinations(poses, 2))
    for x, y, _ in poses:
        assert 0 < x < 9 and 0 < y < 8.5
        assert clearance(office.faces, x, y) > 0.35
        assert office.obstruction((x, y), (4.6, 4.7))[1] % 2 == 0  # not inside a desk


def test_the_seed_decides_the_start_poses(office):
    assert starts(office, 1) == starts(office, 1) != starts(office, 2)


def test_robots_start_in_the_room_of_the_start_or_else_in_the_largest(build):
    assert all(pose.x < 6 for pose in starts(build("start = [1, 1]\n" + ROOM + ANNEXE), 0))
    assert all(pose.x > 6 for pose in starts(build(ROOM + ANNEXE), 0))


@pytest.mark.parametrize(
    "solid",
    [
        "[[furniture]]\ncorners = [[0, 0], [2, 4]]",
        "[[walls]]\npath = [[1, 0], [1, 4]]\nthickness = 2",
    ],
)
def test_robots_never_start_inside_a_solid(build, solid):
    assert all(pose.x > 2 for pose in starts(build("start = [1.3, 2]\n" + ROOM + solid), 0))


def test_two_robots_fit_a_small_room_whatever_the_seed(build):
    world = build(ROOM.replace("6", "3").replace("4", "3"))
    for seed in range(20):
        first, second = starts(world, seed)
        assert math.dist(first.point, second.point) >= 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OPEN_YARD, "no closed room.*Close the gaps"),
        ("start = [12, 2]\n" + ROOM + OPEN_YARD, r"\(12.0, 2.0\).*closed room. Move it"),
        (ROOM.replace("6", "2").replace("4", "2"), "no space for 2 robots.*larger room"),
    ],
)
def test_a_world_with_nowhere_to_start_says_why(build, text, message):
    with pytest.raises(UserError, match=message):
        starts(build(text), 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "missing required field `walls`. Add it"),
        ("version = 2\n" + ROOM, "`version`. Choose from: 1"),
        (ROOM + "texture = 'Posters'", r"walls\[0\].texture`. Choose from: .*posters"),
        (ROOM + "start = [1, 1]", "`start`.*belongs above the first table"),
        (ROOM.replace("6", "6000"), r"<= 200.0 - at `walls\[0\].path\[1\]\[0\]`"),
        (ROOM.replace("6", "nan"), r"walls\[0\].path\[1\]\[0\]"),
        (ROOM + "[[doors]]\nhinge = [1, 1]\nlatch = [1, 1]", r"apart from the `hinge`.*doors\[0\]"),
        (ROOM + "[[furniture]]\ncorners = [[1, 1], [1, 1]]", r"different `corners`.*furniture\[0"),
        ("[[walls]]\npath = [[1, 1], [1, 1]]", "no wall of any length"),
        pytest.param(f"[[walls]]\npath = {[[0, 0], [0.1, 0]] * 2501}", "20000 faces", id="many"),
        pytest.param(f"[[walls]]\npath = {[[0, 0], [200, 0]] * 26}", "20000 m of", id="long"),
    ],
)
def test_a_bad_world_file_names_the_cause(build, text, message):
    with pytest.raises(UserError, match=f"lab.toml.*{message}"):
        build(text)


def test_an_unknown_world_lists_the_built_in_ones():
    with pytest.raises(UserError, match=r"'ofice'.*one of: office"):
        read_floor_plan("ofice")


def test_the_manuals_example_is_a_lab_with_a_store_behind_a_door(build):
    page = (Path(__file__).parents[2] / "docs" / "worlds.md").read_text(encoding="utf-8")
    world = build(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    assert all(0 < x < 6 and 0 < y < 5 for x, y, _ in starts(world, 0))
    assert world.obstruction((5, 2.5), (7, 2.5)) == (1, 0)
    world.open_doors()
    assert world.obstruction((5, 2.5), (7, 2.5)) == (0, 0)
