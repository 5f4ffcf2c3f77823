"""Reads msgpack from a peer or a file, at a cost in proportion to its size."""

from typing import Any

import msgpack


def unpack_msgpack(packed: bytes | bytearray | memoryview, **options: Any) -> Any:
    """Raises `ValueError` if it is not exactly one value. `options` are those of `unpackb`."""
    try:
        # `unpackb` allocates whatever each array header claims. Skipping allocates nothing, and
        # passes only if every item claimed is really there.
        skipper = msgpack.Unpacker(max_buffer_size=len(packed) or 1)
        skipper.feed(packed)
        skipper.skip()
        return msgpack.unpackb(packed, **options)
    except (TypeError, OverflowError, RecursionError, msgpack.UnpackException) as error:
        raise ValueError("it is not msgpack") from error
