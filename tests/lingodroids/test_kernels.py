import runpy

import pytest

from lingodroids.errors import UserError

SOURCE = "from lingodroids.kernels import kernel\n@kernel\ndef double(x): return 2 * x\n"


@pytest.fixture
def install(tmp_path, monkeypatch):
    """A file where `__pycache__` belongs keeps out even root, as permissions would not."""
    (tmp_path / "__pycache__").touch()
    (tmp_path / "sums.py").write_text(SOURCE)
    monkeypatch.setattr("numba.config.CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda: runpy.run_path(str(tmp_path / "sums.py"))["double"]


def test_a_read_only_installation_caches_with_the_user(install, tmp_path):
    assert install()(2) == 4
    again = install()
    assert again(3) == 6 and again.stats.cache_hits and not again.stats.cache_misses
    assert again.stats.cache_path.startswith(str(tmp_path / "cache"))


def test_with_nowhere_to_cache_the_cure_is_named(install, tmp_path):
    (tmp_path / "cache").touch()
    with pytest.raises(UserError, match="NUMBA_CACHE_DIR"):
        install()
