"""A game packet's values and the bits that each one took, read from the client that handled it."""

import math
from typing import Any

from jetfall.client.core.replica import Replica
from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.memory import clear, copy_into, scratch_copy
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.codes import NOBODY, Happening
from jetfall.shared.sim.state import Event, Input
from jetfall.shared.wire.bits import Bits, Section, code_flag
from jetfall.shared.wire.fields import GROUPS, Field, slots_of
from jetfall.shared.wire.records import SNAPSHOT_RING, Sighting, View
from jetfall.shared.wire.sighting import sighting_at
from jetfall.shared.wire.snapshots import code_sighting, code_sighting_head

_SLOTS = {
    group: [(field, slots_of(record, field.path)) for field in fields]
    for group, (record, fields) in GROUPS.items()
}
_DECIMALS = 4


class Part(Record):
    seat: int
    age: int
    bits: int
    baseline: Sighting
    sighting: Sighting


class Parts(Record):
    count: int
    sightings: Array[Part] = array(MAX_PLAYERS)


@entry
def split_sightings(parts: Parts, replica: Replica) -> None:
    """Read the snapshot's last section again, noting where each sighting ends."""
    bits, tick = scratch_copy(replica.incoming), replica.header.tick
    start = bits.position = bits.position - bits.spent[Section.OTHERS]
    parts.count = 0
    while parts.count < MAX_PLAYERS and code_flag(bits, False):
        part = parts.sightings[parts.count]
        part.seat, part.age = code_sighting_head(bits, 0, 0, replica.header.seat_bits)
        copy_into(part.baseline, sighting_at(replica.sightings, part.seat, tick - part.age))
        if part.age == 0:
            clear(part.baseline)
        copy_into(part.sighting, part.baseline)
        code_sighting(bits, part.sighting, part.baseline, part.age)
        part.sighting.tick = tick
        part.bits, start = bits.position - start, bits.position
        parts.count += 1


def values_of(record: Record) -> dict[str, Any]:
    return dict(_plain(record.as_numpy()[()]))


def _plain(value: Any) -> Any:
    if value.dtype.names:
        if value.shape:
            return [_plain(item) for item in value]
        return {name: _plain(value[name]) for name in value.dtype.names}
    return (value.round(_DECIMALS) if value.dtype.kind == "f" else value).tolist()


def _whole(record: memoryview, field: Field, slot: int) -> int:
    if field.steps:
        return math.floor(record.cast("d")[slot] * field.steps + 0.5)
    return int(record.cast("q")[slot])


def _signed_bits(value: int, order: int) -> int:
    count = 2 * value if value >= 0 else -2 * value - 1
    return 2 * (count + (1 << order)).bit_length() - order - 1


def field_bits(record: Record, baseline: Record) -> dict[str, int]:
    """For each table field that travelled. `flags` counts the one bit that every group costs."""
    now, then = memoryview(record).cast("B"), memoryview(baseline).cast("B")
    spent = {"flags": 0}
    for group in (group for group, (kind, _) in GROUPS.items() if kind is type(record)):
        changes = [
            (field, [_whole(now, field, slot) - _whole(then, field, slot) for slot in slots])
            for field, slots in _SLOTS[group]
        ]
        spent["flags"] += 1
        if any(any(steps) for _, steps in changes):
            for field, steps in changes:
                spent[field.path] = sum(_signed_bits(step, field.order) for step in steps)
    return spent


def _with_rest(spent: dict[str, int], total: int, name: str) -> dict[str, int]:
    """What is not in the table of fields is coded as a whole."""
    return {**spent, name: total - sum(spent.values())}


def _sections(bits: Bits) -> dict[str, int]:
    return {each.name.lower(): bits.spent[each] for each in Section if bits.spent[each]}


def _event(event: Event) -> dict[str, Any]:
    bits = field_bits(event, Event(target=NOBODY))
    return {**values_of(event), "kind": Happening(event.kind).name.lower(), "bits": bits}


def _sighting(part: Part) -> dict[str, Any]:
    sighting = part.sighting
    bits = _with_rest(field_bits(sighting, part.baseline), part.bits, "seat_aim_and_motion")
    values = values_of(sighting) if sighting.shown else {"shown": False}
    return {"seat": part.seat, "baseline_age": part.age, **values, "bits": bits}


def dissect_snapshot(replica: Replica) -> dict[str, Any]:
    """The one that has just been decoded."""
    header, spent, parts = replica.header, replica.incoming.spent, Parts()
    view = replica.views[header.tick % SNAPSHOT_RING]
    age = header.baseline_age
    baseline = replica.views[(header.tick - age) % SNAPSHOT_RING] if age else View()
    view_bits = spent[Section.OWN] + spent[Section.MATCH]
    split_sightings(parts, replica)
    return {
        "tick": header.tick,
        "queue_depth": header.inputs_held,
        "correction_m": round(replica.correction_m, _DECIMALS),
        "bits": _sections(replica.incoming),
        "header": values_of(header),
        "view": {
            **values_of(view),
            "bits": _with_rest(field_bits(view, baseline), view_bits, "motion"),
        },
        "events": [_event(replica.told[number]) for number in range(replica.told_count)],
        "sightings": [_sighting(parts.sightings[each]) for each in range(parts.count)],
    }


def dissect_inputs(replica: Replica) -> dict[str, Any]:
    """The packet that has just been written."""
    packet = replica.packet
    orders = [packet.inputs[place] for place in range(packet.count)]
    paths = [field.path for kind, fields in GROUPS.values() if kind is Input for field in fields]
    inputs = [
        {**{path: values[path] for path in paths}, "bits": field_bits(order, before)}
        for order, before, values in zip(
            orders, [Input(), *orders], map(values_of, orders), strict=False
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
