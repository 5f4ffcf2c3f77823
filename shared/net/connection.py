"""One end of an encrypted connection: game datagrams, reliable messages, keepalives, closing.

The listener or dialer that owns it routes datagrams to it and calls the handler.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

from jetfall.shared.net import limits
from jetfall.shared.net.address import MAX_GAME_PAYLOAD_BYTES, Address, Datagram
from jetfall.shared.net.handshake.noise import SessionKeys
from jetfall.shared.net.packet_protection.batch import Slot
from jetfall.shared.net.packet_protection.channel import (
    PacketProtection,
    last_sealed_at,
    new_channel,
)
from jetfall.shared.net.packets import (
    CONTROL,
    GAME,
    PING_FRAME,
    CloseCode,
    FrameType,
    ProtocolError,
    pack_value,
)
from jetfall.shared.net.reliable import ReliableReceiver, ReliableSender
from jetfall.shared.util.text import clean_text


class Connection:
    __slots__ = (
        "_close_code",
        "_control_sent_at",
        "_receiver",
        "_sender",
        "address",
        "close_reason",
        "control",
        "game",
        "handshake_hash",
        "id",
        "slot",
        "wake",
    )

    def __init__(
        self,
        connection_id: bytes,
        address: Address,
        keys: SessionKeys,
        first: int,
        dropped: Counter[str],
        now: float,
        *,
        is_server: bool,
    ) -> None:
        self.id = int.from_bytes(connection_id, "little")
        self.address = address
        self.handshake_hash = keys.handshake_hash
        self.close_reason: str | None = None
        self.slot: Slot | None = None
        self._control_sent_at = now
        # Called when `poll` has new work, so that an owner of many can skip the idle ones.
        self.wake: Callable[[], None] = lambda: None
        game, control = (
            new_channel(kind, self.id, keys, first, now, is_server=is_server)
            for kind in (GAME, CONTROL)
        )
        self.game = PacketProtection(game, dropped)
        self.control = PacketProtection(control, dropped)
        self._sender = ReliableSender(limits.DOWNSTREAM if is_server else limits.UPSTREAM, first)
        self._receiver = ReliableReceiver(
            limits.UPSTREAM if is_server else limits.DOWNSTREAM, first
        )
        self._close_code = CloseCode.CLOSED

    def send_game(self, payload: bytes) -> bytes:
        """The datagram to send to `address`. It arrives at most once, in any order."""
        if len(payload) > MAX_GAME_PAYLOAD_BYTES:
            raise ValueError(f"a game payload has at most {MAX_GAME_PAYLOAD_BYTES} bytes")
        return self.game.seal(payload)

    def send_message(self, value: Any) -> None:
        """Queues a msgpack value. Past a size or backlog limit, it closes the connection."""
        self.send_packed(pack_value(value))

    def send_packed(self, packed: bytes) -> None:
        """Queues the result of `pack_value`, which many connections can share without a copy."""
        if self.close_reason is None:
            try:
                self._sender.queue(packed)
            except ProtocolError as error:
                self.close(str(error))
            self.wake()

    def close(self, reason: str, code: CloseCode = CloseCode.CLOSED) -> None:
        """Stops delivery now. The next poll sends queued messages once, and then the reason."""
        if self.close_reason is None:
            self.close_reason = clean_text(reason, limits.MAX_REASON_CHARACTERS)
            self._close_code = code
            self._leave_slot()
            self.wake()

    @property
    def last_received_at(self) -> float:
        return max(self.game.channel.opened_at, self.control.channel.opened_at)

    @property
    def sent_bytes(self) -> int:
        return self.game.channel.sealed_bytes + self.control.channel.sealed_bytes

    @property
    def received_bytes(self) -> int:
        return self.game.channel.opened_bytes + self.control.channel.opened_bytes

    @property
    def game_received(self) -> int:
        return self.game.channel.opened

    @property
    def game_expected(self) -> int:
        """How many game datagrams the peer has evidently sent."""
        return self.game.channel.newest_sequence + 1 - self.game.channel.first_sequence

    @property
    def backlog_bytes(self) -> int:
        """Message bytes that the peer has not acknowledged yet."""
        return self._sender.backlog_bytes

    @property
    def incoming_progress(self) -> tuple[int, int]:
        """Bytes so far and in all of a partly received message, or (0, 0)."""
        return self._receiver.progress

    # The rest is for the listener and the dialer.

    @property
    def is_busy(self) -> bool:
        return bool(self._sender.backlog_bytes or self._receiver.acks_owed)

    def enter_slot(self, slot: Slot) -> None:
        """The game channel moves there, so that batches and single datagrams share its nonces."""
        slot.channel, slot.is_used = self.game.channel, True
        self.slot, self.game.channel = slot, slot.channel

    def _leave_slot(self) -> None:
        if self.slot is not None:
            self.game.channel = self.slot.channel.clone()
            self.slot.is_used, self.slot = False, None

    def seal(self, frame: bytes) -> Datagram:
        return self.control.seal(frame), self.address

    def receive_frame(self, frame: bytes, now: float) -> list[Any]:
        """Takes a frame of the reliable stream, and returns the messages that it completes."""
        try:
            if frame[0] == FrameType.SEGMENT:
                self.wake()
                return self._receiver.on_segment(frame, now)
            if frame[0] == FrameType.ACK:
                self._sender.on_ack(frame, now)
            elif frame[0] != FrameType.PING:
                raise ProtocolError("a frame of an unknown type was sent")
        except ProtocolError as error:
            self.close(str(error))
        return []

    def poll(self, now: float) -> list[Datagram]:
        """Acknowledgements, new segments and resends."""
        frames = [self._receiver.make_ack()] if self._receiver.acks_owed else []
        if self._sender.backlog_bytes:
            frames += self._sender.poll(now)
        if frames:
            self._control_sent_at = now
        return [self.seal(frame) for frame in frames]

    def keep_alive(self, now: float) -> list[Datagram]:
        """A ping, if nothing else has been sent for a while."""
        sent_at = max(last_sealed_at(self.game.channel, now), self._control_sent_at)
        if now - sent_at < limits.KEEPALIVE_S:
            return []
        self._control_sent_at = now
        return [self.seal(PING_FRAME)]

    def close_datagrams(self, copies: int) -> list[Datagram]:
        frame = bytes([FrameType.CLOSE, self._close_code]) + (self.close_reason or "").encode()
        self._sender.discard()
        self._receiver.discard()
        return [self.seal(frame) for _ in range(copies)]


def read_close(frame: bytes) -> tuple[int, str]:
    """The code and the cleaned reason in a close frame."""
    reason = clean_text(frame[2:].decode(errors="replace"), limits.MAX_REASON_CHARACTERS)
    return int.from_bytes(frame[1:2]), reason
