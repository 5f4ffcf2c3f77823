"""The player's own future: run inputs ahead of the server, and run them again on each snapshot."""

from jetfall.client.core.decoding import decode_snapshot, note_arrival
from jetfall.client.core.interpolation import drawable_tick, place_figure
from jetfall.client.core.props import present, queue_told_events
from jetfall.client.core.replica import (
    INPUT_RING,
    TUNING_SPELLS,
    Replica,
    Verdict,
    drawn_position,
    input_at,
    is_sighted,
    view_at,
)
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.limits import SUBTICKS
from jetfall.shared.sim.arena import Arena
from jetfall.shared.sim.ballistics import Flight, add_shot, copy_salvo, fly, remove_shot
from jetfall.shared.sim.codes import NOBODY, Button, Happening
from jetfall.shared.sim.hitboxes import pose_at
from jetfall.shared.sim.movement import move_body
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.step import step_seat
from jetfall.shared.sim.vectors import ZERO, clamp, length, nearest_int
from jetfall.shared.sim.weapons import is_ray
from jetfall.shared.wire.bits import start_writing
from jetfall.shared.wire.fields import MAX_VIEW_LAG
from jetfall.shared.wire.inputs import code_input_packet, make_stand_in, withdraw_claims
from jetfall.shared.wire.records import MAX_INPUTS_PER_PACKET, NO_TICK, OWN_EVENT_TICKS

MIN_INPUTS_PER_PACKET = 4
_MAX_SMOOTHED_M = 25.0


@kernel
def _use_tuning_of(replica: Replica, tick: int) -> None:
    spell, oldest = replica.spell_count - 1, max(0, replica.spell_count - TUNING_SPELLS)
    while spell > oldest and replica.spells[spell % TUNING_SPELLS].from_tick > tick:
        spell -= 1
    if spell != replica.spell_in_use:
        replica.spell_in_use = spell
        copy_into(replica.world.tuning, replica.spells[spell % TUNING_SPELLS].tuning)


@kernel
def _step(replica: Replica, arena: Arena) -> None:
    world = replica.world
    _use_tuning_of(replica, world.tick)
    world.events.count = 0
    order = scratch_copy(input_at(replica, world.tick))
    order.view_lag = 0
    if not replica.predicts_weapons:
        order.buttons &= ~Button.FIRE
    if replica.seat == NOBODY:
        world.tick += 1
    else:
        step_seat(world, arena, replica.seat, order)


@kernel
def _skip_to(replica: Replica, arena: Arena, tick: int) -> None:
    """The time for these inputs has passed, so do as the server did without them."""
    world = replica.world
    if tick <= world.tick:
        return
    last_real = scratch_copy(input_at(replica, world.tick - 1))
    first = world.tick
    world.tick = max(first, tick - INPUT_RING)
    while world.tick < tick:
        make_stand_in(input_at(replica, world.tick), last_real, world.tick + 1 - first)
        _step(replica, arena)
    replica.first_real_tick = tick


@kernel
def _look_ahead(replica: Replica, arena: Arena) -> None:
    world = replica.world
    pawn = world.players[replica.seat].pawn
    body = scratch_copy(pawn.body)
    if pawn.alive:
        move_body(body, input_at(replica, world.tick - 1), world.tuning, arena)
    replica.coming_position = body.position


@kernel
def _confirm_salvo(replica: Replica, arena: Arena, from_tick: int, to_tick: int) -> None:
    """Own explosives, from the launches that the server reported, whatever was predicted."""
    salvo = replica.confirmed_salvo
    if to_tick - from_tick > OWN_EVENT_TICKS:
        salvo.count, from_tick = 0, to_tick - OWN_EVENT_TICKS
    for tick in range(from_tick, to_tick + 1):
        _use_tuning_of(replica, tick)
        for number in range(replica.told_count):
            event = replica.told[number]
            if event.tick != tick or event.actor != replica.seat:
                continue
            if event.kind == Happening.SHOT:
                add_shot(salvo, replica.world.tuning, event)
            for index in range(salvo.count - 1, -1, -1):
                if (
                    event.kind == Happening.BLAST
                    and salvo.shots[index].born_tick == event.shot_tick
                ):
                    remove_shot(salvo, index)
        for index in range(salvo.count - 1, -1, -1):
            if fly(salvo.shots[index], replica.world.tuning, arena, tick)[0] != Flight.GOES_ON:
                remove_shot(salvo, index)


@kernel
def _replay(replica: Replica, arena: Arena, to_tick: int) -> None:
    world, player = replica.world, replica.world.players[replica.seat]
    copy_into(player.pawn, view_at(replica, replica.newest_tick).pawn)
    if replica.predicts_weapons:
        copy_salvo(player.salvo, replica.confirmed_salvo)
    world.tick = replica.newest_tick + 1
    while world.tick < to_tick:
        _step(replica, arena)
    _look_ahead(replica, arena)


