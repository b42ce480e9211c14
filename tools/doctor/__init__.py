"""`lingodroids doctor`: checks what is plugged into a robot, and gives the cure for each fault."""
