import pytest

from lingodroids.sim.floor_plan import Door, FloorPlan, Furniture, Wall


def corners(faces):
    return {(round(x, 9), round(y, 9)) for face in faces for x, y in (face.start, face.end)}


def faces_of(*walls, **more):
    return FloorPlan(walls=walls, **more).faces(doors_open=False)


def test_a_thick_wall_is_a_box_centred_on_its_path():
    faces = faces_of(Wall([(0, 0), (3, 4)], thickness=1))
    assert len(faces) == 4
    assert corners(faces) == {(0.4, -0.3), (-0.4, 0.3), (3.4, 3.7), (2.6, 4.3)}


def test_a_wall_of_no_thickness_is_one_face_for_each_leg():
    faces = faces_of(Wall([(0, 0), (3, 0), (3, 2)], "windows", 0))
    assert [face[:3] for face in faces] == [
        ((0, 0), (3, 0), "windows"),
        ((3, 0), (3, 2), "windows"),
    ]


@pytest.mark.parametrize("thickness", [0, 0.2])
def test_a_repeated_point_adds_no_face(thickness):
    stuttering = Wall([(0, 0), (3, 0), (3, 0)], thickness=thickness)
    assert len(faces_of(stuttering)) == (4 if thickness else 1)


def test_a_face_too_short_to_have_a_direction_is_left_out():
    assert len(faces_of(Wall([(0, 0), (1e-200, 0), (3, 0)], thickness=0))) == 1


@pytest.mark.parametrize("opposite", [((1, 2), (3, 5)), ((3, 2), (1, 5))])
def test_furniture_is_a_low_box_between_any_two_opposite_corners(opposite):
    faces = faces_of(furniture=(Furniture(opposite),))
    assert corners(faces) == {(1, 2), (3, 2), (3, 5), (1, 5)}
    assert {(face.height, face.is_wall) for face in faces} == {(0.75, False)}


@pytest.mark.parametrize(("swing", "opened"), [(90, (1, 3)), (-90, (1, 1)), (180, (0, 2))])
def test_a_door_swings_counter_clockwise_about_its_hinge(swing, opened):
    plan = FloorPlan(walls=(), doors=(Door((1, 2), (2, 2), swing),))
    assert corners(plan.faces(doors_open=False)) == {(1, 2), (2, 2)}
    assert corners(plan.faces(doors_open=True)) == {(1, 2), opened}


def test_faces_stop_at_the_limit():
    plan = FloorPlan(walls=(Wall([(0, 0), (1, 0)] * 10),))
    assert len(plan.faces(doors_open=False, limit=7)) == 7
