"""The status query: one padded request and one reply, with no connection and no encryption."""

from typing import Any

from jetfall.shared.net import packets
from jetfall.shared.net.address import Entropy


def status_request(entropy: Entropy) -> bytes:
    ticket = entropy(packets.TICKET_BYTES)
    return packets.STATUS_REQUEST_LAYOUT.pack(packets.STATUS_REQUEST, packets.MAGIC, ticket)


def reply_header(request: bytes) -> bytes | None:
    """How the reply to this request begins, or None if it is no status request."""
    if len(request) < packets.STATUS_REQUEST_LAYOUT.size:
        return None
    _, magic, ticket = packets.STATUS_REQUEST_LAYOUT.unpack_from(request)
    if magic != packets.MAGIC:
        return None
    return packets.REPLY_HEADER.pack(packets.STATUS_REPLY, ticket)


def parse_status_reply(request: bytes, data: bytes) -> dict[str, Any] | None:
    """The status, if `data` answers `request`. Pass its text through `clean_text` to show it."""
    header = reply_header(request)
    if header is None or len(data) > len(request) or not data.startswith(header):
        return None
    try:
        status = packets.unpack_value(data[len(header) :])
    except packets.ProtocolError:
        return None
    return status if isinstance(status, dict) and all(type(k) is str for k in status) else None
