"""The run log: an append-only MCAP file of JSON records, which is also the journal."""

import io
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Self, cast

import msgspec
from mcap import records as mcap
from mcap.exceptions import EndOfFile, McapError
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC, Writer

from lingodroids import disk
from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.messages import HOST

LOG = "log.mcap"
FORMAT = "lingodroids"
VERSION = 1
NANOSECONDS = 1_000_000_000


class RunLog:
    """JSON has no infinity or NaN, so a record says None where it has no number."""

    def __init__(self, path: Path, resume: bool = False) -> None:
        """To `resume` is to add to any log that is there, after its last whole record."""
        try:
            self._file = disk.open_patiently(path, "a" if resume else "x")
        except OSError as error:
            raise UserError(f"Cannot create {path}: {error.strerror}. Use another path.") from error
        self._channels: dict[str, int] = {}
        self._tape = _Tape()
        # A chunk would hold records back in memory, where a killed process loses them.
        self._writer = Writer(cast(IO[bytes], self._tape), use_chunking=False)
        with ExitStack() as failure:
            failure.callback(self._file.close)
            _claim(self._file, path)
            is_begun = self._wind_on(path)
            failure.pop_all()
        self._file.truncate(self._tape.tell() if is_begun else 0)
        self._tape.file = self._file
        if not is_begun:
            self._writer.start()
            self._writer.add_metadata(FORMAT, {"version": str(VERSION)})
        self.sync()
        disk.sync_folder(path.parent)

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

    def sync(self) -> None:
        """Wait until every record would outlast a power cut."""
        disk.sync(self._file)

    def close(self) -> None:
        if not self._file.closed:
            with self._file:
                self._writer.finish()  # type: ignore[no-untyped-call]
                self.sync()

    def _channel(self, kind: type[Message]) -> int:
        if (topic := kind.__name__) not in self._channels:
            schema = msgspec.json.encode(msgspec.json.schema(kind))
            schema_id = self._writer.register_schema(topic, "jsonschema", schema)
            self._channels[topic] = self._writer.register_channel(topic, "json", schema_id)
        return self._channels[topic]

    def _wind_on(self, path: Path) -> bool:
        """The mcap library cannot append, so it writes what is there once more, to nowhere."""
        writer, is_begun = self._writer, False
        for record in _records(path):
            match record:
                case mcap.Message():
                    time = record.log_time
                    writer.add_message(record.channel_id, time, record.data, time)
                case mcap.Header():
                    header = record
                case mcap.Metadata():
                    writer.start(header.profile, header.library)
                    writer.add_metadata(record.name, record.metadata)
                    is_begun = True
                case mcap.Schema():
                    schema = record
                case mcap.Channel(topic=topic):
                    schema_id = writer.register_schema(topic, schema.encoding, schema.data)
                    self._channels[topic] = writer.register_channel(topic, "json", schema_id)
        return is_begun


class _Tape:
    """Counts what is written, and passes it on once it has a file."""

    def __init__(self) -> None:
        self.file: io.BufferedWriter | None = None
        self._length = 0

    def write(self, data: bytes) -> None:
        self._length += len(data)
        if self.file:
            self.file.write(data)

    def tell(self) -> int:
        return self._length


def robot_folders(path: Path) -> list[Path]:
    """Those with a log: in a run's folder, or this one if it is a robot's."""
    logs = [path / LOG] if (path / LOG).is_file() else sorted(path.glob(f"*/{LOG}"))
    return [log.parent for log in logs if log.parent.name not in (HOST, "truth")]


def check_idle(path: Path) -> None:
    """Refuse a log that a program is still writing."""
    with path.open("rb") as file:
        _claim(file, path)


def _claim(file: IO[bytes], path: Path) -> None:
    disk.claim(file, f"Another program is writing {path}")


def read_log(path: Path, vocabulary: Sequence[type[Message]]) -> Iterator[tuple[float, Message]]:
    """Each record of a class in the vocabulary, with its time, up to the last whole one."""
    decoders = {kind.__name__: msgspec.json.Decoder(kind) for kind in vocabulary}
    topics: dict[int, str] = {}
    with _explaining(path):
        for record in _records(path):
            if isinstance(record, mcap.Message):
                if decoder := decoders.get(topics[record.channel_id]):
                    yield record.log_time / NANOSECONDS, decoder.decode(record.data)
            elif isinstance(record, mcap.Channel):
                topics[record.id] = record.topic


def end_time(path: Path) -> float:
    """When the last whole record was written."""
    times = (record.log_time for record in _records(path) if isinstance(record, mcap.Message))
    return max(times, default=0) / NANOSECONDS


def write_log(path: Path, records: Iterable[tuple[float, Message]]) -> None:
    disk.make_folder(path.parent)
    with RunLog(path) as log:
        for time, record in records:
            log.write(time, [record])


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise UserError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    except (McapError, msgspec.DecodeError, struct.error, KeyError, ValueError) as error:
        raise UserError(f"{path} is damaged ({error}). Restore it from a copy.") from error


def _records(path: Path) -> Iterator[mcap.McapRecord]:
    """The whole records before the summary."""
    versioned = False
    with _explaining(path), _WholeReads(path) as file, suppress(EndOfFile):
        if not MCAP0_MAGIC.startswith(file.peek()[: min(len(MCAP0_MAGIC), file.left)]):
            raise UserError(f"{path} is not an MCAP file. Give a run's log.mcap.")
        for record in StreamReader(file).records:
            if isinstance(record, mcap.DataEnd):
                return
            if isinstance(record, mcap.Metadata) and record.name == FORMAT:
                versioned = True
                if int(record.metadata["version"]) > VERSION:
                    raise UserError(f"{path} is in a newer log format. Upgrade lingodroids.")
            elif not versioned and not isinstance(record, mcap.Header):
                raise UserError(f"{path} is another program's MCAP file. Give a run's log.")
            yield record


class _WholeReads(io.BufferedReader):
    """Ends at a short read, which the mcap library would pass off as a whole record."""

    def __init__(self, path: Path) -> None:
        super().__init__(io.FileIO(path))
        # A power cut can leave zeros where the last writes were to go. No JSON ends in one.
        self.left = self.seek(0, io.SEEK_END)
        while self.left:
            start = self.seek(max(self.left - io.DEFAULT_BUFFER_SIZE, 0))
            self.left = start + len(super().read(self.left - start).rstrip(b"\0"))
            if self.left > start:
                break
        self.seek(0)

    def read(self, size: int | None = -1, /) -> bytes:
        self.left -= size or 0
        return super().read(size) if self.left >= 0 else b""
