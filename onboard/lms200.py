"""The SICK LMS200's driver. The laser's stored configuration is only read, never rewritten."""

from lingodroids.geometry import Floats
from lingodroids.onboard import lms200_codec as lms
from lingodroids.onboard.deframer import Deframer
from lingodroids.onboard.scanner import READINGS, Request, Scanner, StartUp

POWER_ON_BAUD, STREAM_BAUD = 9600, 38400


class LmsDriver(Scanner):
    rates = (POWER_ON_BAUD, STREAM_BAUD, 19200)
    farewell = (
        lms.telegram(lms.TO_LASER, lms.STOP_STREAM),
        lms.telegram(lms.TO_LASER, lms.SET_BAUD[POWER_ON_BAUD]),
    )

    def __init__(self) -> None:
        super().__init__()
        self._deframer = Deframer(lms.FRAMING)

    def _start_up(self) -> StartUp:
        # Any telegram from the laser proves the rate, even a scan of a stream left running.
        status = lms.telegram(lms.TO_LASER, bytes([lms.STATUS]))
        yield Request(status, lambda reply: reply[0] >= lms.REPLY)
        yield _request(lms.STOP_STREAM, lms.MODE_ACCEPTED)
        if self.baud != STREAM_BAUD:
            yield _request(lms.SET_BAUD[STREAM_BAUD], lms.MODE_ACCEPTED)
            self.baud = STREAM_BAUD
        config = yield _request(bytes([lms.READ_CONFIG]), bytes([lms.READ_CONFIG + lms.REPLY]))
        self._format = lms.range_format(config[1:-1])
        yield _request(lms.variant(READINGS), lms.VARIANT_ACCEPTED)
        yield _request(lms.START_STREAM, lms.MODE_ACCEPTED)

    def _messages(self, now: float, data: bytes) -> list[bytes]:
        return self._deframer.payloads(now, data)

    def _ranges(self, message: bytes) -> Floats | None:
        ranges = lms.decode_scan(message, self._format)
        return ranges if ranges is not None and len(ranges) == READINGS else None


def _request(payload: bytes, reply_start: bytes) -> Request:
    return Request(lms.telegram(lms.TO_LASER, payload), lambda reply: reply.startswith(reply_start))
