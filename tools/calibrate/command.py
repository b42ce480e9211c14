"""`lingodroids calibrate`."""

from cyclopts import App

COMMANDS = {
    "camera": ("camera", "Find the mirror."),
    "odometry": ("odometry", "Measure the wheels' errors."),
    "audio": ("sound", "Set the volume, and measure the latency."),
    "hearing": ("sound", "Check two robots' ranges against a tape."),
}

app = App(name="calibrate")
for name, (module, summary) in COMMANDS.items():
    app.command(f"lingodroids.tools.calibrate.{module}:{name}", name=name, help=summary)
