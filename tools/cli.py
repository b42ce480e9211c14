"""The `lingodroids` command."""

import sys

from cyclopts import App, Parameter

from lingodroids import __version__
from lingodroids.errors import UserError

app = App(
    name="lingodroids",
    help="Robots that map an office and invent words for its places.",
    version=__version__,
    default_parameter=Parameter(negative=()),
)
# By name, so that a command loads only what it uses.
app.command(
    "lingodroids.tools.simulate.command:sim", name="sim", help="Run the experiment, simulated."
)
app.command("lingodroids.tools.study.command:study", name="study", help="Simulate many runs.")
app.command("lingodroids.tools.analysis.report:report", name="report", help="Report on runs.")
app.command("lingodroids.tools.analysis.export:export", name="export", help="Write a ROS 2 bag.")
app.command("lingodroids.tools.site:init", name="init", help="Write a site file and a key.")
app.command("lingodroids.tools.deploy.command:deploy", name="deploy", help="Install on a robot.")
app.command("lingodroids.tools.field.robot:robot", name="robot", help="Run on a robot.")
app.command("lingodroids.tools.field.host:host", name="host", help="Direct real robots.")
app.command("lingodroids.tools.deploy.collect:collect", name="collect", help="Fetch robots' logs.")
app.command(
    "lingodroids.tools.analysis.replay:replay", name="replay", help="Replay a recorded run."
)
app.command("lingodroids.tools.field.drive:drive", name="drive", help="Steer a robot by hand.")
app.command("lingodroids.tools.map_command:map_recording", name="map", help="Map a recording.")
app.command("lingodroids.tools.dtmf_command:app", name="dtmf", help="Read and write DTMF digits.")
app.command("lingodroids.tools.calibrate.command:app", name="calibrate", help="Tune a real robot.")
app.command("lingodroids.tools.simulate.emulate:emulate", name="emulate", help="Emulate a Pioneer.")
app.command("lingodroids.tools.doctor.command:doctor", name="doctor", help="Check a real robot.")
app.command("lingodroids.tools.dyad.command:app", name="dyad", help="Teach two agents to talk.")
app.command("lingodroids.tools.onecommon.command:app", name="onecommon", help="Talk about dots.")


def main() -> None:
    try:
        app(sys.argv[1:])
    except UserError as error:
        sys.exit(str(error))
    except OSError as error:  # such as a full disk
        sys.exit(f"Stopped by the system: {error}")


if __name__ == "__main__":
    main()
