"""A SICK LMS200, as its serial port sees it."""

from collections.abc import Callable

from lingodroids.errors import UserError
from lingodroids.geometry import Floats
from lingodroids.onboard import lms200_codec as lms
from lingodroids.onboard.deframer import Deframer

SCAN_PERIOD_MS = {181: 100, 361: 200}  # by readings: the most that 38400 baud carries
STORED_CONFIG = bytes([0, 0, 70, 0, 0, 5, 1]).ljust(32, b"\0")  # 15 bits of mm, as ARIA stores

_RESET, _WRITE_CONFIG = 0x10, 0x77
_INSTALLATION_MODE = bytes([lms.SET_MODE, 0]) + b"SICK_LMS"
_BAUD_MODES = [bytes([lms.SET_MODE, code]) for code in (0x40, 0x41, 0x42, 0x48)]
_VARIANTS = {lms.variant(readings): readings for readings in SCAN_PERIOD_MS}
_ACK, _HEALTHY = b"\x06", b"\x10"
_POWERED_ON, _RESETTING, _REFUSED = b"\x90LMS200;emulator", b"\x91", b"\x92"


class LmsEmulator:
    def __init__(self) -> None:
        self._deframer = Deframer(lms.FRAMING)
        self._config = STORED_CONFIG
        self._format = lms.range_format(STORED_CONFIG)
        self._outbox = b""
        self._last_scan = -1  # ms
        self._power_on()

    def receive(self, now: float, data: bytes) -> None:
        for request in self._deframer.payloads(now, data):
            self._outbox += _ACK + _reply(self._answer(request))
            if request[0] == _RESET:
                self._power_on()

    def transmit(self, now: float, sweep: Callable[[int], Floats]) -> bytes:
        """Replies, and a scan when one is due. `sweep` gives that many ranges, right to left."""
        data, self._outbox = self._outbox, b""
        clock, period = round(now * 1000), SCAN_PERIOD_MS[self._readings]
        if self._mode == lms.START_STREAM and clock // period > self._last_scan // period:
            self._last_scan = clock
            data += _reply(lms.encode_scan(sweep(self._readings), self._format))
        return data

    def _power_on(self) -> None:
        self._mode, self._readings = lms.STOP_STREAM, 361
        self._outbox += _reply(_POWERED_ON)

    def _answer(self, request: bytes) -> bytes:
        if request in (lms.START_STREAM, lms.STOP_STREAM, _INSTALLATION_MODE):
            self._mode = request
            return lms.MODE_ACCEPTED
        if request in _BAUD_MODES:
            return lms.MODE_ACCEPTED
        if request[0] == lms.SET_VARIANT:
            self._readings = _VARIANTS.get(request, self._readings)
            return bytes([lms.SET_VARIANT + lms.REPLY, request in _VARIANTS]) + request[1:5]
        if request[0] == lms.READ_CONFIG:
            return bytes([lms.READ_CONFIG + lms.REPLY]) + self._config
        if request[0] == _WRITE_CONFIG and self._mode == _INSTALLATION_MODE:
            return self._store(request[1:])
        return _RESETTING if request[0] == _RESET else _REFUSED

    def _store(self, config: bytes) -> bytes:
        try:
            self._config, self._format = config, lms.range_format(config)
        except UserError:
            return _REFUSED
        return bytes([_WRITE_CONFIG + lms.REPLY, 1]) + config


def _reply(data: bytes) -> bytes:
    return lms.telegram(lms.TO_HOST, data + _HEALTHY)
