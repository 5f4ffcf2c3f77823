"""A reader written from docs/recordings.md alone agrees with the real one."""

import struct
import zlib
from itertools import accumulate

import msgpack
import zstandard

from jetfall.shared.recording.reader import Recording
from tests.support.recordings import VERSION_1


def blocks(data):
    assert data[:10] == b"JETFALL\x1a\x01\x00"
    data = data[10:]
    while data:
        marker, kind, _, _, size, checksum, own = struct.unpack_from("<4s4sQIIII", data)
        payload = data[32 : 32 + size]
        assert (marker, checksum, own) == (b"\xf7JFB", zlib.crc32(payload), zlib.crc32(data[:28]))
        body, data = zstandard.decompress(payload), data[32 + size :]
        end = 4 + int.from_bytes(body[:4], "little")
        yield kind, msgpack.unpackb(body[4:end]), iter(body[end:])


def table(columns, rows, widths, raw):
    numbers = [[0] * rows for _ in columns]
    for byte in range(8):
        for column, width in zip(numbers, widths, strict=True):
            for row in range(rows if width > byte else 0):
                column[row] += next(raw) << 8 * byte
    for (name, steps, order, _), column in zip(columns, numbers, strict=True):
        values = [-(n + 1) // 2 if n % 2 else n // 2 for n in column]
        for _ in range(order):
            values = list(accumulate(values))
        yield name, [value / steps for value in values]


def test_the_page_is_enough_to_read_every_table():
    (_, head, _), *rest = blocks(VERSION_1.read_bytes())
    states = [(document, raw) for kind, document, raw in rest if kind == b"STAT"]
    for (shapes, raw), chunk in zip(states, Recording(VERSION_1).chunks(), strict=True):
        for name, shape in shapes.items():
            columns, stored = getattr(chunk, name), [each[0] for each in head["tables"][name]]
            expected = {key: columns[key].ravel().tolist() for key in stored}
            assert dict(table(head["tables"][name], *shape, raw)) == expected
