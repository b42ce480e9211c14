"""Telemetry for the console. The host asks for each glimpse, so none can pile up on a bad link."""

import msgspec

from lingodroids.core import Message
from lingodroids.geometry import Point, Pose
from lingodroids.messages import WordKind, WordUse

BLOCK_LINKS = 256
LINK_FORMAT = "<f4"  # four to a link: x and y of each end


class Watch(Message, frozen=True):
    seen: int  # the last glimpse that arrived: a robot that has sent another starts afresh


class Speech(msgspec.Struct, frozen=True):
    uses: dict[WordKind, list[WordUse]]
    meetings: dict[int, Point]  # where it stood in each where-are-we game


class Glimpse(Message, frozen=True):
    """A robot as it is now, in its own frame. Its map and its words come only as they change."""

    serial: int
    time: float
    pose: Pose | None = None
    experiences: int = 0
    blocks: int = 0  # of links, in the whole map
    changed: dict[int, bytes] = msgspec.field(default_factory=dict)  # by block
    speech: Speech | None = None
    route: list[Point] = msgspec.field(default_factory=list)
    stopped_because: str = ""
    is_at_rest: bool = False  # by what its wheels report now
    sensors: dict[str, bool] = msgspec.field(default_factory=dict)  # whether each is delivering
    heartbeats: int = 0  # received so far
    panorama: bytes = b""  # JPEG
    pose_cells: bytes = b""  # four to an active cell: x, y, heading and activity, each out of 256
