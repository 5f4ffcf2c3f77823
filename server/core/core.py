"""The whole server as a function of datagrams and time. A driver needs only three calls:

`receive` for each datagram, `tick` whenever `next_tick_at` has come, and `close` at the end.
"""

from collections.abc import Callable, Sequence
from typing import Any

from jetfall.server.core.bot_debug import BotDebugFeed
from jetfall.server.core.input.receiver import receive_inputs, take_inputs
from jetfall.server.core.match.game import Game
from jetfall.server.core.replication.client_state import ReplicationState
from jetfall.server.core.replication.rate_control import RATE_UPDATE_TICKS
from jetfall.server.core.replication.snapshot_writer import write_snapshots, written_snapshots
from jetfall.server.core.sessions.manager import SessionManager
from jetfall.server.core.settings import Settings
from jetfall.server.core.squads import Squads
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.address import Address, Datagram, Entropy
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.listener import Listener
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.wire.messages import Paused, protocol_version

MAX_CATCH_UP_TICKS = 8  # any further behind, and the lost time is given up
_LOAD_TIMEOUT_CHECK_TICKS = 32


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
        self._sessions = self.session_manager.sessions

    def receive(self, data: bytes, address: Address, now: float) -> Sequence[Datagram]:
        return self.listener.receive(data, address, now)

    def tick(self, now: float) -> list[Datagram]:
        due_at = max(self.next_tick_at, now - MAX_CATCH_UP_TICKS * TICK_S)
        self.next_tick_at = due_at + TICK_S
        game, is_paused = self.game, self.session_manager.paused
        if not is_paused:
            game.between_ticks()
        for update in self.before_tick:
            update()
        if is_paused:
            self.session_manager.broadcaster.send_changes()
            return self.listener.poll(now)
        if self.ticks_run % _LOAD_TIMEOUT_CHECK_TICKS == 0:
            self.session_manager.drop_load_timeouts(self.replication.next_tick)
        if self._sessions or game.match.inputs.late_count:
            take_inputs(self.replication, game.match.world, game.match.inputs, due_at)
        game.tick()
        self.replication.next_tick += 1
        self.ticks_run += 1
        snapshots = self._snapshots(now) if self._sessions else []
        return snapshots + self.listener.poll(now)

    def close(self, reason: str, now: float) -> list[Datagram]:
        return self.listener.close_all(reason, now)

    def set_paused(self, paused: bool) -> None:
        if paused != self.session_manager.paused:
            self.session_manager.paused = paused
            self.session_manager.broadcaster.broadcast(Paused(paused))

    def _snapshots(self, now: float) -> list[Datagram]:
        match, tick = self.game.match, self.replication.next_tick
        write_snapshots(self.replication, match.world, match.arena, now)
        self.session_manager.broadcaster.flush(tick)
        datagrams, payloads = [], written_snapshots(self.replication)
        for connection, session in self._sessions.items():
            if session.is_ready and connection.close_reason is None:
                if payload := payloads[session.index]:
                    datagrams.append((connection.send_game(payload), connection.address))
                if (tick + session.index) % RATE_UPDATE_TICKS == 0:
                    session.rate_control.update(session.client, connection, now)
        return datagrams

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
        return self.session_manager.admit(connection, hello)

    def on_game(self, connection: Connection, payload: bytes, now: float) -> None:
        index = self._sessions[connection].index
        if not receive_inputs(self.replication, index, payload, now, self.next_tick_at - now):
            self.listener.dropped["malformed_input"] += 1

    def on_message(self, connection: Connection, value: Any, now: float) -> None:
        self.session_manager.on_message(self._sessions[connection], value, now)

    def on_close(self, connection: Connection, reason: str) -> None:
        self.session_manager.release(connection)
