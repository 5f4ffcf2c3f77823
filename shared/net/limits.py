"""Every size, rate and time limit of a connection. docs/security.md explains them."""

from typing import NamedTuple


class Rate(NamedTuple):
    """So many at once, then so many a second."""

    burst: float
    per_s: float


class StreamLimits(NamedTuple):
    """What one direction of the reliable stream may carry."""

    message_bytes: int
    backlog_bytes: int
    window_segments: int
    message_rate: Rate
    byte_rate: Rate


UPSTREAM = StreamLimits(4096, 256 << 10, 64, Rate(400, 100), Rate(256 << 10, 32 << 10))
DOWNSTREAM = StreamLimits(8 << 20, 20 << 20, 512, Rate(200_000, 50_000), Rate(32 << 20, 8 << 20))
MAX_SEGMENTS_PER_POLL = 12
MAX_SERVED_PER_POLL = 16  # connections that the server sends reliable traffic to

TIMEOUT_S = 10.0
KEEPALIVE_S = 0.5
SILENCE_S = 0.9  # longer than any gap on a working connection
RETRY_S = 0.25
CLOSE_COPIES = 4

MAX_VERSION_BYTES = 100
MAX_HELLO_BYTES = 1024
MAX_REASON_CHARACTERS = 250

COOKIE_PERIOD_S = 15.0
# A guest is a connection that is not admitted yet, or is closed and still being told why.
MAX_GUESTS = 2048
GUEST_LIFETIME_S = 25.0
MAX_TRACKED_SOURCES = 4096
HANDSHAKES = Rate(48, 400)
HANDSHAKES_PER_HOST = Rate(40, 200)
HANDSHAKES_PER_ADDRESS = Rate(8, 2)
WRONG_PASSWORDS_PER_HOST = Rate(40, 20)
STATUS_REPLIES = Rate(200, 1000)
RESETS = Rate(500, 500)
LOGGED_ERRORS = Rate(5, 0.1)
