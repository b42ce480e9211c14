import math

import pytest
from msgspec.structs import replace

from lingodroids.geometry import Pose
from lingodroids.host.agenda import Stage
from lingodroids.host.journal import OrderGiven, Surveyed
from lingodroids.messages import GoHome, Snapshot, WordKind


def test_toponyms_are_carried_into_the_first_robots_frame(journal, fold):
    results = fold(journal)
    assert results.frame("bob", Stage.GENERATIVE) == pytest.approx((-20, 10, -math.pi / 2))
    aligned = results.lexicon("bob", Stage.GENERATIVE, WordKind.TOPONYM)
    own = results.lexicon("bob", Stage.GENERATIVE, WordKind.TOPONYM, frame=Pose())
    assert aligned.prototype("reya") == pytest.approx((4, 11.5))
    assert own.prototype("reya") == pytest.approx((-1.5, 24))


def test_a_late_survey_replaces_the_alignment_made_without_it(journal, fold):
    results = fold(journal[:5])
    assert not results.is_surveyed(Stage.EXPLORATION)
    assert results.frame("bob", Stage.EXPLORATION) == Pose()
    results.add(journal[5])
    assert results.is_surveyed(Stage.EXPLORATION)
    assert results.frame("bob", Stage.EXPLORATION).heading == pytest.approx(-math.pi / 2)


def test_a_robot_that_never_met_the_first_is_aligned_through_another(journal, fold):
    ann, bob = journal[4:6]
    frame, met = Pose(3, -7, 2.5), {8: (10.0, 22.0), 9: (10.0, 26.0)}

    def own(point):
        return frame.to(Pose(*point)).point

    bob = replace(bob, snapshot=replace(bob.snapshot, meetings=bob.snapshot.meetings | met))
    experiences = [own(point) for point in bob.snapshot.experiences]
    meetings = {game: own(point) for game, point in met.items()}
    cy = replace(
        bob, robot="cy", snapshot=replace(bob.snapshot, experiences=experiences, meetings=meetings)
    )
    results = fold([ann, bob, cy], ("ann", "cy", "bob"))
    expected = results.frame("bob", Stage.EXPLORATION).then(frame)
    assert results.frame("cy", Stage.EXPLORATION) == pytest.approx(expected)


def test_a_newcomer_counts_only_from_the_stage_in_which_it_joins(journal, fold):
    surveys = [replace(r, robot="cy") for r in journal if getattr(r, "robot", "") == "ann"]
    results = fold([*journal, *surveys], ("ann", "bob", "cy"))
    assert results.members(Stage.EXPLORATION) == ["ann", "bob"]
    assert results.members(Stage.GENERATIVE) == ["ann", "bob", "cy"]


def test_a_run_of_fewer_stages_is_complete_once_the_robots_are_sent_home(journal, fold):
    home = OrderGiven(Stage.EXPLORATION, 9, GoHome(9, 60.0))
    assert (fold(journal[:6]).is_complete, fold([*journal[:6], home]).is_complete) == (False, True)


def test_meetings_in_one_spot_leave_the_turn_to_the_maps(fold):
    corridor = [(x / 2, 0.0) for x in range(20)] + [(9.5, y / 2) for y in range(1, 10)]
    frame = Pose(3, -7, 2.5)

    def survey(robot, own, meetings):
        points = [own.to(Pose(*point)).point for point in (*meetings, *corridor)]
        snapshot = Snapshot(0, points[2:], [], [], {}, dict(enumerate(points[:2])))
        return Surveyed(Stage.EXPLORATION, robot, snapshot)

    ann = survey("ann", Pose(), [(2.0, 0.0), (2.2, 0.0)])
    bob = survey("bob", frame, [(2.1, 0.1), (2.1, -0.1)])
    assert fold([ann, bob]).frame("bob", Stage.EXPLORATION) == pytest.approx(frame, abs=0.01)
