"""The whole server as a function of datagrams and time. A driver needs only three calls:

`receive` for each datagram, `tick` whenever `next_tick_at` has come, and `close` at the end.
One that moves many datagrams in a system call uses `receive_batch` and `tick_into_batch` too.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

from jetfall.server.core.bot_debug import BotDebugFeed
from jetfall.server.core.input.receiver import receive_input_batch, receive_inputs, take_inputs
from jetfall.server.core.match.game import Game
from jetfall.server.core.observer import HOUSEKEEPING_TICKS
from jetfall.server.core.replication.client_state import ReplicationState
from jetfall.server.core.replication.snapshot_writer import write_snapshots
from jetfall.server.core.sessions.manager import SessionManager
from jetfall.server.core.settings import Settings
from jetfall.server.core.squads import Squads
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.address import Address, Datagram, Entropy
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.listener import Listener
from jetfall.shared.net.packet_protection.batch import Packet, PacketBatch, packets_left
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.wire.messages import Paused, protocol_version

MAX_CATCH_UP_TICKS = 8  # any further behind, and the lost time is given up
_MAX_CATCH_UP_S = MAX_CATCH_UP_TICKS * TICK_S
_BETWEEN_TICKS_INTERVAL = 2 * HOUSEKEEPING_TICKS


class ServerCore:
    def __init__(self, settings: Settings, key: bytes, entropy: Entropy, now: float) -> None:
        self.game = Game(settings)
        self.replication = ReplicationState(
            input_fifo=settings.input_fifo, next_tick=settings.first_tick
        )
        self.session_manager = SessionManager(self.game, self.replication)
        self.squads = Squads(self.game, self.session_manager)
        self.bot_debug = BotDebugFeed(self.game, self.session_manager)
        self.before_tick: list[Callable[[], None]] = []  # called in a pause too
        self.listener = Listener(
            key, settings.password, protocol_version(), self, entropy, settings.first_sequence
        )
        self.next_tick_at = now
        self.ticks_run = 0
        self.slot_table = self.listener.slot_table  # a session's slot is its index
        self._sessions = self.session_manager.sessions
        self._slots, self._outgoing = self.slot_table.slots, self.slot_table.outgoing
        self._first_tick = settings.first_tick

    def receive(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        return self.listener.receive(data, address, now)

    def receive_batch(self, batch: PacketBatch) -> Sequence[Packet]:
        """Takes the players' inputs. Returns the other packets, which are for `receive`."""
        if malformed := receive_input_batch(
            self.replication, self._slots, batch, self.next_tick_at
        ):
            self.listener.dropped["malformed_input"] += malformed
        return packets_left(batch) if batch.left_count else ()

    def tick(self, now: float) -> list[Datagram]:
        datagrams = self.tick_into_batch(now)
        return self.slot_table.unsent() + datagrams

    def tick_into_batch(self, now: float) -> list[Datagram]:
        """Leaves the snapshots in `slot_table.outgoing`, and returns the other datagrams."""
        due_at, game, outgoing = self.next_tick_at, self.game, self._outgoing
        if (lost_s := now - due_at - _MAX_CATCH_UP_S) > 0.0:
            due_at += math.ceil(lost_s / TICK_S) * TICK_S  # whole ticks, so that it keeps its phase
        self.next_tick_at = due_at + TICK_S
        outgoing.count = outgoing.left_count = 0
        is_paused, tick = self.session_manager.paused, self._first_tick + self.ticks_run
        if tick % _BETWEEN_TICKS_INTERVAL == 0 and not is_paused:
            game.between_ticks()
        for update in self.before_tick:
            update()
        if is_paused:
            self.session_manager.broadcaster.send_changes()
            return self.listener.poll(now)
        replication, match = self.replication, game.match
        if self._sessions or match.inputs.late_count:
            take_inputs(replication, match.world, match.inputs, due_at)
        game.tick()
        replication.next_tick = tick + 1
        self.ticks_run += 1
        if self._sessions:
            write_snapshots(replication, match.world, match.arena, self._slots, outgoing, now)
        return self.listener.poll(now)

    def close(self, reason: str, now: float) -> list[Datagram]:
        return self.listener.close_all(reason, now)

    def set_paused(self, paused: bool) -> None:
        if paused != self.session_manager.paused:
            self.session_manager.paused = paused
            self.session_manager.broadcaster.broadcast(Paused(paused))

    # The listener calls the rest.

    def status(self) -> dict[str, Any]:
        game, roster = self.game, self.game.roster
        return {
            "name": game.settings.name,
            "map": game.stage.game_map.name,
            "mode": mode_definition(game.mode).name,
            "humans": len(roster.people),
            "bots": len(roster.bots),
            "max_players": roster.seats,
            "tick": game.match.world.tick,
            "password": bool(game.settings.password),
            "version": protocol_version(),
        }

    def admit(self, connection: Connection, hello: dict[str, Any], now: float) -> str | None:
        refusal = self.session_manager.admit(connection, hello)
        if session := self._sessions.get(connection):
            self.slot_table.add(connection, session.index)
        return refusal

    def on_game(self, connection: Connection, payload: bytes, now: float) -> None:
        index = self._sessions[connection].index
        if not receive_inputs(self.replication, index, payload, now, self.next_tick_at - now):
            self.listener.dropped["malformed_input"] += 1

    def on_message(self, connection: Connection, value: Any, now: float) -> None:
        self.session_manager.on_message(self._sessions[connection], value, now)

    def on_close(self, connection: Connection, reason: str) -> None:
        self.session_manager.release(connection)
