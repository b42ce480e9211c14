"""Lexicons, the five language games and the quality measures."""
