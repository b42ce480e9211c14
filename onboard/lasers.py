"""The lasers that a robot can carry."""

from lingodroids.onboard.lms200 import LmsDriver
from lingodroids.onboard.scanner import Scanner
from lingodroids.onboard.urg import UrgDriver

_DRIVERS: dict[str, type[Scanner]] = {"lms200": LmsDriver, "urg": UrgDriver}


def laser_driver(kind: str) -> Scanner:
    return _DRIVERS[kind]()
