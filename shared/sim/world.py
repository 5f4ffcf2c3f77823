"""What Python does to a world: make it, seat players, run it and check it."""

import hashlib

from jetfall.shared.compiled.kernel import entry
from jetfall.shared.compiled.memory import clear
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_REWIND_TICKS
from jetfall.shared.sim.checkpoints import commit
from jetfall.shared.sim.enums import DropReason, Mode, Phase
from jetfall.shared.sim.flags import drop_flag
from jetfall.shared.sim.math.vectors import ZERO
from jetfall.shared.sim.modes.registry import team_in_play
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.collision import find_contact
from jetfall.shared.sim.physics.movement import size_of
from jetfall.shared.sim.state import Inputs, World
from jetfall.shared.sim.step import begin_phase, step_world
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.weapons.damage import heal
from jetfall.shared.sim.weapons.hitboxes import hitbox_at


def new_world(
    arena: Arena, tuning: Tuning, seed: int = 0, tick: int = 0, mode: int = Mode.CTF
) -> World:
    """An empty match that is already in play, and has no score limit."""
    world = World(
        tick=tick, seed=seed % 2**32, authoritative=True, lag_compensation=True, tuning=tuning
    )
    world.input_repair, world.match_state.mode = True, mode
    start_phase(world, arena, Phase.PLAYING)
    return world


@entry
def seat_player(world: World, seat: int, team: int) -> None:
    """The player spawns in the next tick."""
    player = world.players[seat]
    player.seated, player.team = True, team_in_play(world.match_state, seat, team)
    player.died_tick = world.tick - MAX_REWIND_TICKS  # long dead: it is owed no parting shot
    world.seat_limit = max(world.seat_limit, seat + 1)


@entry
def vacate_seat(world: World, arena: Arena, seat: int) -> None:
    """Leave nothing for the next occupant but the counters that tell lives apart."""
    player = world.players[seat]
    drop_flag(world, arena, seat, DropReason.LEFT, ZERO)
    for flag in world.match_state.flags:
        if flag.dropper == seat:
            flag.dropper_barred_until = 0
    life, pushes = player.pawn.life, player.pawn.pushes
    clear(player)
    player.pawn.life, player.pawn.pushes = life, pushes
    for other in range(world.seat_limit):
        for attacker in world.players[other].recent_attackers:
            if attacker.seat == seat:
                attacker.until_tick = 0


@entry
def teleport(world: World, arena: Arena, seat: int, position: Vec3) -> None:
    pawn = world.players[seat].pawn
    feet = find_contact(arena, position, size_of(world.tuning, pawn.body.frame)).feet
    pawn.body.position, pawn.body.velocity = feet, ZERO
    pawn.pushes += 1
    commit(world.players[seat])
    hitbox_at(world, world.tick - 1, seat).life = 0  # it did not sweep across the map


@entry
def heal_seat(world: World, seat: int, amount: float) -> None:
    heal(world, world.players[seat], max(0.0, amount))


@entry
def start_phase(world: World, arena: Arena, phase: int) -> None:
    begin_phase(world, arena, phase)


@entry
def run_tick(world: World, arena: Arena, inputs: Inputs) -> None:
    step_world(world, arena, inputs)


def state_hash(world: World) -> str:
    return hashlib.sha256(memoryview(world)).hexdigest()[:16]
