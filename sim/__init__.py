"""A simulated office, and the shell that runs the robot software in it."""
