from enum import StrEnum
from typing import Literal

import pytest

from lingodroids.errors import UserError
from lingodroids.settings import (
    Count,
    Fraction,
    NonNegative,
    Positive,
    Settings,
    convert,
    overlay,
    read_toml,
)


class Wheel(Settings, frozen=True):
    radius: Positive = 0.1
    slip: NonNegative = 0.0
    grip: Fraction = 1.0
    tyre: Literal["foam", "air"] = "foam"


class Load(StrEnum):
    HAY = "hay"
    LOGS = "logs"


class Cart(Settings, frozen=True):
    seats: Count = 1
    grips: Count = 2
    loads: tuple[Load, ...] | None = None
    named: dict[str, Wheel] = {}  # noqa: RUF012
    wheel: Wheel = Wheel()
    spares: tuple[Wheel, ...] = ()


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "cart.toml"
        path.write_bytes(text.encode(encoding))
        return convert(read_toml(path), Cart, path)

    return load


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r", " \n\n\t"])
def test_a_byte_order_mark_line_ends_and_blank_lines_change_nothing(load, encoding, newline):
    text = newline.join(["seats = 2  # Zoë's", "[wheel]", "radius = 3", ""])
    assert load(text, encoding) == Cart(seats=2, wheel=Wheel(radius=3.0))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[wheel]\nraduis = 1", r"`raduis` - at `wheel`\. Did you mean `radius`\?"),
        ("[[spares]]\nGRIP = 1", r"`GRIP` - at `spares\[0\]`\. Did you mean `grip`\?"),
        ("[wheel]\ngripss = 1", r"Did you mean `grip`\?$"),
        ("[wheel]\nseats = 1", "`seats`.*It belongs above the first table"),
        ("tire = 'air'", r"Did you mean `tyre`\? It belongs in `named` or in `wheel` or"),
        ("[wheel]\nbrand = 1", "`brand`.*Choose from: radius, slip, grip, tyre"),
        ("named = { a = {}, b.slop = 1, c.slop = 1, d = {} }", "at `named.b`. Did you mean `slip`"),
        ("loads = ['hay', 'log']", r"'log' - at `loads\[1\]`. Choose from: hay, logs"),
        ("seats =\N{NO-BREAK SPACE}2\n", r"line 1.*Correct 'seats =\\xa02'"),
        ("[wheel]\ntyre = 'steel'", "'steel' - at `wheel.tyre`. Choose from: air, foam"),
        ("[spares]\ngrip = 1", r"at `spares`.*\[\[two\]\]"),
        ("seats = '2'", "Expected `int`, got `str` - at `seats`.*without quotes"),
        ("seats = -1", ">= 0 - at `seats`"),
        ("wheel.radius = 0", "> 0.0 - at `wheel.radius`"),
        ("wheel.radius = inf", "finite number - at `wheel.radius`"),
        ("seats = 1\nwheel.radius = 0,5", "not valid TOML.*line 2"),
        pytest.param("seats = " + "9" * 5000, "not valid TOML", id="long number"),
        pytest.param("seats = " + "[" * 5000, "nests too deeply", id="deep list"),
    ],
)
def test_a_mistake_names_the_file_the_cause_and_the_cure(load, text, message):
    with pytest.raises(UserError, match=f"cart.toml.*{message}"):
        load(text)


@pytest.mark.parametrize("key", ["radius", "slip", "grip"])
@pytest.mark.parametrize("value", ["nan", "inf", "-inf"])
def test_a_number_must_be_finite(load, key, value):
    with pytest.raises(UserError, match=f"wheel.{key}"):
        load(f"wheel.{key} = {value}")


def test_a_file_may_have_two_megabytes_and_no_more(load):
    assert load("#" * 2_000_000) == Cart()
    with pytest.raises(UserError, match="limit of 2 MB"):
        load("#" * 2_000_001)


@pytest.mark.parametrize("encoding", ["utf-16", "latin-1"])
def test_another_encoding_is_refused(load, encoding):
    with pytest.raises(UserError, match="Save it as UTF-8"):
        load("# Zoë's", encoding)


@pytest.mark.parametrize("name", ["absent.toml", "."])
def test_a_path_that_is_no_file_is_refused(tmp_path, name):
    with pytest.raises(UserError, match=r"Cannot read.*Check the path"):
        read_toml(tmp_path / name)


def test_an_overlay_merges_tables_replaces_lists_and_leaves_the_base_alone():
    base = {"a": {"x": 1, "y": 2}, "b": [1, 2], "c": 3}
    merged = overlay(base, {"a": {"y": 5}, "b": [9], "d": {"z": 0}})
    assert merged == {"a": {"x": 1, "y": 5}, "b": [9], "c": 3, "d": {"z": 0}}
    assert base == {"a": {"x": 1, "y": 2}, "b": [1, 2], "c": 3}
