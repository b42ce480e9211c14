"""What the host sends to the installer: a release, as one tar stream."""

import hashlib
import io
import json
import os
import tarfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, NamedTuple

from lingodroids import __version__
from lingodroids.link.address import split_address
from lingodroids.tools.deploy import libraries
from lingodroids.tools.deploy.computer import Computer
from lingodroids.tools.deploy.layout import MANIFEST, ROOT, UNIT, Manifest
from lingodroids.tools.progress import progress_bar
from lingodroids.tools.site import KEY_FILE, SITE_FILE, Site


class Parcel(NamedTuple):
    manifest: Manifest
    files: dict[str, bytes]

    def write(self, stream: IO[bytes], library_folder: Path | None) -> None:
        """The libraries go first, and the manifest last: its arrival says that all arrived."""
        fetched = dict(_files(library_folder)) if library_folder else {}
        with tarfile.open(fileobj=stream, mode="w|") as archive, progress_bar() as progress:
            bar = progress.add_task("", total=sum(path.stat().st_size for path in fetched.values()))
            for name, path in fetched.items():
                _add(archive, f"libraries/{name}", path.read_bytes())
                progress.advance(bar, path.stat().st_size)
            for name, data in self.files.items():
                _add(archive, name, data)
            _add(archive, f"release/{MANIFEST}", json.dumps(self.manifest._asdict()).encode())


def pack(site: Site, name: str, computer: Computer) -> Parcel:
    unit = Path(__file__).with_name(UNIT).read_text().format(name=name, root=ROOT)
    settings = {
        f"release/{SITE_FILE}": (site.folder / SITE_FILE).read_bytes(),
        f"release/{KEY_FILE}": f"{site.key().hex()}\n".encode(),
        f"release/{UNIT}": unit.encode(),
    }
    code = {f"code/{name}": path.read_bytes() for name, path in _files(libraries.PACKAGE)}
    library_set = _digest(libraries.describe(computer))
    manifest = Manifest(
        format=1,
        version=__version__,
        robot=name,
        port=split_address(site.robot(name).address)[1],
        pyaudio=computer.pyaudio,
        libraries=library_set,
        program=_digest((library_set, computer.python, computer.pyaudio, sorted(code.items()))),
        settings=_digest(settings),
    )
    return Parcel(manifest, code | settings)


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    """In a clone, the package reaches its parts by links."""
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = [name for name in folders if name != "__pycache__"]
        for path in (Path(parent, name) for name in names if not name.startswith(".")):
            yield path.relative_to(folder).as_posix(), path


def _add(archive: tarfile.TarFile, name: str, data: bytes) -> None:
    member = tarfile.TarInfo(name)
    member.size, member.mode = len(data), 0o600
    archive.addfile(member, io.BytesIO(data))


def _digest(content: object) -> str:
    return hashlib.sha256(repr(content).encode()).hexdigest()[:12]
