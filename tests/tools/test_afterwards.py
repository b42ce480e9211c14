"""`report` and `export`, on a small field run whose host was killed."""

import math
from pathlib import Path

import cv2
import msgspec
import numpy as np
import pytest
from mcap.reader import make_reader
from PIL import Image
from rosbags.highlevel import AnyReader

from lingodroids.errors import UserError
from lingodroids.games.messages import Request, Response, Trip
from lingodroids.geometry import Pose
from lingodroids.host.agenda import Stage
from lingodroids.host.journal import GamePlayed, GoToPlayed, Note, Surveyed
from lingodroids.mapping.ratslam import MappingSettings, RatSlam
from lingodroids.mapping.recordings.runs import RecordedFrame
from lingodroids.mapping.storage import save_map
from lingodroids.messages import Game, Play, Snapshot, WordKind, WordUse
from lingodroids.onboard.past import Diary, Past
from lingodroids.runlog import RunLog, write_log
from lingodroids.sim.rooms import Rooms
from lingodroids.sim.world import BUILT_IN, read_floor_plan
from lingodroids.tools.analysis.export import export
from lingodroids.tools.analysis.floor_plan import fit, read_plan
from lingodroids.tools.analysis.report import report
from lingodroids.tools.site import Robot, SiteSettings

ROBOTS = ("ann", "bob-2")
NOTE = "=1+1 <script>büro</script>"
PICTURE = np.random.default_rng(0).integers(0, 255, (40, 240), np.uint8)


@pytest.fixture
def killed(tmp_path):
    """Only the first robot's folder was collected."""
    folder = tmp_path / "run"
    robots = {name: Robot(address=f"127.0.0.1:{7001 + k}") for k, name in enumerate(ROBOTS)}
    links, points = [(0, 1), (1, 2)], [(0.0, 0.0), (3.0, 0.0), (3.0, 2.0)]
    uses = {WordKind.TOPONYM: [WordUse("kuzo", points[1])]}
    snapshot = Snapshot(1, points, [0.0] * 3, links, uses, {})
    named, went = (Play(1, 60.0, 1, kind, *ROBOTS, 0.0) for kind in ("my-game", Game.GO_TO))
    trip = Trip(1, "kuzo", began=True, found=True, heard=True)
    journal = [
        GamePlayed(Stage.EXPLORATION, 0.0, named, Response(Request(1, "my-game", ()), "kuzo")),
        *(Surveyed(Stage.EXPLORATION, robot, snapshot) for robot in ROBOTS),
        GoToPlayed(Stage.INITIAL, 2.0, 3.0, went, False, trip, trip),
        *(Note(4.0, NOTE), Note(5.0, "lost in the kill")),
    ]
    write_log(folder / "host" / "log.mcap", enumerate(journal))
    whole = (folder / "host" / "log.mcap").read_bytes()
    (folder / "host" / "log.mcap").write_bytes(whole[: whole.index(b"lost in")])
    settings = SiteSettings(host="127.0.0.1:7000", robots=robots)
    (folder / "settings.toml").write_bytes(msgspec.toml.encode(settings))

    (folder / "ann").mkdir()
    slam = RatSlam(MappingSettings())
    diary = Diary(Past(slam), None)
    with RunLog(folder / "ann" / "log.mcap") as log:
        for time in (1.0, 2.0, 3.0):
            pose = Pose(0.2 * (time - 1), 0.0, 0.1 * (time - 1))
            slam.update(time, pose, PICTURE if time == 1 else None)
            log.write(time, [RecordedFrame.of(time, pose, PICTURE, np.array([[1.5, -2.0]]))])
        log.write(3.0, diary.track())
    save_map(slam, folder / "ann" / "map.npz")
    return folder


def test_the_report_of_a_killed_run_has_figures_for_print(killed, capsys):
    report([killed])
    page = (killed / "report.html").read_text(encoding="utf-8")
    for text in ("stopped early", "my-game", "=1+1 &lt;script&gt;büro", "20.7 to 100.0%; chance "):
        assert text in page
    assert "lost in" not in page
    assert "1 of 1 (100%; 21-100%)" in capsys.readouterr().out
    names = ("plan-ann", "toponyms-ann", "toponyms-bob-2", "initial_go_to", "go_to")
    figures = {path.name: path.read_bytes() for path in (killed / "figures").iterdir()}
    assert set(figures) == {f"{name}.{form}" for name in names for form in ("svg", "pdf")}
    assert not any(b"/Type3" in data or b"<image" in data for data in figures.values())


