"""A run as ROS 2 messages, in the order of their times."""

import heapq
import math
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Final

import numpy as np
from rosbags import interfaces as qos
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_typestore

from lingodroids.geometry import Floats, Pose
from lingodroids.host.journal import GamePlayed, GoToPlayed, Note, Surveyed
from lingodroids.host.scene import Scene
from lingodroids.mapping.recordings.runs import COORDINATE, RecordedFrame
from lingodroids.messages import WordKind
from lingodroids.runlog import LOG, NANOSECONDS, read_log
from lingodroids.tools.analysis.stored_run import StoredRun
from lingodroids.tools.progress import progress_bar

STORE = get_typestore(Stores.ROS2_HUMBLE)  # later releases read these types too
BAG_VERSION: Final = 8
WORLD, STATIC = "world", "/tf_static"
LINE_LIST, TEXT_VIEW_FACING, FLOAT32 = 5, 9, 7
NO_LIMIT = qos.QosTime(0, 0)
LATCHED = qos.Qos(
    history=qos.QosHistory.KEEP_LAST,
    depth=1,
    reliability=qos.QosReliability.RELIABLE,
    durability=qos.QosDurability.TRANSIENT_LOCAL,
    deadline=NO_LIMIT,
    lifespan=NO_LIMIT,
    liveliness=qos.QosLiveliness.AUTOMATIC,
    liveliness_lease_duration=NO_LIMIT,
    avoid_ros_namespace_conventions=False,
)

Timed = tuple[float, str, Any]  # when, the topic, and the message


def write_bag(run: StoredRun, path: Path) -> Counter[str]:
    """Returns the number of messages on each topic."""
    streams = [_frames(run), _journal(run)]
    for robot in run.results.robots:
        streams += [_track(run, robot), _truth(run, robot), _senses(run, robot)]
    connections, counts = {}, Counter[str]()
    writer = Writer(path, version=BAG_VERSION, storage_plugin=StoragePlugin.MCAP)
    with writer, progress_bar() as progress:
        bar = progress.add_task("", total=run.end_s)
        for time, topic, message in heapq.merge(*streams, key=lambda timed: timed[0]):
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(
                    topic, kind, typestore=STORE, offered_qos_profiles=[LATCHED] * (topic == STATIC)
                )
            writer.write(connections[topic], _nanoseconds(time), STORE.serialize_cdr(message, kind))
            counts[topic] += 1
            progress.update(bar, completed=time)
    return counts


def _frames(run: StoredRun) -> Iterator[Timed]:
    frames = run.frames().items()
    links = [_transform(0, WORLD, f"{_name(robot)}/map", pose) for robot, pose in frames]
    yield 0.0, STATIC, _new("tf2_msgs/TFMessage", links)


def _track(run: StoredRun, robot: str) -> Iterator[Timed]:
    name, track = _name(robot), run.tracks[robot]
    if not track:
        print(f"{run.folder / robot} has no trajectory, so the bag has none.", file=sys.stderr)
    for time, pose in track:
        yield time, f"/{name}/pose", _stamped(time, f"{name}/map", pose)
        link = _transform(time, f"{name}/map", f"{name}/base_link", pose)
        yield time, "/tf", _new("tf2_msgs/TFMessage", [link])


def _truth(run: StoredRun, robot: str) -> Iterator[Timed]:
    for time, pose in run.simulation.truth.trajectories[robot] if run.simulation else ():
        yield time, f"/{_name(robot)}/truth", _stamped(time, WORLD, pose)


def _senses(run: StoredRun, robot: str) -> Iterator[Timed]:
    name, log = _name(robot), run.folder / robot / LOG
    for _, frame in read_log(log, [RecordedFrame]) if log.exists() else ():
        assert isinstance(frame, RecordedFrame)
        time, body = frame.time, f"{name}/base_link"
        yield time, f"/{name}/odometry", _odometry(time, name, frame.odometry)
        # A frame has one parent, and the body's is the map, whether or not the run was recorded.
        link = _transform(time, body, f"{name}/odom", frame.odometry.inverse())
        yield time, "/tf", _new("tf2_msgs/TFMessage", [link])
        png = np.frombuffer(frame.png, np.uint8)
        image = _new("sensor_msgs/CompressedImage", _header(time, body), "png", png)
        yield time, f"/{name}/panorama/compressed", image
        if frame.scan is not None:
            points = np.frombuffer(frame.scan, COORDINATE).reshape(-1, 2)
            yield time, f"/{name}/scan", _cloud(_header(time, body), points)


def _journal(run: StoredRun) -> Iterator[Timed]:
    colours = Scene(run.results, None).colours
    for time, record in run.journal:
        match record:
            case GamePlayed(order=order, response=response):
                asked = " ".join((order.kind, *response.request.words))
                said = f"{order.hearer}: {asked}? {order.speaker}: {response.word}"
                yield time, "/games", _text(said)
            case GoToPlayed(order=order, speaker=trip):
                said = f"{order.speaker}: {order.kind} {trip.word}, with {order.hearer}"
                yield time, "/games", _text(f"{said}: {record.outcome}")
            case Note():
                yield time, "/notes", _text(record.text)
            case Surveyed(robot=robot):
                yield time, f"/{_name(robot)}/map", _markers(run, time, record, colours)


