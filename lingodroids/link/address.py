"""Where an endpoint listens."""

from typing import Annotated

import msgspec

from lingodroids.errors import UserError

Address = Annotated[str, msgspec.Meta(max_length=300)]


def split_address(address: str) -> tuple[str, int]:
    machine, _, port = address.rpartition(":")
    if not (machine and port.isdecimal() and 0 < int(port) < 1 << 16):
        raise UserError(f"{address!r} is not an address. Write it like 192.168.1.10:7400.")
    return machine, int(port)
