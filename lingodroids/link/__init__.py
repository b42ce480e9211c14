"""Signed, reliable messages over any datagram carrier. docs/wire.md specifies the protocol."""

from lingodroids.link.endpoint import Link
from lingodroids.link.lanes import QueueFull

__all__ = ["Link", "QueueFull"]
