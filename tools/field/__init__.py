"""The programs of a field day: the host, a robot, and driving by hand."""
