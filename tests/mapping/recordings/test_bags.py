import math

import cv2
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from lingodroids.mapping.recordings import Topics, reading

EPOCH = 1_322_000_000
ROS1, ROS2 = get_typestore(Stores.ROS1_NOETIC), get_typestore(Stores.ROS2_HUMBLE)
ROS1.register(get_types_from_msg("geometry_msgs/TransformStamped[] transforms", "tf/msg/tfMessage"))
GREY = np.arange(24, dtype=np.uint8).reshape(4, 6) * 10


def build(store, kind, values):
    """A message that is empty but for these values, as ROS makes one."""

    def field(node, detail, value):
        if node == Nodetype.BASE:
            return value or {"string": "", "bool": False}.get(detail[0], 0)
        if node == Nodetype.NAME:
            return build(store, detail, value or {})
        (inner, name), length = detail
        if inner == Nodetype.NAME:
            return [build(store, name, each) for each in value]
        return np.zeros(length, name[0]) if value is None else np.asarray(value, name[0])

    fields = store.fielddefs[kind][1]
    return store.types[kind](**{name: field(*shape, values.get(name)) for name, shape in fields})


def header(time, frame=""):
    stamp = {"sec": EPOCH + int(time), "nanosec": round(time % 1 * 1e9)}
    return {"stamp": stamp, "frame_id": frame}


def compressed(time, topic="/camera/image/compressed", data=None):
    data = cv2.imencode(".png", GREY)[1].ravel() if data is None else data
    return time, topic, "sensor_msgs/msg/CompressedImage", {"header": header(time), "data": data}


def raw(time, pixels, encoding, topic="/camera/image", padding=0):
    rows = np.pad(pixels.view(np.uint8).reshape(len(pixels), -1), ((0, 0), (0, padding)))
    layout = {"height": len(rows), "width": pixels.shape[1], "step": rows.shape[1]}
    content = {"encoding": encoding, "is_bigendian": int(pixels.dtype.byteorder == ">")}
    return time, topic, "sensor_msgs/msg/Image", {**layout, **content, "data": rows.ravel()}


def scan(time, ranges=(1, 2, math.inf, 10, math.nan)):
    beams = {"angle_increment": math.pi / 2, "range_min": 0.1, "range_max": 10, "ranges": ranges}
    return time, "/scan", "sensor_msgs/msg/LaserScan", {"header": header(time, "/laser"), **beams}


def odometry(time, x=0, heading=None, speed=0, turn_rate=0, topic="/odom"):
    turn = {} if heading is None else {"z": math.sin(heading / 2), "w": math.cos(heading / 2)}
    values = {
        "header": header(time),
        "child_frame_id": "base",
        "pose": {"pose": {"position": {"x": x}, "orientation": turn}},
        "twist": {"twist": {"linear": {"x": speed}, "angular": {"z": turn_rate}}},
    }
    return time, topic, "nav_msgs/msg/Odometry", values


def transform(parent, child, x, rotation):
    move = {"translation": {"x": x}, "rotation": rotation}
    return {"header": header(0, parent), "child_frame_id": child, "transform": move}


@pytest.fixture
def record(tmp_path):
    def record(*messages, storage="ros1", packing=None):
        if storage == "ros1":
            path, store, pack = tmp_path / "a.bag", ROS1, ROS1.serialize_ros1
            writer = rosbag1.Writer(path)
            if packing:
                writer.set_compression(writer.CompressionFormat[packing])
        else:
            path, store, pack = tmp_path / "a", ROS2, ROS2.serialize_cdr
            plugin = rosbag2.StoragePlugin[storage.upper()]
            writer = rosbag2.Writer(path, version=9, storage_plugin=plugin)
        with writer:
            connections = {}
            for time, topic, kind, values in messages:
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, kind, typestore=store)
                data = pack(build(store, kind, values), kind)
                writer.write(connections[topic], EPOCH * 10**9 + round(time * 1e9), data)
        return path

    return record


@pytest.mark.parametrize("storage", ["ros1", "sqlite3", "mcap"])
def test_each_image_gets_the_pose_and_the_scan_of_its_own_time(read, record, storage, listener):
    messages = [odometry(0, 0, 0), compressed(0.250001), scan(0.5), compressed(0.75)]
    bag = record(*messages, odometry(1, 1, 0), compressed(1.5), storage=storage)
    first, second, third = read(bag, reporter=listener)
    assert f"{first.time:.6f}" == f"{EPOCH}.250001"
    assert (first.image == GREY).all()
    assert second.odometry == pytest.approx((0.75, 0, 0))
    assert first.scan == pytest.approx(np.array([[1.25, 0], [0.25, 2]]), abs=1e-5)
    assert second.scan == pytest.approx(np.array([[0.75, 0], [-0.25, 2]]), abs=1e-5)
    assert third.scan.shape == (0, 2)
    assert "No transform places '/laser'" in listener.notes
    assert listener.fractions[-1] == 1


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
def test_a_ros_2_bags_own_file_will_do(read, record, storage):
    [file] = record(scan(0), scan(1), storage=storage).glob("a*")
    assert [(frame.odometry, frame.image) for frame in read(file)] == [(None, None)] * 2


@pytest.mark.parametrize("heading", [None, 0])
def test_openratslams_layout_needs_no_options(read, record, heading, listener):
    messages = []
    for time, speed, turn_rate in [(0, 9, 9), (1, 2, 0), (2, 0, 0.5)]:
        messages += [
            odometry(time, 0, heading, speed, turn_rate, "/irat_red/odom"),
            compressed(time, "/irat_red/camera/image/compressed"),
            compressed(time, "/overhead/camera/image/compressed", data=[0]),
        ]
    poses = [frame.odometry for frame in read(record(*messages), reporter=listener)]
    assert np.array(poses) == pytest.approx(np.array([(0, 0, 0), (2, 0, 0), (2, 0, 0.5)]))
    assert "twist is integrated" in listener.notes


