import json
from typing import NamedTuple

import msgspec
import pytest
from mcap.reader import make_reader
from mcap.writer import Writer

from lingodroids import runlog
from lingodroids.core import Message
from lingodroids.errors import UserError
from lingodroids.runlog import RunLog, read_log


class Point(NamedTuple):
    x: float
    y: float


class Word(Message, frozen=True):
    text: str


class Lesson(Message, frozen=True):
    word: Word
    route: tuple[Point, ...]
    uses: dict[int, list[float | None]]


ENTRIES = [
    (0.0, Word("kuzo")),
    (0.1, Lesson(Word("pifé"), (Point(1, 2.5),), {3: [0.1, None]})),
    (7200.3, Word("reya")),
]


@pytest.fixture
def path(tmp_path):
    with RunLog(tmp_path / "log.mcap") as log:
        for now, record in ENTRIES:
            log.write(now, [record])
    return tmp_path / "log.mcap"


def test_records_in_the_vocabulary_come_back_in_order(path):
    assert list(read_log(path, [Word, Lesson])) == ENTRIES
    assert list(read_log(path, [Lesson])) == [ENTRIES[1]]


def test_a_log_cut_anywhere_keeps_every_finished_write(tmp_path):
    path, ends = tmp_path / "log.mcap", []
    with RunLog(path) as log:
        for now, record in ENTRIES:
            log.write(now, [record])
            ends.append(path.stat().st_size)
    with path.open("r+b") as file:
        for length in reversed(range(path.stat().st_size)):
            file.truncate(length)
            whole = sum(end <= length for end in ends)
            assert list(read_log(path, [Word, Lesson])) == ENTRIES[:whole]


@pytest.mark.parametrize("zeros", [0, 20_000])
def test_a_log_cut_by_a_power_loss_opens_and_can_be_added_to(path, zeros):
    whole, more = path.read_bytes(), [(7201.0, ENTRIES[1][1]), (7202.0, Word("jaro"))]
    ends = [whole.index(msgspec.json.encode(r)) + len(msgspec.json.encode(r)) for _, r in ENTRIES]
    for length in [*range(0, len(whole), 23), *ends, len(whole)]:
        path.write_bytes(whole[:length] + bytes(zeros))
        kept = ENTRIES[: sum(end <= length for end in ends)]
        assert list(read_log(path, [Word, Lesson])) == kept
        with RunLog(path, resume=True) as log:
            for now, record in more:
                log.write(now, [record])
        assert list(read_log(path, [Word, Lesson])) == kept + more
        with path.open("rb") as file:
            reader = make_reader(file, validate_crcs=True)
            assert reader.get_summary().statistics.message_count == len(kept + more)
            assert len(list(reader.iter_messages())) == len(kept + more)


def test_two_programs_cannot_add_to_one_log(path):
    with RunLog(path, resume=True), pytest.raises(UserError, match="Another program"):
        RunLog(path, resume=True)
    assert list(read_log(path, [Word, Lesson])) == ENTRIES


def test_the_standard_reader_sees_json_and_schemas(path):
    with path.open("rb") as file:
        schema, channel, message = next(make_reader(file).iter_messages(topics=["Word"]))
    assert (schema.encoding, channel.message_encoding) == ("jsonschema", "json")
    assert "text" in json.loads(schema.data)["$defs"]["Word"]["properties"]
    assert json.loads(message.data) == {"type": "Word", "text": "kuzo"}


def test_a_log_is_never_overwritten(path):
    with pytest.raises(UserError, match=r"log\.mcap: File exists"):
        RunLog(path)
    assert list(read_log(path, [Word, Lesson])) == ENTRIES


def write_foreign_mcap(path):
    writer = Writer(str(path), use_chunking=False)
    writer.start()
    writer.register_channel("Word", "json", 0)
    writer.finish()


@pytest.mark.parametrize(
    ("spoil", "complaint"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_text("hi"), "not an MCAP file"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b'"kuzo"', b"123456")), "damaged"),
        (write_foreign_mcap, "another program's"),
    ],
)
def test_an_unreadable_log_is_named(path, spoil, complaint):
    spoil(path)
    with pytest.raises(UserError, match=rf"log\.mcap.*{complaint}"):
        list(read_log(path, [Word]))


def test_a_newer_format_is_refused(path, monkeypatch):
    monkeypatch.setattr(runlog, "VERSION", runlog.VERSION - 1)
    with pytest.raises(UserError, match=r"log\.mcap is in a newer log format"):
        list(read_log(path, [Word]))