@kernel
def _reconcile(replica: Replica, arena: Arena) -> int:
    pawn = replica.world.players[replica.seat].pawn
    before, drawn = scratch_copy(pawn), drawn_position(replica)
    _replay(replica, arena, replica.world.tick)
    rode, replica.rode = replica.rode, is_sighted(replica)
    if rode or replica.rode or not (before.alive and pawn.alive and before.life == pawn.life):
        replica.offset = ZERO
        return Verdict.NO_BODY
    replica.correction_m = length(before.body.position - pawn.body.position)
    replica.offset += drawn - drawn_position(replica)
    if length(replica.offset) > _MAX_SMOOTHED_M:
        replica.offset = ZERO
    return Verdict.COMPARED if before.pushes == pawn.pushes else Verdict.PUSHED


@entry
def receive_snapshot(replica: Replica, arena: Arena, payload: bytes) -> int:
    """Returns a `Verdict`."""
    verdict = decode_snapshot(replica, payload)
    tick, previous = replica.header.tick, replica.newest_tick
    replica.correction_m = 0.0
    if verdict >= Verdict.OVERTAKEN:
        note_arrival(replica, tick)
    if verdict != Verdict.COMPARED:
        return verdict
    replica.acked_input_tick = tick + replica.header.inputs_held
    queue_told_events(replica)
    if previous == NO_TICK:
        replica.world.tick = replica.first_real_tick = tick + 1
    _skip_to(replica, arena, tick + 1)
    if replica.seat == NOBODY:
        return Verdict.NO_BODY
    _confirm_salvo(replica, arena, previous + 1, tick)
    return _reconcile(replica, arena)


@kernel
def _pose_drawn_players(replica: Replica, draw_tick: float) -> None:
    """Put the others where the player sees them, for the simulation's ray to test."""
    world, figure = replica.world, scratch_copy(replica.scene.figures[0])
    world.seat_limit = max(replica.seat_limit, replica.seat + 1)
    for seat in range(world.seat_limit):
        place_figure(figure, replica, seat, draw_tick)
        pose = pose_at(world, world.tick, seat)
        pose.life = figure.life if figure.shown else 0
        pose.position, pose.frame, pose.team = figure.position, figure.frame, figure.team


@kernel
def _predict_new(replica: Replica, arena: Arena, order: Input, draw_tick: float) -> None:
    world, pawn = replica.world, replica.world.players[replica.seat].pawn
    withdraw_claims(order)
    view_lag = nearest_int(clamp((world.tick - draw_tick) * SUBTICKS, 1.0, MAX_VIEW_LAG))
    if order.buttons & Button.FIRE and is_ray(world.tuning, pawn.arms.weapon):
        _pose_drawn_players(replica, draw_tick)
    _step(replica, arena)
    for number in range(world.events.count):
        event = world.events.ring[number]
        if event.kind == Happening.BEAM:
            order.has_muzzle, order.muzzle, order.view_lag = True, event.position, view_lag
            order.has_target, order.target = event.target != NOBODY, max(0, event.target)
        if not replica.rode:
            present(replica, event)
    replica.offset += replica.coming_position - pawn.body.position
    replica.since_tick = 0.0
    _look_ahead(replica, arena)


@kernel
def _write_inputs(replica: Replica, held_ms: int) -> None:
    packet, newest = replica.packet, replica.world.tick - 1
    wanted = max(MIN_INPUTS_PER_PACKET, newest - replica.acked_input_tick)
    at_hand = min(MAX_INPUTS_PER_PACKET, newest + 1 - replica.first_real_tick)
    packet.count = min(wanted, at_hand) if replica.repeats_inputs else 1
    packet.newest_tick, packet.held_ms = newest, held_ms
    packet.snapshot_tick, packet.earlier_snapshots = replica.newest_tick, replica.earlier_snapshots
    for place in range(packet.count):
        copy_into(packet.inputs[place], input_at(replica, newest + 1 - packet.count + place))
    start_writing(replica.out)
    code_input_packet(replica.out, packet, newest)


@entry
def predict_tick(
    replica: Replica, arena: Arena, controls: Input, tick: int, draw_tick: float, held_ms: int
) -> None:
    """Run `tick` on the controls, and leave the datagram for the server in `replica.out`."""
    world = replica.world
    if tick != world.tick and replica.seat == NOBODY:
        world.tick = replica.first_real_tick = tick
    elif tick != world.tick:  # the clock has jumped
        _skip_to(replica, arena, tick)
        _replay(replica, arena, tick)
        replica.first_real_tick = min(replica.first_real_tick, tick)
    order = input_at(replica, tick)
    copy_into(order, controls)
    if replica.seat == NOBODY:
        _step(replica, arena)
    else:
        _predict_new(replica, arena, order, drawable_tick(replica, draw_tick))
    _write_inputs(replica, held_ms)
