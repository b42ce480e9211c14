"""`lingodroids onecommon`. Its commands are named, so that each loads only what it uses."""

from cyclopts import App

HERE = "lingodroids.tools.onecommon"

app = App(name="onecommon", help="Two players talk to find a dot that both of them see.")
app.command(f"{HERE}.fetch:fetch", name="fetch", help="Download the corpus.")
app.command(f"{HERE}.stats:stats", name="stats", help="Count what the paper counts.")
app.command(f"{HERE}.scenarios:scenarios", name="scenarios", help="Generate scenarios.")
app.command(f"{HERE}.baselines:baselines", name="baselines", help="Train the paper's four models.")
app.command(f"{HERE}.selfplay:selfplay", name="selfplay", help="Have two agents play.")
app.command(f"{HERE}.play:play", name="play", help="Play the agent in a browser.")
app.command(f"{HERE}.reading:train", name="train", help="Train a reader.")
app.command(f"{HERE}.reading:evaluate", name="evaluate", help="Score a reader.")
app.command(f"{HERE}.reading:predict", name="predict", help="Read which dots players selected.")
