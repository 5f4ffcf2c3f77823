"""Tells a person who is playing or watching from a client that was left running."""

from jetfall.server.core.replication.client_state import INPUT_RING, InputQueue
from jetfall.shared.limits import TICK_S

IDLE_MINUTES = 5
IDLE_TICKS = round(IDLE_MINUTES * 60 / TICK_S)
_TURNS_IN_A_ROW = 3  # a respawn turns the view too, but only once


class Activity:
    def __init__(self, tick: int) -> None:
        self.is_idle = False
        self.last_tick = tick
        self._keys = self._view = (0, 0, 0)
        self._turns = 0

    def record(self, tick: int) -> None:
        self.last_tick, self.is_idle = tick, False

    def sample(self, queue: InputQueue, tick: int) -> None:
        """Call about once a second. Only changes count, since a key may be stuck."""
        slot = queue.slots[queue.newest_tick % INPUT_RING]
        if slot.is_real:
            input = slot.input
            keys = input.forward, input.right, input.buttons
            view = input.yaw, input.pitch, input.weapon
            self._turns = self._turns + 1 if view != self._view else 0
            if keys != self._keys or self._turns >= _TURNS_IN_A_ROW:
                self.last_tick = tick
            self._keys, self._view = keys, view
        self.is_idle = tick - self.last_tick > IDLE_TICKS
