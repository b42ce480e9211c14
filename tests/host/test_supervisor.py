from lingodroids.core import Envelope, Output
from lingodroids.host.journal import Trouble
from lingodroids.host.supervisor import RESTARTED, Supervisor
from lingodroids.messages import HOST, SEARCHING, Heartbeat, Status
from lingodroids.onboard.tether import Tether


def step(supervisor, now, **statuses):
    out = Output()
    supervisor.step(now, [Envelope(*each) for each in statuses.items()], out)
    return out


def test_everyone_waits_until_every_robot_has_joined_this_run_and_is_well():
    supervisor = Supervisor(["ann", "bob"], "today")
    statuses = [
        Status(""),
        Status("yesterday"),
        Status("today", fault="low battery"),
        Status("today"),
    ]
    beats = [
        step(supervisor, now, ann=Status("today"), bob=bob).mail[0].message
        for now, bob in enumerate(statuses)
    ]
    assert [beat.waiting for beat in beats] == [True, True, True, False]
    assert step(supervisor, 7.5, ann=Status("today")).records == [Trouble("bob", "not answering")]


def test_everyone_waits_for_a_robot_that_has_restarted():
    supervisor = Supervisor(["ann"], "today")
    for now, joined_s in enumerate([0.5, 0.5, 1.5, 1.5]):
        out = step(supervisor, now, ann=Status("today", joined_s=joined_s))
    assert supervisor.troubles["ann"] == RESTARTED
    assert out.mail[0].message.waiting


def test_a_lost_robot_may_search_only_while_nothing_else_is_wrong():
    supervisor, lost = Supervisor(["ann", "bob"], "today"), Status("today", fault=SEARCHING)

    def may_search(now, fault=""):
        out = step(supervisor, now, ann=lost, bob=Status("today", fault=fault))
        return out.mail[0].message.may_search

    assert (may_search(0), may_search(1, SEARCHING), may_search(2, "STOP pressed")) == (1, 1, 0)
    supervisor.paused = True
    assert not may_search(3)


def test_a_new_host_ends_the_old_run_but_not_its_emergency_stop():
    tether = Tether("ann", ["ann"], "first")
    tether.receive(0.0, HOST, Heartbeat("first", 0.0, halt=True))
    tether.receive(1.0, HOST, Heartbeat("second", 0.0))
    assert (tether.hold(1.0), tether.is_released) == ("emergency stop", True)


def test_only_the_host_can_release_the_stop_or_steer():
    tether = Tether("ann", ["ann", "bob"], "run")
    tether.receive(0.0, HOST, Heartbeat("run", 0.0, halt=True, steer=(0.3, 0)))
    tether.receive(0.2, "bob", Heartbeat("run", 0.0, halt=False, steer=(0.1, 0)))
    assert (tether.hold(0.2), tether.steer(0.2), tether.steer(0.3)) == (
        "emergency stop",
        (0.3, 0),
        (0, 0),
    )
