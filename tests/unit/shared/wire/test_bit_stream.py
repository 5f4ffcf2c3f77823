from hypothesis import given, settings
from hypothesis import strategies as st

from jetfall.shared.net.address import MAX_GAME_PAYLOAD_BYTES
from jetfall.shared.wire.bit_stream import (
    BitStream,
    is_fully_read,
    payload_of,
    serialise_bits,
    serialise_signed,
    serialise_tick,
    start_reading,
    start_writing,
)
from tests.support.doc_decoder import Reader

SIGNED = st.tuples(st.integers(-(2**41), 2**41), st.integers(0, 16))


def written(values):
    bits = BitStream()
    start_writing(bits)
    for value, order in values:
        serialise_signed(bits, value, order)
    return payload_of(bits)


@settings(deadline=None, derandomize=True, database=None)
@given(st.lists(SIGNED, max_size=40))
def test_numbers_read_back_and_agree_with_the_documented_code(values):
    payload, bits = written(values), BitStream()
    start_reading(bits, payload)
    documented = Reader(payload)
    for value, order in values:
        assert serialise_signed(bits, 0, order) == documented.signed(order) == value
    assert is_fully_read(bits)


def test_every_truncation_fails():
    values = [(value, 3) for value in (5, -70000, 2**35, 1)]
    payload, bits = written(values), BitStream()
    for size in range(len(payload)):
        start_reading(bits, payload[:size])
        for _, order in values:
            serialise_signed(bits, 0, order)
        assert not is_fully_read(bits)


def test_endless_zeros_fail_within_a_few_bytes():
    bits = BitStream()
    start_reading(bits, bytes(MAX_GAME_PAYLOAD_BYTES))
    serialise_signed(bits, 0, 0)
    assert bits.failed
    assert bits.position <= 64


def test_writing_stops_at_the_size_of_a_datagram():
    bits = BitStream()
    start_writing(bits)
    for _ in range(400):
        serialise_bits(bits, -1, 40)
    assert bits.failed
    assert len(payload_of(bits)) <= MAX_GAME_PAYLOAD_BYTES


def test_a_tick_is_recovered_across_the_wrap_of_its_low_bits():
    for tick in (2**32 - 3, 2**32, 2**32 + 400):
        bits = BitStream()
        start_writing(bits)
        serialise_tick(bits, tick, tick, 10)
        start_reading(bits, payload_of(bits))
        assert serialise_tick(bits, 0, 2**32 - 100, 10) == tick
