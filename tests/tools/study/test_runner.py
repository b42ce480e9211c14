import fcntl
import importlib
import json
import multiprocessing
import os
import signal
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from lingodroids.errors import UserError
from lingodroids.tools.study.runner import Job, run_jobs


@pytest.fixture
def chores(monkeypatch):
    here = str(Path(__file__).parent)
    monkeypatch.syspath_prepend(here)
    monkeypatch.setenv("PYTHONPATH", here, prepend=os.pathsep)
    return importlib.import_module("chores")


@pytest.fixture
def scheduler(chores, tmp_path):
    """A real Dask scheduler and two workers, each a process, on loopback alone."""
    contact = tmp_path / "scheduler.json"
    with ExitStack() as processes:

        def start(role, *options):
            common = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
            command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *common, *options]
            command.append(f"--scheduler-file={contact}")
            process = subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path)
            processes.enter_context(process)
            processes.callback(process.kill)
            return process

        head = start("scheduler", "--port=0")
        for _ in range(2):
            start("worker", "--nthreads=1", "--no-nanny", f"--local-directory={tmp_path}")
        while not (contact.exists() and contact.read_text().endswith("}")):
            assert head.poll() is None
            time.sleep(0.05)
        yield json.loads(contact.read_text())["address"]


def said(ledger):
    return {name: (path / "deep" / "said").read_text() for name, path in ledger.finished.items()}


def test_failures_cost_only_their_own_jobs(chores, tmp_path):
    trunk = Job("trunk", partial(chores.write, "a"), 1)
    dead = Job("dead", chores.die, 2)
    jobs = [
        Job("branch", partial(chores.write, "b"), 1, parent=trunk),
        *(dead, trunk, Job("refused", chores.refuse, 3), Job("crashed", chores.crash, 4)),
        Job("orphan", partial(chores.write, "c"), 1, parent=dead),
    ]
    ledger = run_jobs(jobs, tmp_path, workers=2)
    assert said(ledger) == {"trunk": "a", "branch": "ab"}
    assert ledger.failed == {
        "dead": "its process was ended by signal 9 (Killed)",
        "refused": "No such room. Name another.",
        "crashed": "ZeroDivisionError: division by zero",
        "orphan": "it starts from dead, which failed",
    }
    assert "1 / 0" in next(tmp_path.glob("crashed*.log")).read_text()


def test_a_result_is_reused_by_its_settings_and_never_by_its_name(chores, tmp_path):
    def job(name, text, settings):
        return Job(name, partial(chores.write, text), settings)

    first = run_jobs([job("../x.y", "old", {"a": 1, "b": 2})], tmp_path)
    again = [job("renamed", "new", {"b": 2, "a": 1}), job("../x.y", "new", 3), job("twin", "?", 3)]
    assert said(run_jobs(again, tmp_path)) == {"renamed": "old", "../x.y": "new", "twin": "new"}
    assert said(first) == {"../x.y": "old"}
    assert first.finished["../x.y"].parent == tmp_path


def test_only_a_job_that_resumes_keeps_what_its_last_try_left(chores, tmp_path):
    work = partial(chores.needs_two_tries, None)
    jobs = [Job("resumes", work, 1, resumes=True), Job("restarts", work, 2)]
    assert not run_jobs(jobs, tmp_path).finished
    ledger = run_jobs(jobs, tmp_path)
    assert (list(ledger.finished), list(ledger.failed)) == (["resumes"], ["restarts"])


def interrupt_and_resume(chores, folder, scheduler=None):
    slow = Job("slow", partial(chores.needs_two_tries, os.getpid()), "slow", resumes=True)
    jobs = [slow, Job("next", partial(chores.write, "a"), "next")]
    stopped = run_jobs(jobs, folder, scheduler, workers=1)
    assert (stopped.finished, stopped.failed) == ({}, {})
    assert list(run_jobs(jobs, folder, scheduler).finished) == ["slow", "next"]


def test_ctrl_c_stops_it_and_the_same_call_carries_on(chores, tmp_path):
    interrupt_and_resume(chores, tmp_path)


def test_a_killed_study_holds_its_folder_until_its_jobs_have_saved(chores, tmp_path):
    work = partial(chores.kill_the_study, tmp_path / "go")
    arguments = [Job("slow", work, 1)], tmp_path
    study = multiprocessing.get_context("spawn").Process(target=run_jobs, args=arguments)
    study.start()
    study.join()
    assert study.exitcode == -signal.SIGKILL
    with pytest.raises(UserError, match="Another study"):
        run_jobs([], tmp_path)
    (tmp_path / "go").touch()
    with (tmp_path / ".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
    assert len(list(tmp_path.glob("slow*.unfinished/saved"))) == 1


def test_a_dask_cluster_needs_no_shared_disk_and_may_lose_a_worker(chores, scheduler, tmp_path):
    folder, marks = tmp_path / "runs", (tmp_path / "left", tmp_path / "right")
    left = Job("left", partial(chores.meet, *marks), 1)
    right = Job("right", partial(chores.meet, *marks[::-1]), 2)
    branch = Job("branch", partial(chores.write, " again"), 3, parent=left)
    ledger = run_jobs([left, right, branch, Job("dead", chores.die, 4)], folder, scheduler)
    assert said(ledger) == {"left": "met", "right": "met", "branch": "met again"}
    assert list(ledger.failed) == ["dead"]
    places = [(path / "where").read_text().split() for path in ledger.finished.values()]
    assert len({worker for worker, _ in places}) == 2
    assert not any(Path(scratch).exists() for _, scratch in places)

    interrupt_and_resume(chores, folder, scheduler)
    fatal = Job("fatal", partial(chores.kill_the_worker_once, tmp_path / "mark"), 5)
    assert list(run_jobs([fatal], folder, scheduler).finished) == ["fatal"]


def test_the_missing_extra_is_named(monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(UserError, match=r"lingodroids\[cluster\]"):
        run_jobs([], tmp_path, "tcp://127.0.0.1:8786")


@pytest.mark.parametrize("address", ["http://127.0.0.1:8787/status", "127.0.0.1"])
def test_a_malformed_address_is_refused_before_anything_is_written(tmp_path, address):
    with pytest.raises(UserError, match="tcp://HOST:8786"):
        run_jobs([], tmp_path / "runs", address)
    assert not (tmp_path / "runs").exists()
