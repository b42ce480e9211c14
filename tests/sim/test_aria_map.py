import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.errors import UserError
from lingodroids.sim.rays import clearance
from lingodroids.sim.world import World, read_floor_plan

ROOM = """2D-Map
NumLines: 4
Cairn: RobotHome 1000 1500 -91.9 "" ICON "By the door"
LINES
0 0 6000 0
6000 0 6000 4000
6000 4000 0 4000
0 4000 0 0
DATA
"""
SIDES = [[(0, 0), (6, 0)], [(6, 0), (6, 4)], [(6, 4), (0, 4)], [(0, 4), (0, 0)]]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("maps") / "lab.MAP"

    def read(text):
        path.write_bytes(text.encode(errors="surrogateescape"))
        return read_floor_plan(str(path))

    return read


def with_cairns(*cairns):
    rows = "".join(f"Cairn: {cairn}\n" for cairn in cairns)
    return f"2D-Map\n{rows}{ROOM[ROOM.index('LINES') :]}"


def paths(plan):
    """Every wall but the fence."""
    return [wall.path for wall in plan.walls[:-1]]


@pytest.mark.parametrize(
    "text",
    [
        ROOM,
        "\ufeff" + ROOM,
        ROOM.lower(),
        ROOM.replace("\n", "\r\n"),
        ROOM.replace("\n", " \n\n  "),
        ROOM.replace(" ", "\t"),
        ROOM.replace("000 ", "000.0 "),
        ROOM.replace("Cairn: ", "Cairn:"),
        ROOM.replace("By the door", "Zoë's DATA"),
        ROOM.replace("By the door", "B\udcfcro"),  # in Latin-1
        ROOM.replace("\n", "\r"),
        ROOM.removesuffix("\nDATA\n"),
        ROOM.replace("2D-Map", "2D-Map-Ex2").replace("0 4000 0 0", "Tim3_LINES\n0 4000 0 0"),
        ROOM.replace("NumLines: 4", 'Cairn: Label 900000 0 0 "" ICON "Far away"'),
    ],
    ids=itertools.count(),
)
def test_everyday_forms_of_a_map_give_the_same_room_in_metres(read, text):
    plan = read(text)
    assert (paths(plan), plan.start) == (SIDES, (1, 1.5))


@given(st.lists(st.tuples(*[st.integers(-20_000, 20_000)] * 4), max_size=10))
def test_every_line_becomes_a_wall_inside_the_fence(read, lines):
    rows = "".join(f"{x1} {y1} {x2} {y2}\n" for x1, y1, x2, y2 in lines)
    plan = read(ROOM.replace("DATA\n", rows))
    ends = np.vstack([SIDES, np.reshape(lines, (-1, 2, 2)) / 1000])
    assert np.array_equal(paths(plan), ends)
    fence = np.array(plan.walls[-1].path)
    assert fence.min(axis=0) == pytest.approx(ends.min(axis=(0, 1)) - 0.1)
    assert fence.max(axis=0) == pytest.approx(ends.max(axis=(0, 1)) + 0.1)


@pytest.mark.parametrize(
    ("kinds", "start"),
    [
        (["Goal", "Dock", "RobotHome", "RobotHome"], (2, 1)),
        (["Goal", "DockPioneer"], (1, 1)),
        (["Label", "GoalWithHeading"], (1, 1)),
        (["Label"], None),
    ],
)
def test_the_start_is_the_first_home_or_else_dock_or_else_goal(read, kinds, start):
    cairns = [f'{kind} {1000 * x} 1000 0 "" ICON ""' for x, kind in enumerate(kinds)]
    assert read(with_cairns(*cairns)).start == start


@pytest.mark.parametrize("description", ["", ' "Wet floor"', " 7"])
def test_a_forbidden_line_is_a_wall_whatever_its_label_and_description(read, description):
    cairn = f'ForbiddenLine 0 0 0 "" ICON "Stairs 1 2" 3000 0 3000 1000{description}'
    assert paths(read(with_cairns(cairn))) == [[(3, 0), (3, 1)], *SIDES]


