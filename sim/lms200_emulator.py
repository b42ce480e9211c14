"""A SICK LMS200, as its serial port sees it."""

from collections.abc import Callable

from lingodroids.errors import UserError
from lingodroids.geometry import Floats
from lingodroids.onboard import lms200_codec as lms
from lingodroids.onboard.deframer import Deframer
from lingodroids.sim.uart import Uart

SCAN_PERIOD_MS = {181: 100, 361: 200}  # by readings: the most that 38400 baud carries
FULL_BAUD = 38400
STORED_CONFIG = bytes([0, 0, 70, 0, 0, 5, 1]).ljust(32, b"\0")  # 15 bits of mm, as ARIA stores

_RESET, _WRITE_CONFIG = 0x10, 0x77
_INSTALLATION_MODE = bytes([lms.SET_MODE, 0]) + b"SICK_LMS"
_RATES = {request: baud for baud, request in lms.SET_BAUD.items()}
_VARIANTS = {lms.variant(readings): readings for readings in SCAN_PERIOD_MS}
_STATUS_SIZE = 153  # its content is not emulated
_ACK, _HEALTHY = b"\x06", b"\x10"
_POWERED_ON, _RESETTING, _REFUSED = b"\x90LMS200;emulator", b"\x91", b"\x92"


class LmsEmulator:
    def __init__(self, stored_baud: int = 9600) -> None:
        self._stored_baud = stored_baud
        self._uart = Uart(stored_baud)
        self._deframer = Deframer(lms.FRAMING)
        self._config = STORED_CONFIG
        self._format = lms.range_format(STORED_CONFIG)
        self._last_scan = -1  # ms
        self._power_on()

    @property
    def baud(self) -> int:
        return self._uart.baud

    def receive(self, now: float, data: bytes, baud: int | None = None) -> None:
        """`baud` is the client's rate, on a line that has one."""
        for request in self._deframer.payloads(now, self._uart.hear(data, baud)):
            self._uart.say(_ACK + _reply(self._answer(request)))
            self._uart.baud = _RATES.get(request, self.baud)
            if request[0] == _RESET:
                self._power_on()

    def transmit(self, now: float, sweep: Callable[[int], Floats]) -> bytes:
        """Replies, and a scan when one is due. `sweep` gives that many ranges, right to left."""
        clock = round(now * 1000)
        period = SCAN_PERIOD_MS[self._readings] * max(FULL_BAUD // self._uart.baud, 1)
        if self._mode == lms.START_STREAM and clock // period > self._last_scan // period:
            self._last_scan = clock
            self._uart.say(_reply(lms.encode_scan(sweep(self._readings), self._format)))
        return self._uart.flush()

    def _power_on(self) -> None:
        self._mode, self._readings = lms.STOP_STREAM, 361
        self._uart.baud = self._stored_baud
        self._uart.say(_reply(_POWERED_ON))

    def _answer(self, request: bytes) -> bytes:
        if request in (lms.START_STREAM, lms.STOP_STREAM, _INSTALLATION_MODE):
            self._mode = request
            return lms.MODE_ACCEPTED
        if request in _RATES:
            return lms.MODE_ACCEPTED
        if request[0] == lms.STATUS:
            return bytes([lms.STATUS + lms.REPLY]).ljust(_STATUS_SIZE, b"\0")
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
