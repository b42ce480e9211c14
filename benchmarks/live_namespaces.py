"""A short live experiment on three network namespaces, each of which drops 30% of its UDP.

sudo python benchmarks/live_namespaces.py OUT     (needs iproute2 and nftables)
"""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

from lingodroids.host.run_folder import create_run_folder
from lingodroids.sim import recipes
from lingodroids.sim.simulation import Simulation
from lingodroids.tools.narration import show_summary
from lingodroids.tools.simulate.live import run_live

MACHINES = {"host": "10.74.0.1", "alpha": "10.74.0.2", "beta": "10.74.0.3"}
LOSS = """add table ip air
add chain ip air in { type filter hook input priority 0; }
add rule ip air in ip protocol udp counter numgen random mod 100 < 30 counter drop"""
GAMES = {"where_are_we": 3, "initial_go_to": 1, "final_go_to": 1}
GAMES |= dict.fromkeys(("how_far", "what_direction", "where_is_there"), 2)
WORLD = Path(__file__).resolve().parents[1] / "tests/sim/worlds/den.toml"


def inside(prefix, name):
    return ["ip", "netns", "exec", f"{prefix}-{name}"]


def build_and_enter(out):
    """The namespaces hang on a bridge in a fourth, and reach nothing else."""
    prefix = f"lingodroids{os.getpid()}"

    def ip(name, words):
        subprocess.run([*inside(prefix, name), "ip", *words.split()], check=True)

    with ExitStack() as namespaces:
        for name in ("air", *MACHINES):
            subprocess.run(["ip", "netns", "add", f"{prefix}-{name}"], check=True)
            namespaces.callback(subprocess.run, ["ip", "netns", "del", f"{prefix}-{name}"])
        ip("air", "link add name air up type bridge")
        for name, address in MACHINES.items():
            ip("air", f"link add name {name} type veth peer name wifi netns {prefix}-{name}")
            ip("air", f"link set dev {name} master air up")
            ip(name, f"address add {address}/24 dev wifi")
            ip(name, "link set dev wifi up")
            subprocess.run([*inside(prefix, name), "nft", LOSS], check=True)
        subprocess.run([*inside(prefix, "host"), sys.executable, __file__, out, prefix], check=True)
        for name in MACHINES:
            subprocess.run([*inside(prefix, name), "nft", "list", "ruleset"], check=True)


def play(out, prefix):
    experiment = {"exploring_limit_s": 30.0, "games": GAMES}
    settings = recipes.compose(None, {"world": str(WORLD), "experiment": experiment})
    addresses = {name: f"{address}:7400" for name, address in MACHINES.items()}
    folder = create_run_folder(Path(out))
    summary = run_live(Simulation(settings), folder, addresses, lambda name: inside(prefix, name))
    show_summary(summary, folder)


if __name__ == "__main__":
    (play if len(sys.argv) == 3 else build_and_enter)(*sys.argv[1:])
