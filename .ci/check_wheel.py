"""Fail unless a wheel holds the whole package, declares what it imports, and runs by itself."""

import ast
import os
import subprocess
import sys
import tempfile
import zipfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

sources = {
    Path(folder, name)
    for folder, _, names in os.walk("lingodroids", followlinks=True)
    if "__pycache__" not in folder
    for name in names
}


def check_files(folder: Path) -> None:
    """setuptools leaves out an unlisted subpackage or data file with only a warning."""
    if missing := sorted(str(path) for path in sources if not (folder / path).exists()):
        sys.exit(f"The wheel lacks {', '.join(missing)}. List them in pyproject.toml.")


def check_imports(wheel: metadata.Distribution) -> None:
    """Here the tests' libraries hide one that is undeclared."""
    lines = [line for line in wheel.requires if 'extra == "test"' not in line]
    declared = {canonicalize_name(Requirement(line).name) for line in lines}
    owners = metadata.packages_distributions()
    for path in (path for path in sources if path.suffix == ".py"):
        for module in imported(path) - sys.stdlib_module_names - {"lingodroids"}:
            if not declared.intersection(map(canonicalize_name, owners.get(module, [module]))):
                sys.exit(f"{path} imports {module}. Declare its library in pyproject.toml.")


def imported(path: Path) -> set[str]:
    nodes = list(ast.walk(ast.parse(path.read_bytes())))
    names = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    names += [node.module for node in nodes if isinstance(node, ast.ImportFrom) and not node.level]
    return {name.partition(".")[0] for name in names}


def check_command(wheel: metadata.Distribution, folder: Path) -> None:
    """The working folder comes first on the path, so this runs the wheel's code and data."""
    entry = wheel.entry_points["lingodroids"]
    script = f"from {entry.module} import {entry.attr}; {entry.attr}()"
    subprocess.run([sys.executable, "-c", script, "init", "site"], cwd=folder, check=True)


with tempfile.TemporaryDirectory() as scratch:
    zipfile.ZipFile(sys.argv[1]).extractall(scratch)
    [wheel] = metadata.distributions(path=[scratch])
    check_files(Path(scratch))
    check_imports(wheel)
    check_command(wheel, Path(scratch))
print(f"The wheel holds all {len(sources)} files, declares their libraries, and runs.")
