"""Robots that map an office and invent words for its places."""

__version__ = "0.1.0"
