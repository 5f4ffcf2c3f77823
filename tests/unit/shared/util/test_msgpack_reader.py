import tracemalloc

import msgpack
import pytest

from jetfall.shared.net.packets import ProtocolError, unpack_value
from jetfall.shared.util.msgpack_reader import unpack_msgpack


@pytest.mark.parametrize("header", [b"\xdc\x0f\xff", b"\xde\x07\xff\x00"], ids=["arrays", "maps"])
def test_nested_headers_are_refused_before_their_claims_are_allocated(header):
    packed = (header * 1000).ljust(4096, b"\0")
    tracemalloc.start()
    try:
        with pytest.raises(ProtocolError):
            unpack_value(packed)
        assert tracemalloc.get_traced_memory()[1] < 100_000
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("packed", [b"", b"\x92\x01", b"\x01\x02", b"\xc1", b"\x91" * 5000])
def test_anything_but_one_whole_value_is_refused(packed):
    with pytest.raises(ValueError, match=r"."):
        unpack_msgpack(packed)


def test_a_value_comes_back_whole():
    value = {"a": [1, [2.5, None], b"x" * 3_000_000]}
    assert unpack_msgpack(memoryview(msgpack.packb(value))) == value
