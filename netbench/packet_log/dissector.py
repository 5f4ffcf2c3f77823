"""The packet dissector: a game packet's values, and the bits that each one took."""

import math
from collections.abc import Callable
from functools import cache, partial
from operator import call, itemgetter
from typing import Any

import numpy as np

from jetfall.client.core.replica import Replica
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.memory import clear, copy_into, scratch_copy
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.state import Event, Input
from jetfall.shared.wire.bit_stream import BitStream, Section, serialise_bool
from jetfall.shared.wire.fields import GROUPS, FieldGroup, WireField, slots_of
from jetfall.shared.wire.player_state import player_state_at
from jetfall.shared.wire.records import SNAPSHOT_RING, LocalState, RemotePlayerState
from jetfall.shared.wire.snapshots import serialise_player_state, serialise_update_header

_DECIMALS = 4
_LOGGED_KEYS = {"move_flags": "stance"}  # where the log's format has a name of its own
_INPUT_PATHS = [field.path for kind, fields in GROUPS.values() if kind is Input for field in fields]

# Its fields with their slots in the record, and a function that reads all of those.
_Group = tuple[list[tuple[WireField, range]], Callable[[memoryview], object]]


class PlayerUpdate(Record):
    seat: int
    age: int
    bits: int
    baseline: RemotePlayerState
    state: RemotePlayerState


class PlayerUpdates(Record):
    count: int
    items: Array[PlayerUpdate] = array(MAX_PLAYERS)


@entry
def split_updates(updates: PlayerUpdates, replica: Replica) -> None:
    """Read the snapshot's last section again, noting where each player update ends."""
    bits, tick = scratch_copy(replica.incoming), replica.header.tick
    start = bits.position = bits.position - bits.section_bits[Section.OTHERS]
    updates.count = 0
    while updates.count < MAX_PLAYERS and serialise_bool(bits, False):
        update = updates.items[updates.count]
        update.seat, update.age = serialise_update_header(bits, 0, 0, replica.header.seat_bits)
        copy_into(
            update.baseline, player_state_at(replica.player_states, update.seat, tick - update.age)
        )
        if update.age == 0:
            clear(update.baseline)
        copy_into(update.state, update.baseline)
        serialise_player_state(bits, update.state, update.baseline, update.age)
        update.state.tick = tick
        update.bits, start = bits.position - start, bits.position
        updates.count += 1


def values_of(record: Record) -> dict[str, Any]:
    values: dict[str, Any] = _converter(record.dtype)(record.as_numpy().tolist())
    return values


@cache
def _converter(dtype: np.dtype[Any]) -> Callable[[Any], Any]:
    """From what NumPy's `tolist` gives for this type, to what the log holds."""
    if dtype.subdtype:
        item = _converter(dtype.base)
        return lambda items: list(map(item, items.tolist()))
    if dtype.names is None:
        return (
            partial(round, ndigits=_DECIMALS)
            if dtype.kind == "f"
            else bool
            if dtype.kind == "b"
            else int
        )
    keys = [_LOGGED_KEYS.get(name, name) for name in dtype.names]
    fields = [_converter(dtype[name]) for name in dtype.names]
    return lambda values: dict(zip(keys, map(call, fields, values), strict=True))


def _signed_bits(value: int, order: int) -> int:
    count = 2 * value if value >= 0 else -2 * value - 1
    return 2 * (count + (1 << order)).bit_length() - order - 1


def field_bits(
    record: Record, baseline: Record, last_group: int = max(FieldGroup)
) -> dict[str, int]:
    """For each table field that travelled. `flags` counts the one bit that every group costs."""
    now, then = memoryview(record).cast("B"), memoryview(baseline).cast("B")
    whole, whole_then, real, real_then = (
        now.cast("q"),
        then.cast("q"),
        now.cast("d"),
        then.cast("d"),
    )

    def change(steps: float, slot: int) -> int:
        if not steps:
            return whole[slot] - whole_then[slot]
        return math.floor(real[slot] * steps + 0.5) - math.floor(real_then[slot] * steps + 0.5)

    groups = _groups_of(type(record), last_group)
    spent = {"flags": len(groups)}
    for fields, slots_in_group in groups:
        if slots_in_group(whole) == slots_in_group(whole_then):  # as most are
            continue
        changes = [[change(field.steps, slot) for slot in slots] for field, slots in fields]
        if any(map(any, changes)):
            for (field, _), steps in zip(fields, changes, strict=True):
                spent[field.path] = sum([_signed_bits(step, field.order) for step in steps])
    return spent


