"""What runs on a robot: drivers, the reflex and the mind."""
