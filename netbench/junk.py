"""Worthless datagrams for netbench's own server, to show that play goes on regardless."""

from collections.abc import Callable
from itertools import cycle, islice
from random import Random

from jetfall.netbench.timeline import Timeline
from jetfall.shared.net.address import MAX_DATAGRAM_BYTES
from jetfall.shared.net.packets import CONTROL, KNOCK

_VARIETY = 2048
_BATCH_EVERY_S = 0.004
_REAL_KINDS = range(KNOCK, CONTROL + 1)  # as a first byte, these get past the first check
_SHORT_BYTES = 100


def pour_junk(timeline: Timeline, per_s: int, seed: int, send: Callable[[bytes], object]) -> None:
    chance = Random(f"{seed} junk")
    junk = cycle([_make_junk(chance) for _ in range(_VARIETY)])
    began_at, sent = timeline.now, 0

    def pour() -> None:
        nonlocal sent
        due = min(int((timeline.now - began_at) * per_s) - sent, per_s)
        sent += due
        for data in islice(junk, due):
            send(data)

    timeline.every(_BATCH_EVERY_S, pour)


def _make_junk(chance: Random) -> bytes:
    kind = chance.choice(chance.choice((_REAL_KINDS, range(256))))
    sizes = (chance.randrange(_SHORT_BYTES), chance.randrange(MAX_DATAGRAM_BYTES))
    return bytes([kind]) + chance.randbytes(chance.choice((*sizes, MAX_DATAGRAM_BYTES - 1)))
