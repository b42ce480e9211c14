"""ROS 1 and ROS 2 bags. Odometry is read first, so that each frame gets the pose of its time."""

from array import array
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from rosbags.highlevel import AnyReader
from rosbags.typesys import Stores, get_typestore

from lingodroids.errors import UserError
from lingodroids.geometry import Floats
from lingodroids.mapping.recordings import ros_messages as ros
from lingodroids.mapping.recordings.bag_rescue import rescue
from lingodroids.mapping.recordings.observation import Observation, Reporter
from lingodroids.mapping.recordings.ros_topics import Topics, choose_topics
from lingodroids.mapping.recordings.track import Track, dead_reckon

TRANSFORMS = ("tf2_msgs/msg/TFMessage", "tf/msg/tfMessage")
TF_WINDOW_NS = 10_000_000_000  # ROS 1 repeats static transforms on /tf, among the moving ones
BASE_FRAMES = ("base_link", "base_footprint")
STALE_SCAN_S = 0.5


def read_bag(path: Path, wish: Topics, reporter: Reporter) -> Iterator[Observation]:
    with ExitStack() as stack:
        damage = None
        try:
            reader = stack.enter_context(_reader(path))
        except Exception as error:  # rosbags passes on those of its parsers and decompressors
            copy = Path(stack.enter_context(TemporaryDirectory()), path.name)
            count = rescue(path, copy)
            repair = "rosbag reindex" if path.suffix == ".bag" else "ros2 bag reindex"
            damage = UserError(
                f"{path}, message {count + 1}: the bag is cut short or damaged ({error}). "
                f"Repair it with `{repair}`, or restore it from a copy."
            )
            if not count:
                raise damage from error
            reporter.note(f"{path} cannot be opened whole. Reading its first {count} messages.")
            try:
                reader = stack.enter_context(_reader(copy))
            except Exception:
                raise damage from error
        yield from _Bag(path, reader, wish, reporter).observations()
        if damage:
            raise damage


def _reader(path: Path) -> AnyReader:
    # Before Iron, a ROS 2 bag held no definitions. Those that we read have never changed.
    return AnyReader([path], default_typestore=get_typestore(Stores.ROS2_HUMBLE))


class _Bag:
    def __init__(self, path: Path, reader: AnyReader, wish: Topics, reporter: Reporter) -> None:
        self._path, self._reader, self._reporter = path, reader, reporter
        self._types = {each.topic: each.msgtype for each in reader.connections if each.msgcount}
        self._topics = choose_topics(path, self._types, wish)
        self._damage: UserError | None = None  # in the odometry, to be told when it is reached
        reporter.note(f"Topics: {', '.join(filter(None, self._topics))}.")

    def observations(self) -> Iterator[Observation]:
        track = self._track(self._topics.odometry) if self._topics.odometry else None
        frames = self._frames(track)
        for frame in track.accompany(frames, self._reporter) if track else frames:
            if self._damage and track and frame.time > track.end:
                break
            yield frame
        if self._damage:
            raise self._damage

    def _frames(self, track: Track | None) -> Iterator[Observation]:
        """A frame for each image, with the latest scan; or with no camera, for each scan."""
        camera, laser, _ = self._topics
        senses: dict[str, Callable[[Any], Any]] = {camera: ros.picture} if camera else {}
        scan_time, scan = 0.0, None
        if laser:
            mount = self._mount(laser)
            senses[laser] = lambda message: ros.scan_points(message, mount)
            _, scan_time, scan = next(self._read({laser: senses[laser]}))
        lead, number = camera or laser or "", 0
        total = self._reader.topics[lead].msgcount
        for topic, time, value in self._read(senses):
            if topic == laser:
                scan_time, scan = time, value
            if topic == lead:
                number += 1
                self._reporter.advance(number / total)
                points = None if scan is None else _moved(scan, scan_time, time, track)
                yield Observation(time, image=value if camera else None, scan=points)

    def _track(self, topic: str) -> Track:
        numbers = array("d")
        try:
            for _, time, motion in self._read({topic: ros.motion}):
                numbers.extend((time, *motion))
        except UserError as error:
            if not numbers:
                raise
            self._damage = error
        rows = np.reshape(numbers, (-1, 6))
        rows = rows[np.argsort(rows[:, 0], kind="stable")]
        times, poses, twists = (
            rows[:, 0],
            rows[:, 1:4],
            np.nan_to_num(rows[:, 4:], posinf=0, neginf=0),
        )
        if (poses == poses[0]).all() and twists.any():
            self._reporter.note(f"The pose on {topic} never changes, so its twist is integrated.")
            poses = dead_reckon(times, *twists.T)
        return Track(f"{self._path}'s {topic}", times, poses)

    def _mount(self, laser: str) -> Floats:
        sensor = self._first(laser).header.frame_id
        odometry = self._topics.odometry
        bases = [self._first(odometry).child_frame_id] if odometry else []
        frames = ros.Frames(self._transforms())
        for base in (*filter(None, bases), *BASE_FRAMES):
            try:
                if (mount := frames.mount(sensor, base)) is not None:
                    return mount
            except ValueError as error:
                problem = f"a transform from {sensor!r} to {base!r} has an empty rotation"
                raise UserError(f"{self._path}: {problem}. Correct it in the bag.") from error
        self._reporter.note(f"No transform places {sensor!r}, so it is put at the robot's centre.")
        return np.eye(4)

    def _transforms(self) -> Iterator[Any]:
        topics = [topic for topic, kind in self._types.items() if kind in TRANSFORMS]
        for topic in sorted(topics, key=lambda topic: not topic.endswith("static")):
            stop = None if topic.endswith("static") else self._reader.start_time + TF_WINDOW_NS
            for _, _, transforms in self._read({topic: lambda message: message.transforms}, stop):
                yield from transforms

    def _first(self, topic: str) -> Any:
        return next(self._read({topic: lambda message: message}))[2]

    def _read[Value](
        self, converters: dict[str, Callable[[Any], Value]], stop: int | None = None
    ) -> Iterator[tuple[str, float, Value]]:
        """The topic, time and converted value of each message on these topics, as recorded."""
        connections = [each for each in self._reader.connections if each.topic in converters]
        counts = dict.fromkeys(converters, 0)
        suspects = list(converters)
        try:
            for connection, recorded, data in self._reader.messages(connections, stop=stop):
                [topic] = suspects = [connection.topic]
                message = self._reader.deserialize(data, connection.msgtype)
                time = ros.stamp(message, recorded) if hasattr(message, "header") else 0.0
                yield topic, time, converters[topic](message)
                counts[topic] += 1
                suspects = list(converters)
            if stop is None and not all(counts.values()):
                raise ValueError("the bag lists messages that it does not hold")
        except Exception as error:  # as in read_bag
            place = " or ".join(f"message {counts[topic] + 1} of {topic}" for topic in suspects)
            raise UserError(
                f"{self._path}, {place}: {str(error).rstrip('.') or 'it is damaged'}. "
                "Choose another topic, or restore the bag from a copy."
            ) from error


def _moved(scan: Floats, then: float, now: float, track: Track | None) -> Floats:
    """A scan as the robot would see it a moment later."""
    if abs(now - then) > STALE_SCAN_S:
        return scan[:0]
    return track.at(now).to(track.at(then)).carry(scan) if track and now != then else scan
