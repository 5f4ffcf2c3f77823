"""Client-side prediction: runs the player's own inputs ahead of the server, and sends them."""

from jetfall.client.core.cosmetics import show_own_shot
from jetfall.client.core.interpolation import drawable_tick, interpolate_player
from jetfall.client.core.replica import (
    INPUT_RING,
    TUNING_EPOCHS,
    Replica,
    input_at,
    local_state_at,
)
from jetfall.shared.compiled.kernel import entry, kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.limits import SUBTICKS
from jetfall.shared.sim.enums import NOBODY, Button, EventKind
from jetfall.shared.sim.math.vectors import clamp, nearest_int
from jetfall.shared.sim.modes.registry import team_in_play
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import move_body
from jetfall.shared.sim.player_step import predict_seat
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.weapons.ballistics import (
    copy_projectiles,
)
from jetfall.shared.sim.weapons.definitions import is_hitscan
from jetfall.shared.sim.weapons.hitboxes import hitbox_at
from jetfall.shared.wire.bit_stream import start_writing
from jetfall.shared.wire.fields import MAX_VIEW_LAG
from jetfall.shared.wire.inputs import clear_shot, repeat_last_input, serialise_input_packet
from jetfall.shared.wire.records import MAX_INPUTS_PER_PACKET

MIN_INPUTS_PER_PACKET = 4


@kernel
def use_tuning_of(replica: Replica, tick: int) -> None:
    epoch, oldest = replica.epoch_count - 1, max(0, replica.epoch_count - TUNING_EPOCHS)
    while epoch > oldest and replica.tuning_epochs[epoch % TUNING_EPOCHS].from_tick > tick:
        epoch -= 1
    if epoch != replica.epoch_in_use:
        replica.epoch_in_use = epoch
        copy_into(replica.world.tuning, replica.tuning_epochs[epoch % TUNING_EPOCHS].tuning)


@kernel
def _step(replica: Replica, arena: Arena) -> None:
    world = replica.world
    use_tuning_of(replica, world.tick)
    world.events.count = 0
    input = scratch_copy(input_at(replica, world.tick))
    if not replica.predicts_weapons:
        input.buttons &= ~Button.FIRE
    if replica.seat == NOBODY:
        world.tick += 1
    else:
        standing, player = (
            local_state_at(replica, replica.newest_tick).standing,
            world.players[replica.seat],
        )
        world.match_state.mode = standing.mode
        player.team = team_in_play(standing, replica.seat, player.team)
        predict_seat(world, arena, replica.seat, input)


@kernel
def skip_to(replica: Replica, arena: Arena, tick: int) -> None:
    """The time for these inputs has passed, so do as the server did without them."""
    world = replica.world
    if tick <= world.tick:
        return
    last_real = scratch_copy(input_at(replica, world.tick - 1))
    first = world.tick
    world.tick = max(first, tick - INPUT_RING)
    while world.tick < tick:
        repeat_last_input(input_at(replica, world.tick), last_real, world.tick + 1 - first)
        _step(replica, arena)
    replica.first_real_tick = tick


@kernel
def _look_ahead(replica: Replica, arena: Arena) -> None:
    world = replica.world
    pawn = world.players[replica.seat].pawn
    body = scratch_copy(pawn.body)
    if pawn.alive:
        move_body(body, input_at(replica, world.tick - 1), world.tuning, arena)
    replica.next_position = body.position


@kernel
def rollback_and_replay(replica: Replica, arena: Arena, to_tick: int) -> None:
    world, player = replica.world, replica.world.players[replica.seat]
    copy_into(player.pawn, local_state_at(replica, replica.newest_tick).pawn)
    if replica.predicts_weapons:
        copy_projectiles(player.projectiles, replica.confirmed_projectiles)
    world.tick = replica.confirmed_tick + 1
    while world.tick < to_tick:
        _step(replica, arena)
    _look_ahead(replica, arena)


@kernel
def _record_drawn_hitboxes(replica: Replica, arena: Arena, draw_tick: float) -> None:
    """Put the others where the player sees them, for the simulation's hitscan to test."""
    world, player = replica.world, scratch_copy(replica.scene.figures[0])
    world.seat_limit = max(replica.seat_limit, replica.seat + 1)
    for seat in range(world.seat_limit):
        interpolate_player(player, replica, arena, seat, draw_tick)
        player.position += replica.smoothings[seat].offset
        hitbox = hitbox_at(world, world.tick, seat)
        hitbox.life = player.life if player.shown else 0
        hitbox.position, hitbox.frame, hitbox.team = player.position, player.frame, player.team


@kernel
def _predict_new(replica: Replica, arena: Arena, input: Input, draw_tick: float) -> None:
    world, pawn = replica.world, replica.world.players[replica.seat].pawn
    clear_shot(input)
    view_lag = nearest_int(clamp((world.tick - draw_tick) * SUBTICKS, 1.0, MAX_VIEW_LAG))
    if input.buttons & Button.FIRE and (is_hitscan(input.weapon) or is_hitscan(pawn.arms.weapon)):
        _record_drawn_hitboxes(replica, arena, draw_tick)
    _step(replica, arena)
    for number in range(world.events.count):
        event = world.events.ring[number]
        if event.kind == EventKind.SHOT:
            input.launch_velocity = event.vector
        elif event.kind == EventKind.BEAM:
            input.has_target, input.target = event.target != NOBODY, max(0, event.target)
        else:
            continue
        input.has_muzzle, input.muzzle, input.view_lag = True, event.position, view_lag
        if not replica.on_autopilot:
            show_own_shot(replica, event, view_lag)
    replica.smoothing_offset += replica.next_position - pawn.body.position
    replica.tick_fraction = 0.0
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
    serialise_input_packet(replica.out, packet, newest)


@entry
def predict_tick(
    replica: Replica, arena: Arena, controls: Input, tick: int, draw_tick: float, held_ms: int
) -> None:
    """Run `tick` on the controls, and leave the datagram for the server in `replica.out`."""
    world = replica.world
    if tick != world.tick and replica.seat == NOBODY:
        world.tick = replica.first_real_tick = tick
    elif tick != world.tick:  # the clock has jumped
        skip_to(replica, arena, tick)
        rollback_and_replay(replica, arena, tick)
        replica.first_real_tick = min(replica.first_real_tick, tick)
    input = input_at(replica, tick)
    copy_into(input, controls)
    if replica.seat == NOBODY:
        _step(replica, arena)
    else:
        _predict_new(replica, arena, input, drawable_tick(replica, draw_tick))
    _write_inputs(replica, held_ms)
