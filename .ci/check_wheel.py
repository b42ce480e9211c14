"""Fail unless a wheel holds every file of the package."""

import os
import sys
import zipfile
from pathlib import Path

sources = {
    (Path(folder) / name).as_posix()
    for folder, _, names in os.walk("lingodroids", followlinks=True)
    if "__pycache__" not in folder
    for name in names
}
if missing := sources - set(zipfile.ZipFile(sys.argv[1]).namelist()):
    sys.exit(f"The wheel lacks {', '.join(sorted(missing))}. List them in pyproject.toml.")
print(f"The wheel holds all {len(sources)} files.")
