"""The simulator's commands: `sim` and `emulate`."""
