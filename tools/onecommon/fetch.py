"""`lingodroids onecommon fetch`. The corpus states no licence, so it is not shipped."""

import hashlib
import sys
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.request import urlopen

from lingodroids import disk
from lingodroids.errors import UserError
from lingodroids.tools.onecommon.options import DATA, Data

COMMIT = "19125f2edc38c20341bfbb1756154aacdaa4f149"
SOURCE = f"https://raw.githubusercontent.com/Alab-NII/onecommon/{COMMIT}"
TIMEOUT_S = 30
MAX_BYTES = 20_000_000  # the largest file has 8 MB
CREDIT = (
    "The corpus is by Takuma Udagawa and Akiko Aizawa (AAAI 2019 and 2020). It states no licence: "
    "cite their papers, and ask them before you pass it on or use it commercially."
)


class File(NamedTuple):
    name: str
    upstream: str
    blob: str  # git's hash, from the tree of the commit


LINES = {
    "train": "b8ca2b4faf6c50f09f82ce54962abd2b8ef4f1b3",
    "train_uncorrelated": "14bdb4658572bab815e681ab9b65f606cb225cb4",
    "train_success_only": "74fb97da709faa24e110de1a41962d9158cb8bd6",
    "valid": "290b5c4a09a75c1cad8f6073b1284126b7394dce",
    "valid_uncorrelated": "f8887b00336d10b675586cdcd080e51165e31b6b",
    "valid_success_only": "699875407a13391da7f58f5ebe1fb3aea46280e2",
    "test": "a8e7f6797b090624bd82ace1769df06871e06a7b",
    "test_uncorrelated": "f156eecadbefdfe5c9c127e2bc6c2ac0576839a0",
    "test_success_only": "c7ba28f43c04c9ae730bba616cf26183b7dd2a1e",
}
# Between them these hold every annotated game. Their split is a third one, which we do not use.
REFERENCES = {
    "train": "4ac7a18e228dfac73478e4b271d7e03203b41a6d",
    "valid": "dc08dbb23f839f55fafdc2c988e32cb14866463d",
    "test": "34577960f01bf4146b6b2a5282e9b95219815a26",
}
SCENARIOS = {
    "shared_4": "b2edf17fd6aede9c4bc412ab2e1aa7be1c33fec4",
    "shared_5": "be5ce562aa358403d0e6604fa37723e8c56d0b86",
    "shared_6": "e3a5496908aeadb81937abc84da0222ae5b7396e",
}
NUANCES = "72379d43ef67314e4f1e38ff0518daac8e6b5d3e"
FILES = (
    *(
        File(f"aaai2019/{stem}.txt", f"aaai2019/experiments/data/onecommon/{stem}.txt", blob)
        for stem, blob in LINES.items()
    ),
    *(
        File(
            f"reference/part_{part}_reference.txt",
            f"emnlp2020/src/data/onecommon/{split}_reference_shift_0.txt",
            blob,
        )
        for part, (split, blob) in enumerate(REFERENCES.items(), 1)
    ),
    *(
        File(f"scenarios/{stem}.json", f"aaai2020/experiments/data/onecommon/{stem}.json", blob)
        for stem, blob in SCENARIOS.items()
    ),
    File("nuance_dict.json", "aaai2019/data/nuance_dict.json", NUANCES),
)


def fetch(*, data: Data = DATA, source: str = SOURCE) -> None:
    """Download the corpus from its authors, about 32 MB, and check each file's hash.

    Files that are there already are checked and kept, so it carries on where it stopped.

    Parameters
    ----------
    source
        The address of a mirror of the authors' repository.
    """
    if not source.startswith(("http://", "https://")):
        raise UserError(f"{source} is not a web address. Begin --source with https:// or http://.")
    missing = [file for file in FILES if not _is_there(file, data)]
    for number, file in enumerate(missing, 1):
        print(f"Fetching {number} of {len(missing)}: {file.name}", file=sys.stderr)
        content = _download(f"{source.rstrip('/')}/{file.upstream}", file.blob)
        disk.make_folder((data / file.name).parent)
        disk.save(data / file.name, content)
    print(f"{data} holds all {len(FILES)} files, with the right hashes.\n{CREDIT}")


def blob_hash(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()


def _is_there(file: File, folder: Path) -> bool:
    path = folder / file.name
    if not path.exists():
        return False
    if path.stat().st_size > MAX_BYTES or blob_hash(path.read_bytes()) != file.blob:
        raise UserError(f"{path} is not the authors' file. Move it away, and fetch again.")
    return True


def _download(url: str, blob: str) -> bytes:
    try:
        with urlopen(url, timeout=TIMEOUT_S) as response:
            content: bytes = response.read(MAX_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        raise UserError(
            f"Cannot download {url}: {getattr(error, 'reason', error)}. Check the network and "
            "--source, and fetch again; or give other commands a copy of the corpus with --data."
        ) from error
    if blob_hash(content) != blob:
        raise UserError(
            f"{url} came with the wrong hash, and was not kept. It was cut short or changed on "
            "the way: fetch again, or give another --source."
        )
    return content
