import tracemalloc

import numpy as np
import pytest
import soundfile

from lingodroids.dtmf import tones
from lingodroids.errors import UserError
from lingodroids.tools.dtmf_command import decode, encode

KEYS = "0012*#ABCD"


def keys_at(rate):
    return tones.encode(KEYS, rate, 0.05, 0.05)


@pytest.fixture
def decoded(tmp_path, capsys):
    def decoded(samples, rate, subtype="PCM_16", kind="WAV"):
        soundfile.write(tmp_path / "in.wav", samples, rate, subtype, format=kind)
        decode(tmp_path / "in.wav")
        return capsys.readouterr().out

    return decoded


def test_the_commands_undo_each_other(run, tmp_path):
    assert run("dtmf", "encode", KEYS.lower(), "keys é.wav", cwd=tmp_path).returncode == 0
    result = run("dtmf", "decode", "keys é.wav", cwd=tmp_path)
    assert (result.returncode, result.stdout, result.stderr) == (0, KEYS + "\n", "")


@pytest.mark.parametrize("kind", ["WAV", "WAVEX", "RF64"])
@pytest.mark.parametrize(
    "subtype", ["PCM_U8", "PCM_16", "PCM_24", "PCM_32", "FLOAT", "DOUBLE", "ULAW", "ALAW"]
)
def test_every_sample_format_is_read(decoded, subtype, kind):
    assert decoded(keys_at(44_100), 44_100, subtype, kind) == KEYS + "\n"


@pytest.mark.parametrize("gains", [(1, 1), (1, 0), (0, 1), (1, -1), (0, 0, 0, 0.01, 1, 0)])
def test_keys_are_found_on_any_channel(decoded, gains):
    assert decoded(np.outer(keys_at(48_000), gains), 48_000) == KEYS + "\n"


@pytest.mark.parametrize("scale", [1e-4, 2**15, 2**31])
def test_floats_on_any_scale_and_with_holes_are_read(decoded, scale):
    samples = keys_at(8000) * scale
    samples[[100, 900]] = np.nan, np.inf
    assert decoded(samples, 8000, "FLOAT") == KEYS + "\n"


def test_a_file_without_digits_gives_an_empty_line(decoded):
    assert decoded(np.zeros(0), 8000) == "\n"


def test_a_recording_that_was_cut_off_gives_the_digits_so_far(tmp_path, capsys):
    encode("1234", file := tmp_path / "cut.wav")
    file.write_bytes(file.read_bytes()[:6001])
    decode(file, times=True)
    times, keys = zip(*map(str.split, capsys.readouterr().out.splitlines()), strict=True)
    assert keys == ("1", "2")
    assert list(map(float, times)) == pytest.approx([0, 0.2], abs=0.02)


def test_memory_does_not_grow_with_the_file(tmp_path, capsys):
    encode("1" * 100, file := tmp_path / "long.wav", gap_ms=10_000)
    decode(file)
    tracemalloc.start()
    decode(file)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert capsys.readouterr().out.split() == ["1" * 100] * 2
    assert peak < file.stat().st_size / 10


@pytest.mark.parametrize(
    "content, cure", [(None, "Check the path"), (b"", "WAV file"), (b"RIFF and then", "WAV file")]
)
def test_an_unreadable_file_is_explained(tmp_path, content, cure):
    if content is not None:
        (tmp_path / "in.wav").write_bytes(content)
    with pytest.raises(UserError, match=f"in.wav.*{cure}"):
        decode(tmp_path / "in.wav")


@pytest.mark.parametrize(
    "digits, options, cause",
    [
        ("12e4", {}, "'E' is not"),
        ("", {}, "no digits"),
        ("1", {"rate": 100}, "not 100"),
        ("1" * 100_000, {"rate": 192_000}, "4 GB"),
    ],
    ids=["letter", "empty", "rate", "size"],
)
def test_a_bad_request_writes_nothing(tmp_path, digits, options, cause):
    with pytest.raises(UserError, match=cause):
        encode(digits, tmp_path / "out.wav", **options)
    assert not list(tmp_path.iterdir())


def test_a_file_is_replaced_only_by_force(tmp_path):
    encode("1", file := tmp_path / "out.wav")
    with pytest.raises(UserError, match="--force"):
        encode("12", file)
    encode("123", file, force=True)
    assert soundfile.info(file).duration == pytest.approx(0.6)
