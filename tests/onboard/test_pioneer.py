import math

import pytest

from lingodroids.onboard.pioneer import SONAR_POSES


def test_the_sonar_ring_is_numbered_clockwise_and_faces_outwards():
    front = [90, 50, 30, 10, -10, -30, -50, -90]
    rear = [-90, -130, -150, -170, 170, 150, 130, 90]
    assert [math.degrees(pose.heading) for pose in SONAR_POSES] == pytest.approx(front + rear)
    assert SONAR_POSES[12].point == (-0.255, 0.027)
    assert all(x * math.cos(a) + y * math.sin(a) > 0.1 for x, y, a in SONAR_POSES)
