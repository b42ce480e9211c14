import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def require():
    """Skip a test that lacks its data or program, except in CI, which must have them all."""

    def require(present, what):
        if not present:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is absent")

    return require


@pytest.fixture(scope="session")
def shared(require):
    """The folder of outside evidence that lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    require(folder.is_dir(), "../shared")
    return folder