def test_rosbags_reads_the_export(killed):
    export(killed)
    topics = {}
    with AnyReader([killed / "rosbag"]) as bag:
        times = [time for _, time, _ in bag.messages()]
        for connection, _, data in bag.messages():
            topics.setdefault(connection.topic, []).append(
                bag.deserialize(data, connection.msgtype)
            )
    assert times == sorted(times)
    last = topics["/ann/pose"][-1]
    assert (last.header.stamp.sec, last.header.frame_id) == (3, "ann/map")
    heading = 2 * math.atan2(last.pose.orientation.z, last.pose.orientation.w)
    assert (last.pose.position.x, heading) == pytest.approx((0.4, 0.2), abs=0.01)
    assert topics["/ann/odometry"][1].pose.pose.position.x == pytest.approx(0.2)
    assert (cv2.imdecode(topics["/ann/panorama/compressed"][0].data, 0) == PICTURE).all()
    assert topics["/ann/scan"][0].data.view("<f4").tolist() == [1.5, -2, 0]
    lines, word = topics["/bob_2/map"][0].markers
    assert (len(lines.points), word.text, word.pose.position.x) == (4, "kuzo", 3)
    frames = [each.child_frame_id for each in topics["/tf_static"][0].transforms]
    assert frames == ["ann/map", "bob_2/map"]
    odometry = topics["/ann/odometry"][1]
    [link] = [
        link
        for each in topics["/tf"]
        for link in each.transforms
        if (link.header.stamp, link.child_frame_id)
        == (odometry.header.stamp, odometry.header.frame_id)
    ]
    assert link.header.frame_id == odometry.child_frame_id
    shift, at = link.transform.translation, odometry.pose.pose
    way_back = Pose(shift.x, shift.y, 2 * math.asin(link.transform.rotation.z))
    wheels = Pose(at.position.x, at.position.y, 2 * math.asin(at.orientation.z))
    assert wheels.then(way_back) == pytest.approx(Pose())
    assert [each.data for each in topics["/notes"]] == [NOTE]
    with pytest.raises(UserError, match="exists already"):
        export(killed)


def test_the_mcap_library_reads_a_log(killed):
    with (killed / "ann" / "log.mcap").open("rb") as file:
        read = list(make_reader(file, validate_crcs=True).iter_messages(["RecordedFrame"]))
    assert [msgspec.json.decode(message.data)["time"] for *_, message in read] == [1, 2, 3]
    assert {(schema.encoding, channel.message_encoding) for schema, channel, _ in read} == {
        ("jsonschema", "json")
    }


def test_a_map_finds_its_place_on_a_plan_and_on_a_picture_of_it(tmp_path):
    rooms, frame = Rooms(read_floor_plan("office"), False, 0.5), Pose(2.0, -9.0, 2.2)
    floor = rooms.points[rooms.labels == rooms.at((4.6, 4.7))][::7]
    own = frame.inverse().carry(floor)
    drawn = read_plan(BUILT_IN["office"], None)
    ink = np.zeros((300, 320, 4), np.uint8)  # black on nothing, at 20 pixels to the metre
    ends = (drawn.faces.reshape(-1, 2, 2) + np.array((1, 5))) * (20, -20) + (0, 300)
    cv2.polylines(ink, list(ends.astype(np.int32)), False, (0, 0, 0, 255))
    Image.fromarray(ink).save(tmp_path / "plan.png")
    for plan, corner in ((drawn, (0, 0)), (read_plan(tmp_path / "plan.png", 16.0), (1, 5))):
        laid = fit(np.stack([own, own], axis=1), plan).carry(own)
        assert np.abs(laid - corner - floor).max() < 0.25


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"floor_plan": Path("run/settings.toml")}, "unknown field"),
        ({"floor_plan": Path("run/host/log.mcap")}, "as a floor plan"),
        ({"floor_plan": Path("plan.png")}, "--plan-width"),
        ({"plan_width": 9.0}, "--floor-plan"),
        ({"out": Path("run")}, "not empty"),
    ],
)
def test_a_mistake_is_named(killed, monkeypatch, options, cause):
    monkeypatch.chdir(killed.parent)
    Image.fromarray(PICTURE).save("plan.png")
    with pytest.raises(UserError, match=cause):
        report([killed], **options)
    with pytest.raises(UserError, match="not a run"):
        report([killed, killed / "ann"])
