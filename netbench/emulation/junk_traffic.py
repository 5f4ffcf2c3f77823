"""Worthless datagrams for netbench's own server, to show that play goes on regardless."""

from collections.abc import Callable
from itertools import cycle, islice
from random import Random

from jetfall.netbench.harness.scheduler import Scheduler
from jetfall.shared.net.address import MAX_DATAGRAM_BYTES
from jetfall.shared.net.packets import CONNECT_REQUEST, CONTROL

_VARIETY = 2048
_BATCH_EVERY_S = 0.004
_REAL_KINDS = range(CONNECT_REQUEST, CONTROL + 1)  # as a first byte, these get past the first check
_SHORT_BYTES = 100


def send_junk(scheduler: Scheduler, per_s: int, seed: int, send: Callable[[bytes], object]) -> None:
    rng = Random(f"{seed} junk")
    junk = cycle([_make_junk(rng) for _ in range(_VARIETY)])
    began_at, sent = scheduler.now, 0

    def send_due() -> None:
        nonlocal sent
        due = min(int((scheduler.now - began_at) * per_s) - sent, per_s)
        sent += due
        for data in islice(junk, due):
            send(data)

    scheduler.every(_BATCH_EVERY_S, send_due)


def _make_junk(rng: Random) -> bytes:
    kind = rng.choice(rng.choice((_REAL_KINDS, range(256))))
    sizes = (rng.randrange(_SHORT_BYTES), rng.randrange(MAX_DATAGRAM_BYTES))
    return bytes([kind]) + rng.randbytes(rng.choice((*sizes, MAX_DATAGRAM_BYTES - 1)))
