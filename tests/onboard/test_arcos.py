"""The codec and the driver, against what ARIA decoded and sent."""

import contextlib
import json
import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lingodroids.errors import UserError
from lingodroids.geometry import wrap
from lingodroids.onboard import arcos_codec as arcos
from lingodroids.onboard.arcos_codec import Command, Sip, command, frame
from lingodroids.onboard.arcos_config import Config, decode_config, encode_config
from lingodroids.onboard.arcos_driver import ArcosDriver
from lingodroids.onboard.deframer import Deframer

AT_REST = Sip(0, 0, 0, 0, 0, 130, 0, 0, [], 0)
ENABLE, CLOSE = (Command.ENABLE, 1), (Command.CLOSE, 1)
STANDING = [(Command.VEL, 0), (Command.RVEL, 0)]


@pytest.fixture(scope="module")
def traces(shared):
    return {
        path.stem: [json.loads(line) for line in path.read_text().splitlines()]
        for path in (shared / "pioneer/traces").glob("*.jsonl")
    }


def unframe(data):
    return Deframer(arcos.FRAMING).payloads(0, data)


def commands(data):
    return [arcos.decode_command(payload) for payload in unframe(data)]


def sip(**fields):
    return frame(arcos.encode_sip(AT_REST._replace(**fields)))


def shake_hands(driver, now=0.0, subtype="p3dx-sh"):
    """Answer the handshake, and return all that the driver sent."""
    sent = driver.transmit(now - 0.3)  # it listens first
    for reply in (b"\0", b"\1", arcos.encode_identity("test", "Pioneer", subtype)):
        sent += driver.transmit(now)
        driver.receive(now, frame(reply))
    return sent + driver.transmit(now)


def connected(**config):
    driver = ArcosDriver()
    shake_hands(driver)
    driver.receive(0, frame(encode_config(Config(**config))) + sip())
    return driver


def test_every_recorded_status_and_config_packet_decodes_as_aria_did(traces):
    counts = {"status": 0, "config": 0}
    for name, records in traces.items():
        # The driver refuses the stub's p2dx. At rest, only its sonar unit differs from a P3-DX's.
        sonar_unit = 0.268 if name == "serial_already_open" else 1
        driver, latest = ArcosDriver(), [5000] * 16
        shake_hands(driver, subtype="p3dx" if name == "p3dx_wrap" else "p3dx-sh")
        for record in (record for record in records if "aria" in record):
            data, aria = bytes.fromhex(record["hex"]), dict(record["aria"])
            states = driver.receive(record["t"] / 1000, data)
            if "subtype" in aria:
                counts["config"] += 1
                aria["autobaud"] = 2 * aria.pop("reset_baud")
                assert {key: getattr(driver.config, key) for key in aria} == aria
                continue
            counts["status"] += 1
            (state,), raw = states, arcos.decode_sip(*unframe(data))
            turned = math.radians(aria.pop("th"))
            assert abs(wrap(state.pose.heading - turned)) < math.radians(0.01)
            assert state.speed == pytest.approx((aria["vl"] + aria["vr"]) / 2000)
            assert state.stalled == bool(aria["stall"] & 0x0101)
            assert not state.bumped
            for disc, mm in raw.sonar:
                latest[disc] = round(mm * sonar_unit)
            assert aria.pop("sonar", None) == (latest if raw.sonar else None)
            assert state.sonar == [
                (disc, latest[disc] / 1000 if latest[disc] < 5000 else math.inf)
                for disc, _ in raw.sonar
            ]
            aria["stall"] &= 0xFFFF
            ours = {
                "x": state.pose.x * 1000,
                "y": state.pose.y * 1000,
                "vl": raw.left,
                "vr": raw.right,
                "rotvel": math.degrees(state.turn_rate),
                "volts": state.volts,
                "stall": raw.stall,
                "flags": raw.flags,
                "motors": int(state.motors_on),
            }
            assert {key: ours[key] for key in aria} == pytest.approx(aria, abs=0.01)
    assert counts == {"status": 805, "config": 4}


def test_every_integer_command_has_arias_bytes(traces):
    checked = 0
    for record in traces["commands"]:
        call, *arguments = re.split(r"[(,]", record["call"][:-1])
        if call.startswith("comStr"):
            continue  # nothing here sends a string
        number, *values = map(int, arguments)
        if call == "com2Bytes":
            values = [values[0] * 256 + values[1] % 256]
        assert command(number, *values).hex() == record["hex"]
        checked += 1
    assert checked == 21


