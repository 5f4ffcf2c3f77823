"""A decoder written from docs/protocol.md, whose table it reads. It imports no Jetfall."""

import math
import re
from collections import defaultdict
from pathlib import Path

_PAGE = (Path(__file__).parents[2] / "docs" / "protocol.md").read_text(encoding="utf-8")
_ROW = re.compile(r"^\| `([A-Z_01]+)` \| `([\w.]+)`(?: .(\d))? \| (\d+) \| (\d+) \|", re.MULTILINE)
GROUPS = defaultdict(list)
for _group, _name, _items, _order, _steps in _ROW.findall(_PAGE):
    for _key in [(_name, item) for item in range(int(_items))] if _items else [_name]:
        GROUPS[_group].append((_key, int(_order), int(_steps)))


def _groups(first, last):
    names = list(GROUPS)
    return names[names.index(first) : names.index(last) + 1]


def _round(value):
    return math.floor(value + 0.5)


class Reader:
    def __init__(self, payload):
        self.value, self.left = int.from_bytes(payload, "little"), 8 * len(payload)

    def u(self, width):
        assert width <= self.left
        low = self.value % 2**width
        self.value, self.left = self.value >> width, self.left - width
        return low

    def count(self, order):
        zeros = 0
        while not self.u(1):
            zeros += 1
        return 2 ** (order + zeros) + self.u(order + zeros) - 2**order

    def signed(self, order):
        count = self.count(order)
        return -(count + 1) // 2 if count % 2 else count // 2

    def tick(self, width, near):
        lowest = near - 2 ** (width - 1)
        return lowest + (self.u(width) - lowest) % 2**width

    def groups(self, names, record):
        for name in names:
            if self.u(1):
                for key, order, steps in GROUPS[name]:
                    record[key] = (_round(record[key] * steps) + self.signed(order)) / steps

    def motion(self, record, age, position_steps, position_order, velocity_steps, velocity_order):
        before = [record["velocity", axis] for axis in range(3)]
        for axis in range(3):
            steps = _round(before[axis] * velocity_steps) + self.signed(velocity_order)
            record["velocity", axis] = steps / velocity_steps
        for axis in range(3):
            travel = (before[axis] + record["velocity", axis]) * (age * 0.032 * 0.5)
            steps = _round((record["position", axis] + travel) * position_steps)
            record["position", axis] = (steps + self.signed(position_order)) / position_steps

    def finish(self):
        assert self.left < 8
        assert self.value == 0


class SnapshotDecoder:
    def __init__(self):
        self.newest = 0
        self.local_states = {}
        self.player_states = {}

    def decode(self, payload):
        """Returns the tick, the local state, the events, and the player states by seat."""
        bits = Reader(payload)
        age = bits.count(2)
        tick = bits.tick(10, self.newest) if age else bits.u(40)
        seat_bits, _unconfirmed, _inputs_held = bits.u(3), bits.count(0), bits.u(3)
        if bits.u(1):
            bits.signed(2), bits.signed(6)
        view = defaultdict(int, self.local_states[tick - age] if age else {})
        growth = 0 if age <= 3 else 1 if age <= 7 else 2
        if bits.u(1):
            bits.motion(view, age, 1024, 2 + 2 * growth, 256, 7 + growth)
        else:
            view.update({("velocity", axis): 0 for axis in range(3)})
        bits.groups(_groups("OWN_ENERGY", "FLAG_1"), view)
        events, player_states = [], {}
        while bits.u(1):
            events.append(defaultdict(int, target=-1, tick=tick - bits.count(1)))
            bits.groups(_groups("EVENT_WHAT", "EVENT_VECTOR"), events[-1])
            if events[-1]["kind"] in (0, 1, 2):
                events[-1]["shot_tick"] = events[-1]["tick"] - bits.count(0)
        while bits.u(1):
            seat = bits.u(seat_bits)
            player_states[seat] = self.player_states[seat, tick] = self._player_state(
                bits, seat, tick
            )
        bits.finish()
        self.local_states[tick], self.newest = view, max(self.newest, tick)
        return tick, view, events, player_states

    def _player_state(self, bits, seat, tick):
        age = bits.count(3)
        state = defaultdict(int, self.player_states[seat, tick - age] if age else {})
        bits.groups(["APPEARANCE"], state)
        if state["shown"]:
            state["move_flags"] = bits.u(4)
            state["yaw"] = (state["yaw"] + bits.signed(3)) % 256
            state["pitch"] += bits.signed(1)
            growth = 0 if age <= 5 else 1 if age <= 11 else 2
            bits.motion(state, age, 64, 1 + 2 * growth, 16, 5 + growth // 2)
        return state


def decode_inputs(payload, near):
    """Returns the acknowledged snapshot's tick, and the inputs by tick."""
    bits = Reader(payload)
    snapshot_tick = bits.tick(16, near)
    if not bits.u(1):
        bits.u(32)
    bits.count(5)
    newest = bits.tick(16, near)
    inputs, keys_and_aim = {}, defaultdict(int)
    for tick in range(newest - bits.u(5), newest + 1):
        fires, shot = bits.u(1), defaultdict(int)
        bits.groups(["KEYS", "AIM"], keys_and_aim)
        bits.groups(["SHOT", "SHOT_VELOCITY"] * fires, shot)
        inputs[tick] = keys_and_aim | shot
    bits.finish()
    return snapshot_tick, inputs
