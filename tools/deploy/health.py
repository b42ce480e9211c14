"""Run on a robot before the switch: can a new release load its libraries and its site?"""

import importlib
import sys
from pathlib import Path

from lingodroids.errors import UserError
from lingodroids.tools.site import read_site


def check(folder: Path, name: str) -> None:
    for module in ("pyaudio", "lingodroids.tools.field.robot"):
        importlib.import_module(module)
    site = read_site(folder)
    site.key()
    site.robot(name)


if __name__ == "__main__":
    try:
        check(Path(sys.argv[1]), sys.argv[2])
    except UserError as error:
        sys.exit(str(error))
