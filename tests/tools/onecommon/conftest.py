import importlib
from pathlib import Path

import numpy as np
import pytest

from lingodroids.dialogue.onecommon.task import encode_scenarios, generate


@pytest.fixture
def scripted(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parent)
    return importlib.import_module("scripted")


@pytest.fixture(scope="session")
def scenarios(tmp_path_factory):
    path, rng = tmp_path_factory.mktemp("onecommon") / "scenarios.json", np.random.default_rng(0)
    path.write_bytes(encode_scenarios([generate(rng, shared) for shared in (4, 5, 6, 4, 5, 4)]))
    return path
