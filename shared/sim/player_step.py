"""One player's share of a tick. The server, its input repair and prediction all run these."""

from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import MAX_REWIND_TICKS, SUBTICKS
from jetfall.shared.sim.checkpoints import update_checkpoint
from jetfall.shared.sim.enums import Button
from jetfall.shared.sim.flags import throw_flag
from jetfall.shared.sim.modes.registry import resupply, visit_stations
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import move_body
from jetfall.shared.sim.spotting import spot
from jetfall.shared.sim.state import Input, Player, World
from jetfall.shared.sim.weapons.damage import apply_own_damage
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
