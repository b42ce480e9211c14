"""`lingodroids dtmf`."""

import sys
from pathlib import Path
from typing import Annotated

import numpy as np
import soundfile
from cyclopts import App, Parameter, validators

from lingodroids.dtmf import tones
from lingodroids.dtmf.decoder import Decoder, Digit, merge
from lingodroids.errors import UserError

BLOCK = 1 << 16  # samples
LOUDEST = 1e10  # some programs write floats on the scale of 32-bit integers

Milliseconds = Annotated[int, Parameter(validator=validators.Number(gte=40, lte=10_000))]

app = App(name="dtmf")


@app.command
def decode(file: Path, /, *, times: bool = False) -> None:
    """Print the digits in a sound file, on one line.

    Parameters
    ----------
    file
        A WAV file, with any sample format and any number of channels.
    times
        Print a line for each digit, after the second at which it starts.
    """
    digits = _read(file)
    if times:
        sys.stdout.writelines(f"{time:.2f} {key}\n" for key, time in digits)
    else:
        print("".join(key for key, _ in digits))
    if not digits:
        print(f"{file} holds no digits.", file=sys.stderr)


@app.command
def encode(
    digits: str,
    file: Path,
    /,
    *,
    rate: int = tones.RATE,
    tone_ms: Milliseconds = 100,
    gap_ms: Milliseconds = 100,
    force: bool = False,
) -> None:
    """Write digits as a mono 16-bit WAV file.

    Parameters
    ----------
    digits
        Any of 0-9, A-D, * and #. Quote them, as shells give * and # a meaning.
    file
        The file to write.
    rate
        Samples a second.
    tone_ms
        The length of each digit.
    gap_ms
        The silence after each digit.
    force
        Replace the file if it exists.
    """
    tones.check_rate(rate)
    keys = digits.upper()
    if not keys or keys.strip(tones.KEYS):
        problem = f"{keys.strip(tones.KEYS)[0]!r} is not a digit" if keys else "There are no digits"
        raise UserError(f"{problem}. Use 0-9, A-D, * and #, in quotes.")
    if len(keys) * (tone_ms + gap_ms) / 1000 * rate >= 2**31:
        raise UserError("That is over a WAV file's limit of 4 GB. Use fewer or shorter digits.")
    if file.is_file() and file.stat().st_size and not force:
        raise UserError(f"{file} exists. Choose another name, or add --force.")
    try:
        with (
            file.open("wb") as raw,
            soundfile.SoundFile(raw.fileno(), "w", rate, 1, format="WAV", closefd=False) as sound,
        ):
            for key in keys:
                sound.write(tones.encode(key, rate, tone_ms / 1000, gap_ms / 1000))
    except (OSError, soundfile.LibsndfileError) as error:
        raise UserError(f"Cannot write {file}: {_cause(error)}. Choose another place.") from error


def _read(file: Path) -> list[Digit]:
    """Each channel is decoded by itself: in a mix, two microphones can cancel a tone."""
    try:
        with file.open("rb") as raw, soundfile.SoundFile(raw.fileno(), closefd=False) as sound:
            decoders = [Decoder(sound.samplerate) for _ in range(sound.channels)]
            digits = []
            while len(block := sound.read(BLOCK, "float32", always_2d=True)):
                block[~(np.abs(block) < LOUDEST)] = 0
                for decoder, channel in zip(decoders, block.T, strict=True):
                    digits += decoder.feed(channel)
    except OSError as error:
        raise UserError(f"Cannot read {file}: {_cause(error)}. Check the path.") from error
    except soundfile.LibsndfileError as error:
        raise UserError(f"Cannot read {file}: {_cause(error)}. Save it as a WAV file.") from error
    return merge(digits + [digit for decoder in decoders for digit in decoder.finish()])


def _cause(error: OSError | soundfile.LibsndfileError) -> str:
    return str(error.strerror if isinstance(error, OSError) else error.error_string).rstrip(".")
