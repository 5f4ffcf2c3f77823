"""A stream of bits, lowest first. One call both writes and reads, so a format is stated once.

Every `code_` function takes the value to write and returns the value written or read. Running
off the end sets `failed` and reads zeros, so callers check once, when they finish.
"""

from jetfall.shared.compiled.code import Code
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.net.address import MAX_GAME_PAYLOAD_BYTES

MAX_WIDTH = 48
_WORDS = MAX_GAME_PAYLOAD_BYTES // 8 + 2


class Section(Code):
    """What bits are counted under, for packet logs."""

    HEADER = 0
    OWN = 1
    MATCH = 2
    EVENTS = 3
    OTHERS = 4
    INPUTS = 5


class Bits(Record):
    words: Array[int] = array(_WORDS)  # first, so that the record's first bytes are the payload
    position: int
    limit: int
    reading: bool
    failed: bool
    counted: int
    spent: Array[int] = array(len(Section))


def payload_of(bits: Bits) -> bytes:
    return bytes(memoryview(bits).cast("B")[: (bits.position + 7) >> 3])


@kernel
def _restart(bits: Bits, reading: bool, limit_bytes: int) -> None:
    bits.position = bits.counted = 0
    bits.limit, bits.reading, bits.failed = limit_bytes * 8, reading, False
    for section in range(len(bits.spent)):
        bits.spent[section] = 0


@kernel
def start_writing(bits: Bits) -> None:
    _restart(bits, False, MAX_GAME_PAYLOAD_BYTES)
    bits.words[0] = 0


@kernel
def start_reading(bits: Bits, payload: bytes) -> None:
    size = len(payload) if len(payload) <= MAX_GAME_PAYLOAD_BYTES else 0
    _restart(bits, True, size)
    for index in range(size):
        earlier = bits.words[index >> 3] if index & 7 else 0
        bits.words[index >> 3] = earlier | (payload[index] + 0) << 8 * (index & 7)


@kernel
def size_bytes(bits: Bits) -> int:
    return (bits.position + 7) >> 3


@kernel
def is_read_whole(bits: Bits) -> bool:
    return not bits.failed and bits.limit - bits.position < 8


@kernel
def end_section(bits: Bits, section: int) -> None:
    bits.spent[section] += bits.position - bits.counted
    bits.counted = bits.position


@kernel
def code_fixed(bits: Bits, value: int, width: int) -> int:
    if width > MAX_WIDTH or bits.position + width > bits.limit:
        bits.failed = True
    if bits.failed:
        return 0
    index, shift = bits.position >> 6, bits.position & 63
    room, mask = 64 - shift, (1 << width) - 1
    bits.position += width
    if not bits.reading:
        value &= mask
        bits.words[index] |= value << shift
        if width >= room:
            bits.words[index + 1] = value >> room
        return value
    if width <= room:
        return bits.words[index] >> shift & mask
    return (bits.words[index] >> shift & (1 << room) - 1 | bits.words[index + 1] << room) & mask


@kernel
def code_flag(bits: Bits, value: bool) -> bool:
    return code_fixed(bits, 1 if value else 0, 1) == 1


@kernel
def code_count(bits: Bits, value: int, order: int) -> int:
    """Exponential Golomb: values under 2**order take order + 1 bits, and each doubling two more."""
    shifted, width = value + (1 << order), order
    if bits.reading:
        while not code_flag(bits, False) and not bits.failed:
            width += 1
            bits.failed = width > MAX_WIDTH
    else:
        while shifted >> width > 1:
            width += 1
        code_fixed(bits, 1 << width - order, width - order + 1)
    low_bits = code_fixed(bits, shifted, width)
    return 0 if bits.failed else (1 << width | low_bits) - (1 << order)


@kernel
def code_signed(bits: Bits, value: int, order: int) -> int:
    """As a count, in the order 0, -1, 1, -2, 2."""
    count = code_count(bits, value << 1 ^ value >> 63, order)
    return count >> 1 ^ -(count & 1)


@kernel
def code_tick(bits: Bits, tick: int, near: int, width: int) -> int:
    """Only the low bits travel. The reader takes the tick nearest to `near` that has them."""
    half = 1 << width - 1
    low_bits = code_fixed(bits, tick, width)
    return near + ((low_bits - near + half) & (2 * half - 1)) - half
