import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lingodroids.errors import UserError
from lingodroids.mapping.recordings.odometry_csv import MAX_BYTES, read_odometry

CLEAN = "time,x,y,heading\n0.5,0.0,-1.25,0.0\n1.5,2.5,-1.25,0.5\n"


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("csv") / "odometry.csv"

    def load(text):
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_odometry(path)

    return load


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.upper().replace("\n", "\r\n"),
        "\ufeff" + CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace("-", "\N{MINUS SIGN}"),
        CLEAN.replace(",", " , ").rstrip(),
        "# " + CLEAN.replace(",", "   ").replace("\n", " \n  "),
        "Run 3, hall\n\n" + CLEAN.replace("\n", ",,\n,,,\n"),
        CLEAN.replace("\n1.5", "\n# paused\ntime,x,y,heading\n1.5"),
        '"Yaw","note","Y","X","T"\n"0","a, b","-1.25","0",".5"\n0.5,,-1.25,2.5,1.5\n',
        "t [ms],x_mm,y (cm),Theta (°)\n500,0,-125,0\n1500,2500,-125,28.64789\n",
        "t;x;y;yaw\n[ms];mm;(cm);°\n500;0;-125;0\n1500;2500;-125;28,64789\n",
        "t_s,x_cm,y_m,yaw\ns,,m,-\n0.5,0,-1.25,0\n1.5,250,-1.25,0.5\n",
        "t;x;y;yaw\n0,500;0,000;-1,250;0\n1,500;2,500;-1,250;0,5\n",
        "t,x,y,th\n1970-01-01T00:00:00.5Z,0,-1.25,0\n1970-01-01 00:00:01.5,2.5,-1.25,0.5\n",
    ],
)
def test_a_file_as_people_save_it_reads_like_the_clean_one(load, text):
    table = load(text)
    assert table.times == pytest.approx([0.5, 1.5])
    assert table.poses == pytest.approx(np.array([[0, -1.25, 0], [2.5, -1.25, 0.5]]))


@given(
    st.lists(st.tuples(*[st.floats(-6, 6)] * 4), min_size=1, max_size=6),
    st.permutations(range(4)),
    st.sampled_from(",;\t| "),
)
def test_any_order_of_columns_and_any_separator_keep_the_values(load, rows, order, separator):
    lines = [("time", "x", "y", "heading"), *rows]
    table = load("\n".join(separator.join(str(line[at]) for at in order) for line in lines))
    assert np.column_stack([table.times, table.poses]).tolist() == [list(row) for row in rows]


@given(st.integers(0, len(CLEAN)), st.integers(0, 3), st.text(',;"\n\0 .e9naif', max_size=4))
def test_any_damage_gives_finite_poses_or_a_message(load, at, lost, noise):
    try:
        assert np.isfinite(load(CLEAN[:at] + noise + CLEAN[at + lost :]).poses).all()
    except UserError as error:
        assert "odometry.csv" in str(error)


@pytest.mark.parametrize("zeros", ["", "000", "000000", "000000000"])
def test_a_unix_time_shows_its_unit(load, zeros):
    assert load(f"timestamp,x,y,yaw\n1403636579{zeros},0,0,0").times == [1403636579]


def test_velocities_are_integrated(load):
    rows = "".join(f"{step / 100},{math.pi},180\n" for step in range(101))
    poses = load(f"time,v (m/s),w (deg/s)\n{rows}").poses
    assert poses[-1] == pytest.approx([0, 2, math.pi], abs=1e-3)


def test_unwrapped_radians_pass_and_unmarked_degrees_do_not(load):
    def circles(unit):
        turns = np.arange(0, 13, 0.1)
        return "".join(f"{math.sin(turn)},{-math.cos(turn)},{unit(turn)}\n" for turn in turns)

    assert load("x,y,theta\n" + circles(float)).poses[-1, 2] == pytest.approx(12.9)
    assert load("x,y,theta_deg\n" + circles(math.degrees)).poses[-1, 2] == pytest.approx(12.9)
    with pytest.raises(UserError, match="`theta` seems to be in degrees"):
        load("x,y,theta\n" + circles(math.degrees))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no header"),
        (CLEAN.partition("\n")[2], "no header"),
        ("time,x,y,heading\n\n", "no rows"),
        ("Title\n" + CLEAN + "2,1,1", "line 5: `heading` holds ''"),
        (CLEAN + "2,nan,1,0", "line 4: `x` holds 'nan'"),
        (CLEAN + "#N/A,1,1,0", "'#N/A'"),
        (CLEAN + '2,"1,234",1,0', "'1,234'"),
        (CLEAN + "2,5,1,5,1,0", "6 cells, under 4 titles"),
        (CLEAN + "01/02/2024,1,1,0", "'01/02/2024', where a number like 1234.5 or a date"),
        ("x;y;yaw\n0;950;0\n0;1.250;0", "`y` holds '1.250', whose mark may be for thousands"),
        ("x_mm\ty\tyaw\n-1,250\t0\t0", "`x_mm` holds '-1,250', whose mark"),
        ("t,x,y,yaw\n45352.41666667,0,0,0\n45352.41667824,1,0,0", "seems to count days"),
        ("t,x,y,yaw\ns,ft,ft,rad\n0,0,0,0", "line 2"),
        ("t,x,y,yaw\n-,-,-,-\n", "no rows"),
        ("x,y,yaw,theta\n0,0,0,0", "`yaw` and `theta`"),
        ("t,v,w\n2,0,0\n1,0,0", "Sort it by time"),
        (CLEAN.encode("utf-16"), "UTF-8"),
    ],
)
def test_a_doubtful_file_gets_its_cause_named(load, text, cause):
    with pytest.raises(UserError) as error:
        load(text)
    assert cause in str(error.value)


def test_a_file_past_the_limit_is_refused(tmp_path):
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(UserError, match="100 MB"):
        read_odometry(tmp_path / "a.csv")