def _markers(run: StoredRun, time: float, survey: Surveyed, colours: dict[str, str]) -> Any:
    """The experience map's links, and each toponym at its prototype."""
    header, snapshot = _header(time, f"{_name(survey.robot)}/map"), survey.snapshot
    ends = [_point(*snapshot.experiences[end]) for link in snapshot.links for end in link]
    markers = [_marker(header, 0, LINE_LIST, "#8a94a0", 0.02, Pose(), points=ends)]
    toponyms = run.results.lexicon(survey.robot, survey.stage, WordKind.TOPONYM, Pose())
    for number, word in enumerate(toponyms.words, start=1):
        place = Pose(*toponyms.prototype(word).tolist())
        markers.append(_marker(header, number, TEXT_VIEW_FACING, colours[word], 0.4, place, word))
    return _new("visualization_msgs/MarkerArray", markers)


def _marker(
    header: Any,
    number: int,
    shape: int,
    colour: str,
    size: float,
    pose: Pose,
    text: str = "",
    points: Any = (),
) -> Any:
    nothing = np.empty(0, np.uint8)
    return STORE.types["visualization_msgs/msg/Marker"](
        header=header,
        ns="lingodroids",
        id=number,
        type=shape,
        action=0,
        pose=_pose(pose),
        scale=_new("geometry_msgs/Vector3", size, size, size),
        color=_new("std_msgs/ColorRGBA", *(part / 255 for part in bytes.fromhex(colour[1:])), 1.0),
        lifetime=_new("builtin_interfaces/Duration", 0, 0),
        frame_locked=False,
        points=points,
        colors=[],
        texture_resource="",
        texture=_new("sensor_msgs/CompressedImage", header, "", nothing),
        uv_coordinates=[],
        text=text,
        mesh_resource="",
        mesh_file=_new("visualization_msgs/MeshFile", "", nothing),
        mesh_use_embedded_materials=False,
    )


def _cloud(header: Any, points: Floats) -> Any:
    rows = np.column_stack([points, np.zeros(len(points))]).astype("<f4")
    fields = [
        _new("sensor_msgs/PointField", axis, 4 * k, FLOAT32, 1) for k, axis in enumerate("xyz")
    ]
    layout = (1, len(rows), fields, False, 12, rows.nbytes)
    return _new("sensor_msgs/PointCloud2", header, *layout, rows.ravel().view(np.uint8), True)


def _odometry(time: float, name: str, pose: Pose) -> Any:
    """The log holds no velocities, so the twist is 0 and of no certainty."""
    still = _new("geometry_msgs/Vector3", 0.0, 0.0, 0.0)
    twist = _new("geometry_msgs/Twist", still, still)
    return _new(
        "nav_msgs/Odometry",
        _header(time, f"{name}/odom"),
        f"{name}/base_link",
        _new("geometry_msgs/PoseWithCovariance", _pose(pose), np.zeros(36)),
        _new("geometry_msgs/TwistWithCovariance", twist, 1e6 * np.eye(6).ravel()),
    )


def _stamped(time: float, frame: str, pose: Pose) -> Any:
    return _new("geometry_msgs/PoseStamped", _header(time, frame), _pose(pose))


def _transform(time: float, parent: str, child: str, pose: Pose) -> Any:
    shift = _new("geometry_msgs/Vector3", pose.x, pose.y, 0.0)
    transform = _new("geometry_msgs/Transform", shift, _turn(pose.heading))
    return _new("geometry_msgs/TransformStamped", _header(time, parent), child, transform)


def _pose(pose: Pose) -> Any:
    return _new("geometry_msgs/Pose", _point(pose.x, pose.y), _turn(pose.heading))


def _point(x: float, y: float) -> Any:
    return _new("geometry_msgs/Point", x, y, 0.0)


def _turn(heading: float) -> Any:
    return _new("geometry_msgs/Quaternion", 0.0, 0.0, math.sin(heading / 2), math.cos(heading / 2))


def _header(time: float, frame: str) -> Any:
    stamp = _new("builtin_interfaces/Time", *divmod(_nanoseconds(time), NANOSECONDS))
    return _new("std_msgs/Header", stamp, frame)


def _text(text: str) -> Any:
    return _new("std_msgs/String", text)


def _new(kind: str, *fields: Any) -> Any:
    return STORE.types[kind.replace("/", "/msg/")](*fields)


def _nanoseconds(time: float) -> int:
    return max(round(time * NANOSECONDS), 0)


def _name(robot: str) -> str:
    return robot.replace("-", "_")  # which a ROS name cannot hold