@pytest.mark.parametrize(
    ("storage", "topic", "kind"),
    [("ros1", "/tf", "tf/msg/tfMessage"), ("mcap", "/tf_static", "tf2_msgs/msg/TFMessage")],
)
def test_a_chain_of_transforms_places_an_upside_down_laser(read, record, storage, topic, kind):
    chain = [
        transform("odom", "base", 50, {"z": 1}),
        transform("/base", "plate", 0.1, {"w": 1}),
        transform("plate", "laser", 0.2, {"x": 1}),
    ]
    bag = record(odometry(0), scan(0), (1, topic, kind, {"transforms": chain}), storage=storage)
    assert read(bag)[0].scan == pytest.approx(np.array([[0.3, -2], [1.3, 0]]), abs=1e-6)


@pytest.mark.parametrize(
    ("encoding", "pixels", "expected"),
    [
        ("mono8", GREY, GREY),
        ("mono16", np.array([[0, 200, 1000]], ">u2"), [[0, 51, 255]]),
        ("rgb8", np.array([[[255, 0, 0]]], np.uint8), [[76]]),
        ("bgra8", np.array([[[255, 0, 0, 9]]], np.uint8), [[29]]),
        ("yuv422", np.dstack([GREY * 0, GREY]), GREY),
        ("bayer_rggb8", np.tile(np.array([[255, 0], [0, 0]], np.uint8), (3, 3)), [[76] * 6] * 6),
    ],
)
def test_raw_images_turn_grey(read, record, encoding, pixels, expected):
    [frame] = read(record(raw(3, pixels, encoding, padding=2)))
    assert np.array_equal(frame.image, expected)
    assert frame.time == EPOCH + 3  # it has no stamp of its own


def test_copies_and_depth_are_passed_over_but_two_cameras_need_a_choice(read, salvage, record):
    bag = record(
        raw(0, GREY, "mono8"),
        raw(0, GREY, "32FC1", "/camera/depth/image"),
        compressed(1),
        compressed(2, "/rear"),
        scan(3),
    )
    assert "several image topics. Give --image-topic one of: /camera" in salvage(bag)[1]
    assert [frame.time - EPOCH for frame in read(bag, topics=Topics(image="rear"))] == [2]
    assert [frame.time - EPOCH for frame in read(bag, topics=Topics(image="none"))] == [3]
    assert "no image topic /scan" in salvage(bag, topics=Topics(image="/scan"))[1]
    assert "'32FC1'" in salvage(bag, topics=Topics(image="/camera/depth/image"))[1]


def test_a_bag_with_nothing_to_see_lists_its_topics(salvage, record):
    assert "nothing to map. Its topics are: /odom" in salvage(record(odometry(0)))[1]


def test_a_bad_image_is_named_after_the_good_ones(salvage, record):
    frames, problem = salvage(record(compressed(0), compressed(1, data=[1, 2]), compressed(2)))
    assert len(frames) == 1
    assert "a.bag, message 2 of /camera/image/compressed: the image is cut short" in problem


def test_bad_odometry_keeps_the_frames_before_it(read, salvage, record):
    bag = record(odometry(0), scan(0), scan(1), odometry(1, 1), odometry(2, math.nan), scan(2))
    frames, problem = salvage(bag)
    assert len(frames) == 2
    assert "message 3 of /odom" in problem
    assert len(read(bag, no_odometry=True)) == 3


@pytest.mark.parametrize("storage", ["ros1", "sqlite3", "mcap"])
def test_any_damage_gives_frames_or_a_message(salvage, record, storage):
    bag = record(*(kind(time) for time in range(3) for kind in (odometry, scan)), storage=storage)
    [file] = bag.glob("a*") if bag.is_dir() else [bag]
    data, rng = file.read_bytes(), np.random.default_rng(0)
    for at in rng.integers(len(data), size=8):
        file.write_bytes(data[:at] + rng.bytes(8) + data[at + 8 :])
        frames, problem = salvage(bag)
        assert frames or str(bag) in problem
    file.write_bytes(data[: len(data) // 2])
    assert str(bag) in salvage(bag)[1]


@pytest.mark.parametrize(
    ("storage", "packing"), [("ros1", None), ("ros1", "LZ4"), ("ros1", "BZ2"), ("mcap", None)]
)
def test_a_recorder_that_was_killed_leaves_the_frames_before(salvage, record, storage, packing):
    pixels = np.tile(GREY, (150, 100))  # three to a chunk
    messages = [each for t in range(9) for each in (odometry(t, t), raw(t, pixels, "mono8"))]
    bag = record(*messages, storage=storage, packing=packing)
    [file] = bag.glob("a*") if bag.is_dir() else [bag]
    (file.parent / "metadata.yaml").unlink(missing_ok=True)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 6 // 10])
    frames, problem = salvage(bag)
    assert 3 <= len(frames) < 9
    assert [frame.odometry.x for frame in frames] == list(range(len(frames)))
    assert np.array_equal(frames[-1].image, pixels)
    assert f"{file}, message " in problem
    assert "reindex" in problem


def test_a_missing_extra_is_named(salvage, record, monkeypatch):
    monkeypatch.setattr(reading, "find_spec", lambda name: None)
    assert "lingodroids[ros]" in salvage(record(scan(0)))[1]
