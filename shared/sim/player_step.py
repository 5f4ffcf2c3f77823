"""One player's share of a tick. The server, its input repair and prediction all run these."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import MAX_REWIND_TICKS, SUBTICKS
from jetfall.shared.sim.checkpoints import update_checkpoint
from jetfall.shared.sim.enums import Button, Phase
from jetfall.shared.sim.flags import throw_flag
from jetfall.shared.sim.modes.registry import resupply, visit_stations
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import move_body
from jetfall.shared.sim.spotting import spot
from jetfall.shared.sim.state import Input, Player, World
from jetfall.shared.sim.tuning import ticks_in
from jetfall.shared.sim.weapons.damage import apply_own_damage, die_to_respawn
from jetfall.shared.sim.weapons.definitions import IMPACT
from jetfall.shared.sim.weapons.firing import use_weapon
from jetfall.shared.sim.weapons.projectiles import advance_projectiles


@kernel
def move_player(world: World, arena: Arena, seat: int, input: Input) -> None:
    player = world.players[seat]
    update_checkpoint(player, input.is_repeated and world.input_repair)
    player.yaw, player.pitch = input.yaw, input.pitch
    player.last_position = player.pawn.body.position
    damage = move_body(player.pawn.body, input, world.tuning, arena)
    if damage > 0.0:
        apply_own_damage(world, seat, IMPACT, damage, player.pawn.body.position, world.tick)


@kernel
def _saw_itself_alive(world: World, player: Player, input: Input) -> bool:
    dead_ticks = world.tick - player.died_tick
    return dead_ticks < MAX_REWIND_TICKS and dead_ticks * SUBTICKS < input.view_lag


@kernel
def _hold_respawn_key(world: World, seat: int, pressed: int) -> None:
    """The hold gives a shot that is already in flight the time to land."""
    player = world.players[seat]
    is_holding = pressed & Button.RESPAWN or player.respawn_held_ticks
    may_die = player.pawn.alive and world.match_state.phase != Phase.OVER
    if not (may_die and is_holding and player.buttons & Button.RESPAWN):
        player.respawn_held_ticks = 0
    elif player.respawn_held_ticks < ticks_in(world.tuning.match.respawn_hold):
        player.respawn_held_ticks += 1
    else:
        player.respawn_held_ticks = 0
        die_to_respawn(world, seat)


@kernel
def apply_buttons(world: World, arena: Arena, seat: int, input: Input) -> None:
    """A repeated input only moves the player, so that a repair has nothing else to take back."""
    if input.is_repeated:
        return
    player = world.players[seat]
    pressed = input.buttons & ~player.buttons
    player.buttons = input.buttons
    if player.pawn.alive:
        resupply(world, seat, world.tick - input.late_ticks)
        use_weapon(world, arena, seat, input)
        if pressed & Button.THROW:
            throw_flag(world, arena, seat, input)
        if pressed & Button.SPOT:
            spot(world, arena, seat)
        if input.late_ticks == 0:  # a repair may yet be refused, and a refit could not be
            visit_stations(world, arena, seat)
    elif player.seated and input.has_muzzle and _saw_itself_alive(world, player, input):
        use_weapon(world, arena, seat, input)
    _hold_respawn_key(world, seat, pressed)


@kernel
def predict_seat(world: World, arena: Arena, seat: int, input: Input) -> None:
    """The stages of `step_world` that a client can predict, in the same order."""
    if world.players[seat].pawn.alive:
        move_player(world, arena, seat, input)
        if not input.is_repeated:
            resupply(world, seat, world.tick)
            use_weapon(world, arena, seat, input)
    advance_projectiles(world, arena, seat, world.tick)
    world.tick += 1