def test_the_driver_sends_only_bytes_that_aria_sent(traces):
    aria = {
        record["hex"]
        for records in traces.values()
        for record in records
        if record.get("dir") == "tx" or "call" in record
    }
    driver = ArcosDriver()
    sent = shake_hands(driver)
    # These tops hold the accelerations to the values that ARIA was recorded sending.
    driver.receive(0, frame(encode_config(Config(trans_acc_top=300, rot_acc_top=100))) + sip())
    for step, (speed, degrees) in enumerate(
        [(0, 0), (0.3, 60), (-0.3, -60), (0.7, -45), (-1.2, 0)]
    ):
        driver.drive(speed, math.radians(degrees))
        sent += driver.transmit(step / 20)
    sent += driver.transmit(5) + b"".join(driver.farewell) + connected(autobaud=2).transmit(0)
    frames = [frame(payload) for payload in unframe(sent)]
    assert b"".join(frames) == sent
    assert {data.hex() for data in frames} <= aria
    assert {number for number, _ in commands(sent)} == {0, 1, 2, 4, 5, 11, 18, 21, 23, 28, 29, 50}


def test_the_packets_from_physical_robots_decode(traces):
    records = {record["id"]: record for record in traces["physical"]}
    (payload,) = unframe(bytes.fromhex(records["p2-sip"]["hex"]))
    packet, expected = arcos.decode_sip(payload), records["p2-sip"]["decoded"]
    assert packet.decivolts / 10 == expected["volts"]
    assert packet.stall == expected["stall_word"]
    assert [list(reading) for reading in packet.sonar] == expected["sonar_raw"]

    prefix = records["p3dx-sh-config-prefix"]
    config = decode_config(bytes.fromhex(prefix["hex"])[3:])
    expected = {key: value for key, value in prefix["decoded"].items() if key != "count_byte"}
    assert {key: getattr(config, key) for key in expected} == expected


def test_the_recorded_open_server_is_closed_and_then_refused_as_a_p2dx(traces):
    stub = [bytes.fromhex(r["hex"]) for r in traces["serial_already_open"] if r.get("dir") == "rx"]
    driver, sent = ArcosDriver(), b""
    with pytest.raises(UserError, match="p2dx"):
        for now, reply in zip([0, 2, 2.1, 2.2], stub, strict=False):
            sent += driver.transmit(now)
            assert driver.receive(now, reply) == []
            sent += driver.transmit(now) + driver.transmit(now)
    assert sent == command(*CLOSE) + command(0) + command(1) + command(2)


def test_the_rate_changes_as_in_arias_recording(traces):
    records = [record for record in traces["p3dx_sh_serial"] if "hex" in record]
    driver, sent = ArcosDriver(), []
    driver.transmit(-1)
    for record in (record for record in records if record["dir"] == "rx"):
        now = record["t"] / 1000
        sent += [(frame(each).hex(), driver.baud) for each in unframe(driver.transmit(now))]
        driver.receive(now, bytes.fromhex(record["hex"]))
    aria = [(record["hex"], record["baud"]) for record in records if record["dir"] == "tx"]
    assert sent[:6] == aria[1:7]
    assert {baud for _, baud in sent[6:]} == {aria[7][1]} == {38400}


def test_a_silent_port_is_tried_at_each_of_arias_rates(traces):
    driver = ArcosDriver()
    sent = {(driver.transmit(tick / 10).hex(), driver.baud) for tick in range(60)}
    aria = {(record.get("hex"), record.get("baud")) for record in traces["serial_no_reply"]}
    for data in (command(0), command(*CLOSE)):
        assert {baud for text, baud in sent if text == data.hex()} == set(arcos.BAUD_RATES)
    assert {each for each in sent if each[0] == command(*CLOSE).hex()} < aria


words, signed = st.integers(0, 65535), st.integers(-32767, 32767)
readings = st.lists(st.tuples(st.integers(0, 255), words), max_size=16)


@given(st.tuples(*[words] * 2, *[signed] * 3, *[words] * 3, readings, st.none() | signed))
def test_a_sip_round_trips_whatever_follows_it(fields):
    packet = Sip(*fields)
    extra = b"" if packet.rotation is None else b"newer firmware"
    assert arcos.decode_sip(arcos.encode_sip(packet) + extra) == packet


@given(st.integers(0, 255), signed)
def test_a_command_round_trips(number, argument):
    assert commands(command(number, argument)) == [(number, argument)]


@given(st.binary(max_size=150))
def test_any_config_round_trips_once_decoded(body):
    config = decode_config(b"\x20" + body)
    assert decode_config(encode_config(config)) == config


