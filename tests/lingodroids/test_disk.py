import errno
import threading

import pytest

from lingodroids import disk


def test_a_save_that_is_cut_short_leaves_the_old_file(tmp_path):
    path = tmp_path / "words"
    disk.save(path, b"old")
    with pytest.raises(KeyboardInterrupt), disk.replacing(path) as file:
        file.write(b"ne")
        raise KeyboardInterrupt
    assert path.read_bytes() == b"old"


def test_a_full_disk_is_announced_once_and_waited_for(monkeypatch, capsys):
    monkeypatch.setattr(disk, "RETRY_S", 0)
    errors = [OSError(errno.ENOSPC, ""), OSError(errno.EDQUOT, "")]

    def attempt():
        if errors:
            raise errors.pop()
        return "written"

    assert disk.patiently(attempt, "log.mcap") == "written"
    assert capsys.readouterr().err.count("no room on the disk for log.mcap") == 1


def test_the_user_can_end_the_wait(monkeypatch, tmp_path):
    monkeypatch.setattr(disk, "impatient", threading.Event())
    disk.impatient.set()
    (tmp_path / "full").symlink_to("/dev/full")
    with pytest.raises(OSError, match="No space"), disk.open_patiently(tmp_path / "full", "a") as f:
        f.write(b"kuzo")
