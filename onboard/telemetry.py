"""What a robot shows the host. It only reads the mind, and does nothing until it is asked."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from lingodroids.core import Envelope, Lane, Output
from lingodroids.games.player import Player
from lingodroids.geometry import Floats
from lingodroids.glimpse import BLOCK_LINKS, LINK_FORMAT, Glimpse, Speech, Watch
from lingodroids.mapping.senses.contrast import Image
from lingodroids.messages import HOST, Heartbeat, Snapshot, WordKind, WordUse
from lingodroids.onboard.navigator import Navigator
from lingodroids.onboard.reflex import Senses

PERIOD_S = 0.2  # at the least, between two glimpses
MAX_BLOCKS = 6  # in one glimpse: 24 kB, so that a survey never waits long behind it
NOTICEABLE_M = 0.03
SPEECH_CHECK = 5  # glimpses, between looks at whether its words have moved with the map
DECIMALS = 2
PANORAMA_WIDTH = 360
ROUTE_POINTS = 200
SILENCE_S = 1.0
BLOCKED_S = 1.5


class Telemetry:
    def __init__(self, navigator: Navigator, player: Player, has_laser: bool) -> None:
        self._navigator, self._player = navigator, player
        sensors = ("base", "sonar", *["laser"] * has_laser, "camera", "microphone")
        self._sensed = dict.fromkeys(sensors, -math.inf)
        self._now = self._unblocked_at = 0.0
        self._image: Image | None = None
        self._hold = ""
        self._heartbeats = self._serial = self._sent_games = 0
        self._watch: Watch | None = None
        self._due = -math.inf
        self._sent_blocks: dict[int, Floats] = {}
        self._sent_speech: Speech | None = None

    def sense(self, now: float, senses: Senses, image: Image | None, has_audio: bool) -> None:
        self._now, sensed = now, self._sensed
        for base in senses.base:
            sensed["base"] = now
            if base.sonar:
                sensed["sonar"] = now
        if senses.scans:
            sensed["laser"] = now
        if image is not None:
            sensed["camera"], self._image = now, image
        if has_audio:
            sensed["microphone"] = now

    def step(self, hold: str, inbox: Sequence[Envelope], out: Output) -> None:
        """`hold` is why the mind forbids all motion."""
        self._hold = hold
        if self._navigator.velocity == (0.0, 0.0) or not self._navigator.is_still:
            self._unblocked_at = self._now
        for sender, message, _ in inbox:
            if isinstance(message, Heartbeat):
                self._heartbeats += 1
            elif isinstance(message, Watch) and sender == HOST:
                self._watch = message
        if self._watch and self._now >= self._due:
            out.send(HOST, self.answer(self._watch), Lane.TELEMETRY)
            self._watch, self._due = None, self._now + PERIOD_S - 1e-6

    def answer(self, watch: Watch) -> Glimpse:
        if watch.seen != self._serial:
            self._sent_blocks, self._sent_speech = {}, None
        self._serial += 1
        navigator, chart = self._navigator, self._navigator.slam.map
        links = chart.poses[:, :2].astype(LINK_FORMAT).take(chart.links.ends, axis=0)
        blocks = [links[start : start + BLOCK_LINKS] for start in range(0, len(links), BLOCK_LINKS)]
        route = navigator.route()
        route = route[:: -math.ceil(len(route) / ROUTE_POINTS) or 1][::-1]  # keeping its goal
        sensors = {name: self._now - at <= SILENCE_S for name, at in self._sensed.items()}
        return Glimpse(
            serial=self._serial,
            time=self._now,
            pose=navigator.slam.pose,
            experiences=len(chart.live),
            blocks=len(blocks),
            changed=self._most_changed(blocks),
            speech=self._new_speech(),
            route=[(x, y) for x, y in route.round(DECIMALS).tolist()],
            stopped_because=self._stopped_because(),
            is_at_rest=sensors["base"] and navigator.is_still,
            sensors=sensors,
            heartbeats=self._heartbeats,
            panorama=b"" if self._image is None else _jpeg(self._image),
            pose_cells=self._pose_cells(),
        )

    def snapshot(self, order: int) -> Snapshot:
        chart, player = self._navigator.slam.map, self._player
        ends = np.searchsorted(chart.live, chart.links.ends)
        return Snapshot(
            order=order,
            experiences=[(x, y) for x, y, _ in chart.poses[chart.live].tolist()],
            born=[chart.born[experience] for experience in chart.live],
            links=[(start, end) for start, end in ends.tolist()],
            uses={kind: player.uses(kind) for kind in WordKind},
            meetings=player.meetings(),
            readings=player.readings(),
        )

    def _most_changed(self, blocks: list[Floats]) -> dict[int, bytes]:
        errors = {}
        for index, block in enumerate(blocks):
            sent = self._sent_blocks.get(index, block[:0])
            errors[index] = np.abs(sent - block).max() if len(sent) == len(block) else math.inf
        worst = sorted(errors, key=lambda index: -errors[index])[:MAX_BLOCKS]
        changed = {index: blocks[index].copy() for index in worst if errors[index] > NOTICEABLE_M}
        kept = {index: sent for index, sent in self._sent_blocks.items() if index < len(blocks)}
        self._sent_blocks = kept | changed
        return {index: block.tobytes() for index, block in changed.items()}

    def _new_speech(self) -> Speech | None:
        sent, games = self._sent_speech, len(self._player.journal)
        if sent and games == self._sent_games and self._serial % SPEECH_CHECK:
            return None
        uses, self._sent_games = {kind: self._player.uses(kind) for kind in WordKind}, games
        if sent and all(_are_alike(uses[kind], sent.uses[kind]) for kind in WordKind):
            return None
        self._sent_speech = Speech(uses, self._player.meetings())
        return self._sent_speech

    def _stopped_because(self) -> str:
        base = self._navigator.base
        if self._hold or base is None:
            return self._hold
        if base.stalled or base.bumped:
            return "collision"
        return "something is in the way" if self._now - self._unblocked_at > BLOCKED_S else ""

    def _pose_cells(self) -> bytes:
        slam = self._navigator.slam
        if not slam.perception:
            return b""
        (side, layers), network = slam.settings.pose_cells, slam.pose_cells
        where = 256 * (network.cells + 0.5) / (side, side, layers)
        activity = 255 * network.activity / network.activity.max()
        return np.column_stack([where, activity]).astype(np.uint8).tobytes()


def _are_alike(a: list[WordUse], b: list[WordUse]) -> bool:
    return len(a) == len(b) and all(
        one.word == other.word and math.dist(one.element, other.element) <= NOTICEABLE_M
        for one, other in zip(a, b, strict=True)
    )


def _jpeg(image: Image) -> bytes:
    scale = min(PANORAMA_WIDTH / image.shape[1], 1)
    small = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.imencode(".jpg", small, (cv2.IMWRITE_JPEG_QUALITY, 80))[1].tobytes()