@pytest.mark.parametrize(
    "cairn",
    [
        'ForbiddenArea 0 0 0 "" ICON "" 1000 2000 4000 3000',
        'ForbiddenArea 0 0 90.0 "" ICON "" 2000 -1000 3000 -4000',
        'Sim.BoxObstacle 0 0 0 "" ICON "" 4000 3000 1000 2000',
    ],
)
def test_an_area_is_walled_in_and_turns_about_the_origin(read, cairn):
    ends = np.round(paths(read(with_cairns(cairn)))[:4], 9).reshape(-1, 2).tolist()
    assert sorted(ends) == sorted([[1, 2], [4, 2], [4, 3], [1, 3]] * 2)


def test_scanned_points_become_a_wall_unless_they_are_stray_or_lie_on_a_line(read):
    assert paths(read(ROOM + "".join(f"{x} 20\n" for x in range(0, 6000, 20)) + "50 50")) == SIDES
    assert paths(read(ROOM + "3000 2000")) == SIDES
    world = World(read(ROOM + "".join(f"{x} 2000\n" for x in range(2000, 4000, 20))))
    assert clearance(world.faces, 3.0, 2.5) == pytest.approx(0.5, abs=0.06)
    assert clearance(world.faces, 4.5, 2.0) == pytest.approx(0.5, abs=0.06)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "first line must be 2D-Map"),
        ("2D-Map\nLINES\nDATA\n", "no walls. Add rows"),
        (ROOM.replace("000", ""), "under 1 m across.*millimetres"),
        (ROOM.replace("LINES\n", "") + "50 50", "line 4.*under LINES or DATA"),
        (ROOM.replace("0 4000 0 0", "metadata\n0 4000 0 0"), "line 8: expected 4 numbers"),
        (ROOM.replace("0 0 6000 0", "0,0,6000,0"), "line 5: expected 4 numbers with spaces"),
        (ROOM + "50", "line 10: expected 2 numbers"),
        (ROOM + "nan 50", "line 10: expected 2 numbers"),
        (ROOM + "200001 50", "line 10: over 200 m from the origin. Crop"),
        (with_cairns("RobotHome 1000"), "line 2: expected 2 numbers"),
        (with_cairns('ForbiddenLine 0 0 0 "" ICON "" 1 2'), "line 2: expected 4 numbers"),
        ("2D-Map\nLINES\n" + "0 0 9 0\n" * 20_001 + "never read", "over 20000 lines"),
        (" " * 10_000_001, "limit of 10 MB"),
    ],
    ids=itertools.count(),
)
def test_a_bad_map_names_the_cause(read, text, message):
    with pytest.raises(UserError, match=f"lab.MAP.*{message}"):
        read(text)


def test_a_scan_of_countless_specks_is_refused(read):
    grid = itertools.product(range(0, 43_000, 300), repeat=2)
    with pytest.raises(UserError, match="over 20000 scanned shapes"):
        read("2D-Map\nDATA\n" + "".join(f"{x} {y}\n{x + 100} {y}\n" for x, y in grid))


@pytest.mark.parametrize(
    ("name", "size", "start"),
    [
        ("triangle", (10.26, 10.08), (5.09, 3.58)),
        ("office", (18.76, 14.0), (1.0, 1.498)),
        ("AMROffice", (16.9, 30.9), (-2.822, -2.937)),
    ],
)
def test_arias_own_maps_have_their_stated_size_and_room_for_two_robots(shared, name, size, start):
    plan = read_floor_plan(str(shared / "pioneer" / "maps" / f"{name}.map"))
    assert np.ptp(np.vstack(paths(plan)), axis=0) == pytest.approx(size, abs=0.1)
    assert plan.start == start
    world = World(plan)
    for pose in world.start_poses(2, np.random.default_rng(0)):
        assert clearance(world.faces, *pose.point) > 0.35
