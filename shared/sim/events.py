"""The ring of game events, for snapshots, bots, recordings and effects."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import clear
from jetfall.shared.limits import EVENT_RING
from jetfall.shared.sim.enums import EventKind
from jetfall.shared.sim.state import Event, EventRing, World


@kernel
def next_event(events: EventRing) -> Event:
    event = events.ring[events.count % EVENT_RING]
    events.count += 1
    clear(event)
    return event


@kernel
def emit_event(world: World, kind: int, actor: int, target: int, detail: int) -> Event:
    """Add an event, and return it for the caller to fill in the rest."""
    event = next_event(world.events)
    event.kind, event.tick = kind, world.tick
    event.actor, event.target, event.detail = actor, target, detail
    return event


@kernel
def is_weapon_fire(event: Event) -> bool:
    kind = event.kind
    return kind == EventKind.SHOT or kind == EventKind.BEAM or kind == EventKind.BLAST


@kernel
def is_flag_event(event: Event) -> bool:
    kind = event.kind
    changes_hands = kind == EventKind.FLAG_TAKEN or kind == EventKind.FLAG_DROPPED
    return changes_hands or kind == EventKind.FLAG_RETURNED or kind == EventKind.FLAG_CAPTURED


def events_since(events: EventRing, count: int) -> list[Event]:
    """Those added since `events.count` was `count`. They are views, which the ring will reuse."""
    ring, last = events.ring, events.count
    return [ring[number % EVENT_RING] for number in range(max(count, last - EVENT_RING), last)]
