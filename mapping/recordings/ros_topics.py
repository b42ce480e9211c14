"""Which of a bag's topics to map."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from lingodroids.errors import UserError

NONE = "none"
TYPES = {
    "image": ("sensor_msgs/msg/CompressedImage", "sensor_msgs/msg/Image"),
    "scan": ("sensor_msgs/msg/LaserScan",),
    "odometry": ("nav_msgs/msg/Odometry",),
}


class Topics(NamedTuple):
    """As a wish, None leaves the choice open and "none" leaves that sense out."""

    image: str | None = None
    scan: str | None = None
    odometry: str | None = None


def choose_topics(path: Path, types: Mapping[str, str], wish: Topics) -> Topics:
    """Settle each sense, given the type of each topic that has messages."""

    def choose(sense: str, wished: str | None, robot: str = "") -> str | None:
        offered = sorted(topic for topic, kind in types.items() if kind in TYPES[sense])
        if wished == NONE:
            return None
        if wished is None:
            found = _likely(offered, robot)
        else:
            found = [topic for topic in offered if topic.strip("/") == wished.strip("/")]
        if len(found) > 1 or (wished and not found):
            problem = f"no {sense} topic {wished}" if wished else f"several {sense} topics"
            choices = ", ".join([*offered, NONE])
            raise UserError(f"{path} has {problem}. Give --{sense}-topic one of: {choices}.")
        return found[0] if found else None

    odometry = choose("odometry", wish.odometry)
    robot = (odometry or "").rpartition("/")[0]
    topics = Topics(choose("image", wish.image, robot), choose("scan", wish.scan, robot), odometry)
    if not (topics.image or topics.scan):
        raise UserError(
            f"{path} gives no images or laser scans, so there is nothing to map. Its topics are: "
            f"{', '.join(sorted(types)) or NONE}. Record an Image, CompressedImage or LaserScan."
        )
    return topics


def _likely(offered: list[str], robot: str) -> list[str]:
    """Not depth, not a second copy, and the robot's own: an iRat's bag has an overhead camera."""
    distinct = [
        topic
        for topic in offered
        if "depth" not in topic.lower() and f"{topic}/compressed" not in offered
    ]
    return [topic for topic in distinct if topic.startswith(f"{robot}/")] or distinct
