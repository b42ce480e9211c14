"""A bag's index is at its end, so one that was cut short is read by copying its whole messages."""

import bz2
import io
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import lz4.frame
from mcap.reader import NonSeekingReader
from mcap.writer import Writer as McapWriter
from rosbags.rosbag1 import Writer as Ros1Writer
from rosbags.typesys.msg import normalize_msgtype

# From the ROS 1 bag format, version 2.0.
MESSAGE, CHUNK, CONNECTION = b"\x02", b"\x05", b"\x07"
UNPACKERS: dict[bytes, Callable[[bytes], bytes]] = {
    b"bz2": bz2.decompress,
    b"lz4": lz4.frame.decompress,
}


def rescue(path: Path, copy: Path) -> int:
    """Copy the messages before the first damage to a sound bag, and count them."""
    copier = {".bag": _copy_ros1, ".mcap": _copy_mcap}.get(path.suffix)
    count = 0
    if copier:
        with path.open("rb") as file, suppress(Exception):  # damage can raise anything
            for _ in copier(file, copy):
                count += 1
    return count


def _copy_mcap(file: BinaryIO, copy: Path) -> Iterator[None]:
    channels: dict[int, int] = {}
    writer = McapWriter(str(copy))
    writer.start(profile="ros2")
    try:
        for schema, channel, message in NonSeekingReader(file).iter_messages(log_time_order=False):
            if schema and channel.id not in channels:
                kind = writer.register_schema(schema.name, schema.encoding, schema.data)
                channels[channel.id] = writer.register_channel(
                    channel.topic, channel.message_encoding, kind
                )
            writer.add_message(
                channels[channel.id], message.log_time, message.data, message.publish_time
            )
            yield
    finally:
        writer.finish()  # type: ignore[no-untyped-call]


def _copy_ros1(file: BinaryIO, copy: Path) -> Iterator[None]:
    topics, connections = {}, {}
    file.readline(len("#ROSBAG V2.0\n"))
    with Ros1Writer(copy) as writer, suppress(Exception):  # the writer indexes only on success
        for header, data in _records(file):
            if header["op"] == CONNECTION:
                topic = topics[header["conn"]] = header["topic"].decode()
                about = {key: value.decode() for key, value in _fields(data).items()}
                if topic not in connections:
                    connections[topic] = writer.add_connection(
                        topic,
                        normalize_msgtype(about["type"]),
                        msgdef=about["message_definition"],
                        md5sum=about["md5sum"],
                    )
            elif header["op"] == MESSAGE and data:
                seconds, nanoseconds = struct.unpack("<II", header["time"])
                writer.write(
                    connections[topics[header["conn"]]], seconds * 10**9 + nanoseconds, data
                )
                yield


def _records(file: BinaryIO) -> Iterator[tuple[dict[str, bytes], bytes]]:
    while header := _fields(_block(file)):
        if header["op"] != CHUNK:
            yield header, _block(file)
        elif unpack := UNPACKERS.get(header["compression"]):
            yield from _records(io.BytesIO(unpack(_block(file))))
        else:
            file.read(4)  # a plain chunk's records follow, whether or not it was finished


def _fields(header: bytes) -> dict[str, bytes]:
    file = io.BytesIO(header)
    pairs = (field.partition(b"=") for field in iter(lambda: _block(file), b""))
    return {name.decode(): value for name, _, value in pairs}


def _block(file: BinaryIO) -> bytes:
    """Bytes that follow their length. At the end of the file there are none."""
    length = int.from_bytes(file.read(4), "little")
    if len(data := file.read(length)) < length:
        raise EOFError
    return data
