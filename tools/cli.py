"""The `lingodroids` command."""

import atexit
import gc
import sys

from cyclopts import App, Parameter

from lingodroids import __version__
from lingodroids.errors import UserError

COMMANDS = {
    "sim": ("simulate.command:sim", "Run the experiment, simulated."),
    "study": ("study.command:study", "Simulate many runs."),
    "report": ("analysis.report:report", "Report on runs."),
    "export": ("analysis.export:export", "Write a ROS 2 bag."),
    "init": ("site:init", "Write a site file and a key."),
    "deploy": ("deploy.command:deploy", "Install on a robot."),
    "robot": ("field.robot:robot", "Run on a robot."),
    "host": ("field.host:host", "Direct real robots."),
    "collect": ("deploy.collect:collect", "Fetch robots' logs."),
    "replay": ("analysis.replay:replay", "Replay a recorded run."),
    "drive": ("field.drive:drive", "Steer a robot by hand."),
    "map": ("map_command:map_recording", "Map a recording."),
    "dtmf": ("dtmf_command:app", "Read and write DTMF digits."),
    "calibrate": ("calibrate.command:app", "Tune a real robot."),
    "emulate": ("simulate.emulate:emulate", "Emulate a Pioneer."),
    "doctor": ("doctor.command:doctor", "Check a real robot."),
    "bench": ("bench.command:bench", "Time the commands."),
    "dyad": ("dyad.command:app", "Teach two agents to talk."),
    "onecommon": ("onecommon.command:app", "Talk about dots."),
}

app = App(
    name="lingodroids",
    help="Robots that map an office and invent words for its places.",
    version=__version__,
    default_parameter=Parameter(negative=()),
)
for name, (where, summary) in COMMANDS.items():  # by name, so that each loads only what it uses
    app.command(f"lingodroids.tools.{where}", name=name, help=summary)


def main() -> None:
    # The libraries' objects last to the end. Searching them for garbage costs half a second.
    gc.set_threshold(10_000)
    atexit.register(gc.freeze)
    try:
        app(sys.argv[1:])
    except UserError as error:
        sys.exit(str(error))
    except OSError as error:  # such as a full disk
        sys.exit(f"Stopped by the system: {error}")


if __name__ == "__main__":
    main()
