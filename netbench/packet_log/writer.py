"""Every client's packets, decrypted and decoded, as one JSON object a line."""

import json
from typing import Any, TextIO

from jetfall.client.core.replica import SnapshotResult
from jetfall.netbench.clients.peer import Peer
from jetfall.netbench.harness.scheduler import Scheduler
from jetfall.netbench.packet_log.dissector import dissect_inputs, dissect_snapshot
from jetfall.shared.net.address import DOWN_OVERHEAD_BYTES, UP_OVERHEAD_BYTES
from jetfall.shared.wire.bit_stream import payload_of

FORMAT = 1
MAX_LOG_BYTES = 2**30
# The log's format has its own words for two results.
_VERDICTS = {result.value: result.name.lower() for result in SnapshotResult} | {
    SnapshotResult.OUT_OF_ORDER.value: "overtaken",
    SnapshotResult.RECONCILED.value: "compared",
}


class PacketLog:
    def __init__(self, file: TextIO, max_bytes: int = MAX_LOG_BYTES) -> None:
        self._file, self._room_bytes = file, max_bytes
        self._began_at: float | None = None
        self.write({"kind": "start", "format": FORMAT})

    @property
    def is_full(self) -> bool:
        return self._room_bytes < 0

    def follow(self, peer: Peer, scheduler: Scheduler) -> None:
        if self._began_at is None:
            self._began_at = scheduler.now
        _ClientLogger(self, peer, scheduler, self._began_at)

    def write(self, entry: dict[str, Any]) -> None:
        line = json.dumps(entry, separators=(",", ":"), default=_in_short, skipkeys=True)
        self._room_bytes -= len(line) + 1
        self._file.write('{"kind":"full"}\n' if self.is_full else f"{line}\n")


def _in_short(value: object) -> str:
    return f"<{len(value)} bytes>" if isinstance(value, bytes) else repr(value)


class _ClientLogger:
    def __init__(self, log: PacketLog, peer: Peer, scheduler: Scheduler, began_at: float) -> None:
        self._log, self._peer, self._scheduler, self._began_at = log, peer, scheduler, began_at
        self._logged_tick = 0
        self._pass_on = peer.core.on_snapshot
        peer.core.on_snapshot, peer.core.on_reliable = self._on_snapshot, self._on_reliable
        peer.on_update = self._on_update

    def _on_snapshot(self, result: int) -> None:
        if self._pass_on:
            self._pass_on(result)
        if (match_client := self._peer.core.match_client) and not self._log.is_full:
            replica = match_client.replica
            decoded = dissect_snapshot(replica) if result >= SnapshotResult.OUT_OF_ORDER else {}
            size = replica.incoming.limit // 8 + DOWN_OVERHEAD_BYTES
            self._write("snapshot", bytes=size, verdict=_VERDICTS[result], **decoded)

    def _on_update(self) -> None:
        """Of a burst after a slow frame, only the last packet is logged. It repeats the others."""
        match_client = self._peer.core.match_client
        if (
            match_client
            and match_client.replica.packet.newest_tick != self._logged_tick
            and not self._log.is_full
        ):
            replica = match_client.replica
            self._logged_tick = replica.packet.newest_tick
            if replica.packet.count:
                size = len(payload_of(replica.out)) + UP_OVERHEAD_BYTES
                self._write("inputs", bytes=size, **dissect_inputs(replica))

    def _on_reliable(self, is_up: bool, value: Any) -> None:
        if not self._log.is_full:
            self._write("message", direction="up" if is_up else "down", value=value)

    def _write(self, kind: str, **fields: Any) -> None:
        time_s = round(self._scheduler.now - self._began_at, 5)
        self._log.write({"kind": kind, "time_s": time_s, "client": self._peer.name, **fields})
