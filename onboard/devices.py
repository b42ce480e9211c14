"""What is plugged into one robot's computer."""

from typing import Literal

from lingodroids.settings import Settings


class DeviceSettings(Settings, frozen=True):
    base: str = "/dev/ttyUSB0"  # a serial port, or socket://HOST:PORT
    laser: Literal["none", "lms200", "urg"] = "none"
    laser_port: str = "/dev/ttyUSB1"
    camera: str = "/dev/video0"