@cache
def _groups_of(kind: type[Record], last_group: int) -> list[_Group]:
    found: list[_Group] = []
    for group, (record, fields) in GROUPS.items():
        if record is kind and group <= last_group:
            placed = [(field, slots_of(record, field.path)) for field in fields]
            found.append((placed, itemgetter(*(slot for _, slots in placed for slot in slots))))
    return found


def _with_rest(spent: dict[str, int], total: int, name: str) -> dict[str, int]:
    """What is not in the table of fields is serialised as a whole."""
    return {**spent, name: total - sum(spent.values())}


def _sections(bits: BitStream) -> dict[str, int]:
    return {
        each.name.lower(): bits.section_bits[each] for each in Section if bits.section_bits[each]
    }


def _event(event: Event) -> dict[str, Any]:
    bits = field_bits(event, Event(target=NOBODY))
    return {**values_of(event), "kind": EventKind(event.kind).name.lower(), "bits": bits}


def _player_update(update: PlayerUpdate) -> dict[str, Any]:
    state = update.state
    bits = _with_rest(field_bits(state, update.baseline), update.bits, "seat_aim_and_motion")
    values = values_of(state) if state.shown else {"shown": False}
    return {"seat": update.seat, "baseline_age": update.age, **values, "bits": bits}


def dissect_snapshot(replica: Replica) -> dict[str, Any]:
    """The one that has just been decoded."""
    header, spent, updates = replica.header, replica.incoming.section_bits, PlayerUpdates()
    local = replica.local_states[header.tick % SNAPSHOT_RING]
    age = header.baseline_age
    baseline = replica.local_states[(header.tick - age) % SNAPSHOT_RING] if age else LocalState()
    view_bits = spent[Section.OWN] + spent[Section.MATCH]
    split_updates(updates, replica)
    return {
        "tick": header.tick,
        "queue_depth": header.inputs_held,
        "correction_m": round(replica.correction_m, _DECIMALS),
        "bits": _sections(replica.incoming),
        "header": values_of(header),
        "view": {
            **values_of(local),
            "bits": _with_rest(field_bits(local, baseline), view_bits, "motion"),
        },
        "events": [
            _event(replica.received_events[number])
            for number in range(replica.received_event_count)
        ],
        "sightings": [_player_update(updates.items[each]) for each in range(updates.count)],
    }


def _input_bits(input: Input, before: Input) -> dict[str, int]:
    """A shot is coded against zeros, and only if there is one."""
    last_group = FieldGroup.SHOT_VELOCITY if input.has_muzzle else FieldGroup.AIM
    keys = {name: getattr(before, name) for name in ("forward", "right", "buttons", "weapon")}
    baseline = Input(yaw=before.yaw, pitch=before.pitch, **keys)
    return {"has_muzzle": 1, **field_bits(input, baseline, last_group)}


def dissect_inputs(replica: Replica) -> dict[str, Any]:
    """The packet that has just been written."""
    packet = replica.packet
    packet_inputs = [packet.inputs[place] for place in range(packet.count)]
    inputs = [
        {**{path: values[path] for path in _INPUT_PATHS}, "bits": _input_bits(input, before)}
        for input, before, values in zip(
            packet_inputs, [Input(), *packet_inputs], map(values_of, packet_inputs), strict=False
        )
    ]
    return {
        "tick": packet.newest_tick,
        "snapshot_tick": packet.snapshot_tick,
        "earlier_snapshots": packet.earlier_snapshots,
        "held_ms": packet.held_ms,
        "bits": _sections(replica.out),
        "inputs": inputs,
    }
