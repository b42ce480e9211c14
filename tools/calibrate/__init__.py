"""`lingodroids calibrate`: measure one robot, and keep the results in its site."""
