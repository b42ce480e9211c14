"""The DTMF decoder beside spandsp and multimon-ng, which Debian packages.

python benchmarks/hearing_decoder.py [--seed N] [--talk FOLDER...]
"""

import argparse
import ctypes
import difflib
import subprocess
import time
from pathlib import Path

import hearing_signals as signals
import numpy as np
from scipy import signal

from lingodroids.dtmf.decoder import decode
from lingodroids.dtmf.tones import RATE

MULTIMON_RATE = 22_050
SPANDSP_BLOCK = 8 * RATE  # it keeps at most 128 digits


def ours(samples, rate=RATE):
    return "".join(digit.key for digit in decode([samples], rate))


def pcm(samples, rate, new_rate):
    samples = signal.resample_poly(samples, new_rate, rate)
    return np.round(samples * 32768).clip(-32768, 32767).astype(np.int16)


def spandsp(samples, rate=RATE):
    return spandsp_on_pcm(pcm(samples, rate, RATE))


def spandsp_on_pcm(samples):
    library = ctypes.CDLL("libspandsp.so.2")
    library.dtmf_rx_init.restype = ctypes.c_void_p
    state = ctypes.c_void_p(library.dtmf_rx_init(None, None, None))
    digits, found = ctypes.create_string_buffer(129), ""
    for start in range(0, len(samples), SPANDSP_BLOCK):
        block = samples[start : start + SPANDSP_BLOCK]
        library.dtmf_rx(state, ctypes.c_void_p(block.ctypes.data), len(block))
        library.dtmf_rx_get(state, digits, 128)
        found += digits.value.decode()
    library.dtmf_rx_free(state)
    return found


def multimon(samples, rate=RATE):
    command = ["multimon-ng", "-q", "-a", "DTMF", "-t", "raw", "-"]
    raw = pcm(samples, rate, MULTIMON_RATE).tobytes()
    lines = subprocess.run(command, input=raw, capture_output=True, check=True).stdout.splitlines()
    return "".join(line.decode()[-1] for line in lines)


DECODERS = {"lingodroids": ours, "spandsp": spandsp, "multimon-ng": multimon}


def mistakes(keys, found):
    """Digits missed, changed or added."""
    edits = difflib.SequenceMatcher(None, keys, found, autojunk=False).get_opcodes()
    return sum(max(b - a, d - c) for kind, a, b, c, d in edits if kind != "equal")


def conditions(rng, talk):
    """Each condition's way from keys to samples, and how many keys go in a recording."""
    rooms = list(signals.measured_rooms())

    def dial(keys, **manner):
        return signals.dial(rng, keys, **manner)

    def noisy(snr_db, **manner):
        return lambda keys: signals.in_noise(rng, dial(keys, **manner), snr_db)

    def in_a_room(**manner):
        def sound(keys):
            wet = signals.through(rooms[rng.integers(len(rooms))], dial(keys, **manner))
            return signals.in_noise(rng, wet, 30)

        return sound

    for snr_db in (10, 0, -3, -5):
        yield f"White noise, {snr_db} dB", noisy(snr_db), 20
    yield "White noise, -3 dB, a lone key", noisy(-3), 1
    yield "White noise, -3 dB, keys 1 s apart", noisy(-3, gap_s=1.0), 10
    yield "White noise, -3 dB, keys held 1 s", noisy(-3, tone_s=1.0, gap_s=0.1), 10
    yield "40 ms keys, 40 ms apart", noisy(20, tone_s=0.04, gap_s=0.04), 20
    for twist_db in (-20, 20):
        yield f"Twist of {twist_db} dB", noisy(30, twist_db=twist_db), 20
    for detuning in (-0.015, 0.015):
        yield f"Pitch off by {detuning:.1%}", noisy(20, detuning=detuning), 20
    yield "Clipped by 20 dB", lambda keys: (50 * noisy(40)(keys)).clip(-1, 1), 20
    yield "Motor, 0 dB", lambda keys: signals.by_a_motor(rng, dial(keys), 0), 20
    yield "Sonar clicks", lambda keys: signals.with_clicks(rng, noisy(30)(keys)), 20
    for snr_db in (10, 0):
        yield f"Talk, {snr_db} dB", lambda k, db=snr_db: signals.in_talk(rng, dial(k), talk, db), 20
    held = {"tone_s": 0.5, "gap_s": 0.3}
    yield "Talk, 10 dB, keys held", lambda k: signals.in_talk(rng, dial(k, **held), talk, 10), 10
    for length_s in (0.05, 0.1, 0.3):
        title = f"Measured rooms, {length_s * 1000:.0f} ms on and off"
        yield title, in_a_room(tone_s=length_s, gap_s=length_s), 20


def row(title, cells):
    print(f"| {title} | {' | '.join(map(str, cells))} |", flush=True)


def best_seconds(work):
    def seconds():
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(seconds() for _ in range(7))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keys", type=int, default=2000, help="in each condition")
    parser.add_argument("--talk", type=Path, nargs="+", default=signals.VOICES)
    options = parser.parse_args()
    rng, decoders = np.random.default_rng(options.seed), DECODERS.values()
    speech = np.concatenate([signals.joined(folder) for folder in options.talk])

    row("", DECODERS)
    recordings = list(signals.labelled(signals.AUDIO / "recordings"))
    right = (
        sum(each(*sound) == label["digits"] for label, *sound in recordings) for each in decoders
    )
    row(f"Recordings exactly right, of {len(recordings)}", right)
    for title, samples in (("speech", speech), ("music", signals.joined(signals.MUSIC))):
        hours = len(samples) / RATE / 3600
        row(f"False digits in {hours:.2f} h of {title}", (len(each(samples)) for each in decoders))

    for title, sound, count in conditions(rng, speech):
        wrong = np.zeros(len(decoders))
        for _ in range(options.keys // count):
            keys = signals.random_keys(rng, count)
            samples = sound(keys)
            wrong += [mistakes(keys, each(samples)) for each in decoders]
        row(title, (f"{max(1 - each / options.keys, 0):.1%}" for each in wrong))

    keys = signals.in_noise(rng, signals.dial(rng, signals.random_keys(rng, 6000)), 10)
    noise = signals.in_noise(rng, 0 * keys, 0)
    for title, samples in (("speech", speech[: len(keys)]), ("keys", keys), ("noise", noise)):
        integers = pcm(samples, RATE, RATE)
        works = (lambda s=samples: ours(s), lambda s=integers: spandsp_on_pcm(s))
        speeds = [f"{len(samples) / RATE / best_seconds(work):,.0f}" for work in works]
        row(f"Times real time, on {title}", [*speeds, ""])


if __name__ == "__main__":
    main()
