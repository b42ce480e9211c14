"""One simulated Pioneer: its body, and the devices that the robot software talks to."""

from lingodroids.geometry import Floats, Point, Pose
from lingodroids.onboard.steps import Frame
from lingodroids.seeds import stream
from lingodroids.sim import range_finders
from lingodroids.sim.arcos_emulator import ArcosEmulator
from lingodroids.sim.body import Body
from lingodroids.sim.camera import Camera, Light
from lingodroids.sim.lms200_emulator import LmsEmulator
from lingodroids.sim.settings import SimulationSettings
from lingodroids.sim.urg_emulator import UrgEmulator


class Pioneer:
    def __init__(
        self, name: str, pose: Pose, settings: SimulationSettings, light: Light, seed: int
    ) -> None:
        self.body = Body(pose, settings.odometry, stream(seed, name, "wheels"))
        self.base = ArcosEmulator()
        self.laser: LmsEmulator | UrgEmulator = LmsEmulator()
        self._camera = Camera(settings.camera, light, stream(seed, name, "camera"))
        self._sonar_rng = stream(seed, name, "sonar")
        self._laser_rng = stream(seed, name, "laser")

    def switch_off(self) -> None:
        self.base, self.laser = ArcosEmulator(), type(self.laser)()

    def move(self, now: float, dt: float, faces: Floats, others: list[Point]) -> None:
        speed, turn_rate = self.base.wheels(now, dt)
        if self.body.roll(speed * dt, turn_rate * dt, dt, faces, others):
            self.base.rolled(speed * dt, turn_rate * dt, stalled=False)
        else:
            self.base.rolled(0.0, 0.0, stalled=True)

    def sense(self, now: float, faces: Floats, strip: Floats) -> tuple[bytes, bytes, Frame | None]:
        """The bytes from the base and from the laser, and a frame if one is due."""
        pose = self.body.pose
        from_base = self.base.transmit(
            now, lambda discs: range_finders.ping(faces, pose, discs, self._sonar_rng)
        )
        from_laser = self.laser.transmit(
            now, lambda count: range_finders.sweep(faces, pose, count, self._laser_rng)
        )
        image = self._camera.capture(now, pose, faces, strip)
        return from_base, from_laser, None if image is None else Frame(now, image)
