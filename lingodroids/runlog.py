"""The run log: an append-only MCAP file of JSON records, which is also the journal."""

import io
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Self

import msgspec
from mcap import records as mcap
from mcap.exceptions import EndOfFile, McapError
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC, Writer

from lingodroids.core import Message
from lingodroids.errors import UserError

FORMAT = "lingodroids"
VERSION = 1
NANOSECONDS = 1_000_000_000


class RunLog:
    """JSON has no infinity or NaN, so a record says None where it has no number."""

    def __init__(self, path: Path) -> None:
        try:
            self._file = path.open("xb")
        except OSError as error:
            raise UserError(f"Cannot create {path}: {error.strerror}. Use another path.") from error
        self._channels: dict[type[Message], int] = {}
        # A chunk would hold records back in memory, where a killed process loses them.
        self._writer = Writer(self._file, use_chunking=False)
        self._writer.start()
        self._writer.add_metadata(FORMAT, {"version": str(VERSION)})
        self._file.flush()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def write(self, now: float, records: Sequence[Message]) -> None:
        """Append the records, and hand them to the operating system before returning."""
        if not records:
            return
        time = round(now * NANOSECONDS)
        for record in records:
            channel = self._channel(type(record))
            self._writer.add_message(channel, time, msgspec.json.encode(record), time)
        self._file.flush()

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                self._writer.finish()  # type: ignore[no-untyped-call]

    def _channel(self, kind: type[Message]) -> int:
        if kind not in self._channels:
            schema = msgspec.json.encode(msgspec.json.schema(kind))
            schema_id = self._writer.register_schema(kind.__name__, "jsonschema", schema)
            self._channels[kind] = self._writer.register_channel(kind.__name__, "json", schema_id)
        return self._channels[kind]


def read_log(path: Path, vocabulary: Sequence[type[Message]]) -> Iterator[tuple[float, Message]]:
    """Each record of a class in the vocabulary, with its time, up to the last whole one."""
    decoders = {kind.__name__: msgspec.json.Decoder(kind) for kind in vocabulary}
    topics: dict[int, str] = {}
    versioned = False
    try:
        for record in _whole_records(path):
            if isinstance(record, mcap.Message):
                if decoder := decoders.get(topics[record.channel_id]):
                    yield record.log_time / NANOSECONDS, decoder.decode(record.data)
            elif isinstance(record, mcap.Metadata) and record.name == FORMAT:
                versioned = True
                if int(record.metadata["version"]) > VERSION:
                    raise UserError(f"{path} is in a newer log format. Upgrade lingodroids.")
            elif isinstance(record, mcap.Channel):
                if not versioned:
                    raise UserError(f"{path} is another program's MCAP file. Give a run's log.")
                topics[record.id] = record.topic
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (McapError, msgspec.DecodeError, struct.error, KeyError, ValueError) as error:
        raise UserError(f"{path} is damaged ({error}). Restore it from a copy.") from error


def _whole_records(path: Path) -> Iterator[mcap.McapRecord]:
    with _WholeReads(io.FileIO(path)) as file:
        if not MCAP0_MAGIC.startswith(file.peek()[: len(MCAP0_MAGIC)]):
            raise UserError(f"{path} is not an MCAP file. Give a run's log.mcap.")
        try:
            yield from StreamReader(file).records
        except EndOfFile:
            return


class _WholeReads(io.BufferedReader):
    """Ends at a short read, which the mcap library would pass off as a whole record."""

    def read(self, size: int | None = -1, /) -> bytes:
        data = super().read(size)
        return data if len(data) == size else b""
