import pytest

from lingodroids.errors import UserError
from lingodroids.host.journal import Note
from lingodroids.host.run_folder import beginning
from lingodroids.runlog import RunLog
from lingodroids.tools.deploy.collect import collect
from lingodroids.tools.site import init, read_site
from lingodroids.tools.starting import starting


def test_a_robots_folder_is_copied_in_and_a_longer_copy_is_never_replaced(computer, tmp_path):
    init(tmp_path / "site")
    run = starting(read_site(tmp_path / "site"), None, None).write(tmp_path / "my run")
    with pytest.raises(UserError, match="Check that it is a robot of this run"):
        collect(run, computer.target, ssh=computer.options)

    theirs = computer.root / "runs" / beginning(run).run / "alpha"
    (theirs / "maps").mkdir(parents=True)
    (theirs / "maps/survey-4.npz").write_bytes(bytes(100_000))
    (theirs / "map.npz.part").write_bytes(b"half")
    for now in (1.0, 2.0):  # as before and after a resume
        with RunLog(theirs / "log.mcap", resume=True) as log:
            log.write(now, [Note(now, "")])
        collect(run, computer.target, ssh=computer.options)
        for name in ("log.mcap", "maps/survey-4.npz"):
            assert (run / "alpha" / name).read_bytes() == (theirs / name).read_bytes()
    assert sorted(path.name for path in run.iterdir()) == ["alpha", "host", "settings.toml"]
    assert not (run / "alpha/map.npz.part").exists()

    (theirs / "log.mcap").write_bytes(b"")
    with pytest.raises(UserError, match="longer log"):
        collect(run, computer.target, ssh=computer.options)
