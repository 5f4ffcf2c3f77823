"""Input repair: when late inputs arrive, one player's last ticks run again from its checkpoint.

Players pass through each other, so nobody else's movement changes. Hitbox history is not
rewritten, and all that befell the player stands.
"""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.memory import copy_into, scratch_copy
from jetfall.shared.sim.checkpoints import commit
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.math.vectors import UP, length
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import line_is_clear
from jetfall.shared.sim.physics.movement import EYE_SHARE, eye_of
from jetfall.shared.sim.player_step import apply_buttons, move_player
from jetfall.shared.sim.state import Input, Inputs, World
from jetfall.shared.sim.weapons.hitboxes import hitbox_at, record_hitboxes
from jetfall.shared.sim.weapons.lag_compensation import MUZZLE_SLACK_M, validated_muzzle
from jetfall.shared.sim.weapons.projectiles import advance_projectiles


@kernel
def _leaves_cover(world: World, arena: Arena, seat: int, input: Input) -> bool:
    """Whether an enemy would have seen the player here, and could not where it was at the time."""
    player, tuning, tick = world.players[seat], world.tuning, world.tick - input.late_ticks
    body = player.pawn.body
    eye = eye_of(body, tuning)
    seen_eye = eye + hitbox_at(world, tick, seat).position - body.position
    unchecked_m = tuning.frames[body.frame].width * 0.5
    if input.buttons & Button.FIRE and not input.is_repeated:  # no farther out than a shot on time
        eye, unchecked_m = validated_muzzle(world, arena, seat, input), MUZZLE_SLACK_M
    if length(eye - seen_eye) <= unchecked_m:
        return False
    for other in range(world.seat_limit):
        enemy = hitbox_at(world, tick, other)
        if enemy.life == 0 or enemy.team == player.team:
            continue
        watcher = enemy.position + UP * (tuning.frames[enemy.frame].height * EYE_SHARE)
        if not line_is_clear(arena, watcher, seen_eye) and line_is_clear(arena, watcher, eye):
            return True
    return False


@kernel
def _repair(world: World, arena: Arena, inputs: Inputs, first: int) -> None:
    seat = inputs.late[first].seat
    player = world.players[seat]
    body, checkpoint, ticks = player.pawn.body, player.checkpoint, player.checkpoint.ticks
    unrepaired = scratch_copy(body)
    copy_into(body, checkpoint.body)
    checkpoint.damage_credit = checkpoint.own_damage
    checkpoint.ticks, checkpoint.own_damage = 0, 0.0
    for place in range(first, first + ticks):
        input = inputs.late[place].input
        move_player(world, arena, seat, input)
        if _leaves_cover(world, arena, seat, input):
            unrepaired.energy = min(unrepaired.energy, body.energy)
            copy_into(body, unrepaired)
            commit(player)
            return
        apply_buttons(world, arena, seat, input)
        advance_projectiles(world, arena, seat, world.tick - input.late_ticks)
        if not player.pawn.alive:
            return
    checkpoint.damage_credit, player.silent_ticks = 0.0, checkpoint.ticks
    checkpoint.repaired_m += length(body.position - unrepaired.position)


@kernel
def repair_inputs(world: World, arena: Arena, inputs: Inputs) -> None:
    """Call before anybody moves. Players take turns by seat, however the list is ordered."""
    if inputs.late_count == 0:
        return
    record_hitboxes(world)  # a late shot reads this tick's, to know who still lives
    for seat in range(world.seat_limit):
        # An earlier player's repair may have pushed or killed this one, and left no checkpoint.
        ticks, first = world.players[seat].checkpoint.ticks, 0
        while ticks and first + ticks <= inputs.late_count:
            late = inputs.late[first]
            if late.seat == seat and late.input.late_ticks == ticks:
                _repair(world, arena, inputs, first)
                break
            first += max(1, late.input.late_ticks)
