"""Sounds to try the decoder on: keys as rooms and machines leave them, speech, and music."""

import csv
import itertools
from pathlib import Path

import numpy as np
import soundfile
from scipy import signal

from lingodroids.dtmf.tones import COLUMNS_HZ, KEYS, RATE, ROWS_HZ

AUDIO = Path(__file__).resolve().parents[2] / "shared" / "audio"
# Debian: asterisk-core-sounds-{en,es,fr,it,ru}-wav and asterisk-moh-opsound-wav.
ASTERISK = Path("/usr/share/asterisk")
VOICES = [
    ASTERISK / "sounds" / name
    for name in (
        "en_US_f_Allison",
        "es_MX_f_Allison",
        "fr_CA_f_June",
        "it_IT_m_Carlo",
        "ru_RU_f_IvrvoiceRU",
    )
]
MUSIC = ASTERISK / "moh"
POWER = 0.01  # of a key's two tones together


def labelled(folder):
    """Each sound that the folder's labels.csv lists: its label, samples and rate."""
    for label in csv.DictReader((folder / "labels.csv").read_text().splitlines()):
        yield label, *soundfile.read(folder / label["file"], dtype="float32")


def joined(folder):
    """All of a folder's 8 kHz files, end to end."""
    files = sorted(folder.rglob("*.wav"))
    return np.concatenate([soundfile.read(file, dtype="float32")[0] for file in files])


def random_keys(rng, count):
    return "".join(rng.choice(list(KEYS), count))


def dial(rng, keys, tone_s=0.05, gap_s=0.05, twist_db=0.0, detuning=0.0, rate=RATE):
    """Keys at random phases, after a random pause. A positive twist favours the high tone."""
    time = np.arange(round(tone_s * rate)) / rate
    shares = np.array([1, 10 ** (twist_db / 10)])
    amplitudes = np.sqrt(2 * POWER * shares / shares.sum())
    pitches = dict(zip(KEYS, itertools.product(ROWS_HZ, COLUMNS_HZ), strict=True))
    sounds = [np.zeros(round(rng.uniform(0.1, 0.2) * rate))]
    for key in keys:
        turns = np.outer(time, pitches[key]) * (1 + detuning) + rng.random(2)
        sounds += [np.sin(2 * np.pi * turns) @ amplitudes, np.zeros(round(gap_s * rate))]
    return np.concatenate([*sounds, np.zeros(rate // 10)]).astype(np.float32)


def mixed(samples, noise, snr_db):
    """The ratio is of a sounding key's power to the noise's, over the whole band."""
    return (samples + noise * np.sqrt(POWER / np.mean(noise**2) / 10 ** (snr_db / 10))).astype("f4")


def in_noise(rng, samples, snr_db):
    return mixed(samples, rng.standard_normal(len(samples)), snr_db)


def in_talk(rng, samples, talk, snr_db):
    start = rng.integers(len(talk) - len(samples))
    return mixed(samples, talk[start : start + len(samples)] + 1e-6, snr_db)


def by_a_motor(rng, samples, snr_db):
    """A rumble, and a whine of twenty harmonics whose pitch wanders."""
    time = np.arange(len(samples)) / RATE
    pitch = rng.uniform(60, 180) * (1 + 0.05 * np.sin(time * rng.uniform(1, 4)))
    harmonics = np.arange(1, 21)
    turns = np.outer(np.cumsum(pitch) / RATE, harmonics) + rng.random(len(harmonics))
    whine = np.sin(2 * np.pi * turns) @ (1 / harmonics)
    rumble = signal.lfilter([1], [1, -0.9], rng.standard_normal(len(samples)))
    return mixed(samples, whine / whine.std() + rumble / rumble.std(), snr_db)


def with_clicks(rng, samples):
    """A sonar disc fires every 40 ms: a 1 ms click that reaches full scale."""
    clicks = np.zeros(len(samples))
    clicks[rng.integers(RATE // 25) :: RATE // 25] = 1
    ring = rng.standard_normal(16) * np.exp(-np.arange(16) / 4)
    return (samples + signal.lfilter(ring / abs(ring).max(), 1, clicks)).clip(-1, 1).astype("f4")


def measured_rooms():
    for _, response, rate in labelled(AUDIO / "rooms"):
        yield signal.resample_poly(response, RATE, rate)


def through(response, samples):
    wet = signal.fftconvolve(samples, response)
    return (wet * (samples.std() / wet.std())).astype(np.float32)
