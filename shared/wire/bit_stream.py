"""A bit stream, lowest bit first. One call both writes and reads, so a format is stated once.

Every `serialise_` function takes the value to write and returns the value written or read. Running
off the end sets `failed` and reads zeros, so callers check once, when they finish.
"""

from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.processor import bit_length, shift_right, trailing_zeros
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.net.address import MAX_GAME_PAYLOAD_BYTES

MAX_WIDTH = 48
_WORDS = MAX_GAME_PAYLOAD_BYTES // 8 + 2


class Section(KernelEnum):
    """What bits are counted under, for packet logs."""

    HEADER = 0
    OWN = 1
    MATCH = 2
    EVENTS = 3
    OTHERS = 4
    INPUTS = 5


class BitStream(Record):
    words: Array[int] = array(_WORDS)  # first, so that the record's first bytes are the payload
    position: int
    limit: int
    reading: bool
    failed: bool
    section_start: int
    section_bits: Array[int] = array(len(Section))


def payload_of(bits: BitStream) -> bytes:
    return bytes(memoryview(bits).cast("B")[: (bits.position + 7) >> 3])


@kernel
def _restart(bits: BitStream, reading: bool, limit_bytes: int) -> None:
    bits.position = bits.section_start = 0
    bits.limit, bits.reading, bits.failed = limit_bytes * 8, reading, False
    for section in range(len(bits.section_bits)):
        bits.section_bits[section] = 0


@kernel
def start_writing(bits: BitStream) -> None:
    _restart(bits, False, MAX_GAME_PAYLOAD_BYTES)
    bits.words[0] = 0


@kernel
def start_reading(bits: BitStream, payload: bytes) -> None:
    size = len(payload) if len(payload) <= MAX_GAME_PAYLOAD_BYTES else 0
    _restart(bits, True, size)
    for index in range(size):
        earlier = bits.words[index >> 3] if index & 7 else 0
        bits.words[index >> 3] = earlier | (payload[index] + 0) << 8 * (index & 7)


@kernel
def size_bytes(bits: BitStream) -> int:
    return (bits.position + 7) >> 3


@kernel
def is_fully_read(bits: BitStream) -> bool:
    return not bits.failed and bits.limit - bits.position < 8


@kernel
def end_section(bits: BitStream, section: int) -> None:
    bits.section_bits[section] += bits.position - bits.section_start
    bits.section_start = bits.position


@kernel
def _peek(bits: BitStream) -> int:
    """The next 64 bits, which mean nothing past the limit."""
    index, shift = bits.position >> 6, bits.position & 63
    return shift_right(bits.words[index], shift) | bits.words[index + 1] << 1 << 63 - shift


@kernel
def write_word(bits: BitStream, word: int, width: int) -> None:
    """Up to 64 bits. Those of `word` above `width` must be zero."""
    bits.failed |= bits.position + width > bits.limit
    if not bits.failed:
        index, shift = bits.position >> 6, bits.position & 63
        bits.words[index] |= word << shift
        bits.words[index + 1] = shift_right(shift_right(word, 1), 63 - shift)
        bits.position += width


@kernel
def serialise_bits(bits: BitStream, value: int, width: int) -> int:
    if width > MAX_WIDTH or bits.position + width > bits.limit:
        bits.failed = True
    if bits.failed:
        return 0
    value = (_peek(bits) if bits.reading else value) & (1 << width) - 1
    if bits.reading:
        bits.position += width
    else:
        write_word(bits, value, width)
    return value


@kernel
def serialise_bool(bits: BitStream, value: bool) -> bool:
    return serialise_bits(bits, 1 if value else 0, 1) == 1


@kernel
def serialise_unsigned(bits: BitStream, value: int, order: int) -> int:
    """Exponential Golomb: values under 2**order take order + 1 bits, and each doubling two more."""
    shifted = value + (1 << order)
    if bits.reading:
        width = order + trailing_zeros(_peek(bits) | 1 << MAX_WIDTH)
    else:
        width = bit_length(max(shifted, 1 << order)) - 1
    serialise_bits(bits, 1 << width - order, width - order + 1)
    low_bits = serialise_bits(bits, shifted, width)
    return 0 if bits.failed else (1 << width | low_bits) - (1 << order)


@kernel
def serialise_signed(bits: BitStream, value: int, order: int) -> int:
    """As a count, in the order 0, -1, 1, -2, 2."""
    count = serialise_unsigned(bits, value << 1 ^ value >> 63, order)
    return count >> 1 ^ -(count & 1)


@kernel
def serialise_tick(bits: BitStream, tick: int, near: int, width: int) -> int:
    """Only the low bits travel. The reader takes the tick nearest to `near` that has them."""
    half = 1 << width - 1
    low_bits = serialise_bits(bits, tick, width)
    return near + ((low_bits - near + half) & (2 * half - 1)) - half