@given(st.lists(st.tuples(st.sampled_from(b"\x02\x20\x32\x33"), st.binary(max_size=120))))
def test_the_driver_survives_any_well_framed_packet(packets):
    driver = connected()
    for kind, body in packets:
        with contextlib.suppress(UserError):  # an unknown subtype
            for state in driver.receive(0, frame(bytes([kind]) + body)):
                assert all(disc < 16 for disc, _ in state.sonar)
        driver.transmit(0)


packets = st.builds(
    lambda kind, body: frame(bytes([kind]) + body),
    st.sampled_from(b"\0\1\x20\x32\x33\x90"),
    st.just(b"") | st.binary(max_size=120),
)


@settings(max_examples=200)
@given(st.booleans(), st.lists(st.tuples(st.floats(0, 3), packets | st.binary())))
def test_no_stream_makes_the_driver_send_an_unasked_motion(was_connected, arrivals):
    driver, now = connected() if was_connected else ArcosDriver(), 0.0
    for pause, data in arrivals:
        now += pause
        for state in driver.receive(now, data):
            assert state.pose.length <= 2 * now + len(arrivals)
        for number, argument in commands(driver.transmit(now)):
            assert number in (0, 1, 2, 4, 5, 18, 23, 28, 29, 50) or (number, argument) in STANDING
        assert driver.baud in arcos.BAUD_RATES


def test_a_leap_that_passes_the_checksum_is_dropped_and_a_new_frame_is_adopted():
    driver = connected()
    xs = [10, 9000, 20, 15000, 15010, 15020]
    states = [state for x in xs for state in driver.receive(0, sip(x=x))]
    assert [state.pose.x for state in states] == pytest.approx([0.01, 0.02, 0.03, 0.04])


def test_accelerations_are_set_before_the_motors_are_enabled():
    assert commands(connected(trans_acc_top=600, rot_acc_top=300).transmit(0)) == [
        *STANDING,
        (Command.SETA, -600),
        (Command.SETA, 500),
        (Command.SETRA, -150),
        (Command.SETRA, 150),
        (Command.SONAR, 1),
        ENABLE,
    ]


def test_without_config_it_carries_on_and_asks_again():
    driver = ArcosDriver()
    shake_hands(driver)
    driver.receive(0.9, sip())
    assert commands(driver.transmit(0.9)) == [(Command.CONFIG, 1)]
    assert {(Command.SETA, -800), (Command.CONFIG, 1), ENABLE} < set(commands(driver.transmit(1)))


def test_velocities_are_spaced_and_repeated_but_a_stop_goes_at_once():
    driver = connected()
    driver.transmit(0)
    driver.drive(50, -1)
    velocity = [(Command.VEL, 32767), (Command.RVEL, -57)]
    sent = [commands(driver.transmit(now)) for now in (0.01, 0.05, 0.1, 0.15)]
    assert sent == [[], velocity, [], velocity]
    driver.drive(0, 0)
    assert [commands(driver.transmit(now)) for now in (0.151, 0.2, 0.25)] == [
        STANDING,
        [],
        STANDING,
    ]


def test_motors_stopped_by_hand_stay_off_even_after_a_reconnection():
    driver = connected()
    driver.receive(0, sip(flags=arcos.STOP_PRESSED) + sip())
    assert ENABLE not in commands(driver.transmit(0))
    shake_hands(driver, now=3)  # the controller was reset
    driver.receive(3, frame(encode_config(Config())) + sip())
    assert ENABLE not in commands(driver.transmit(3))
    driver.receive(3, sip(flags=arcos.MOTORS_ON) + sip())
    assert ENABLE in commands(driver.transmit(3.5))


@pytest.mark.parametrize(
    ("stall", "bumped"), [(1 << 9, True), (1 << 13, True), (1 << 14, False), (1 << 1, False)]
)
def test_only_fitted_bumpers_count(stall, bumped):
    (state,) = connected(front_bumps=5).receive(0, sip(stall=stall))
    assert (state.bumped, state.stalled) == (bumped, False)


def test_older_firmware_gives_its_turn_rate_by_its_wheels():
    (state,) = connected().receive(0, sip(left=-100, right=100, rotation=None))
    assert state.turn_rate == pytest.approx(0.56)


def test_a_close_that_is_taken_for_the_last_step_connects():
    """AMRISim answers so, if it starts while the driver is searching."""
    driver = ArcosDriver()
    assert [commands(driver.transmit(now)) for now in (0, 0.3, 0.9)] == [[], [(0, 0)], [CLOSE]]
    driver.receive(1, frame(arcos.encode_identity("AMRISim", "Pioneer", "p3dx-sh")))
    assert (Command.OPEN, 1) in commands(driver.transmit(1))
