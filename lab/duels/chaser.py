"""A baseline opponent that plays as many people do: straight at the enemy, jetting to close in."""

from jetfall.bots.aim.state import AimState
from jetfall.bots.aim.view import turn_view
from jetfall.bots.enums import Primitive
from jetfall.bots.motion.primitives import press_keys
from jetfall.bots.nav.reachability import left_of
from jetfall.bots.perception.clearance import wall_clearance
from jetfall.bots.perception.state import KnownEnemy
from jetfall.bots.pipeline import shoot
from jetfall.bots.state import BotState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.math.angles import yaw_of
from jetfall.shared.sim.math.vectors import dot, horizontal, length, normalise
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.terrain import clearance
from jetfall.shared.sim.state import Body, Input, World
from jetfall.shared.sim.weapons.definitions import Weapon

_JET_BEYOND_M = 40.0
_JET_SHARE = 0.6  # of the tank, before it lights the jets
_NEAREST_M = 15.0  # any nearer, and its own splash would reach it
_SKIRT_M = 3.0
_GLIDE_SPEED = 17.0
_CHOICE_TICKS = 25
_AIRBORNE_M = 5.0
_SPLASHED_M = 6.0


@kernel
def _way_round(arena: Arena, body: Body, toward: Vec3) -> Vec3:
    clearance_m, away = wall_clearance(arena, body.position, _SKIRT_M)
    if clearance_m >= _SKIRT_M or dot(toward, away) >= 0.0:
        return toward
    along = left_of(away)
    return along if dot(along, toward * 2.0 + body.velocity) > 0.0 else along * -1.0


@kernel
def _pick_weapon(aim: AimState, world: World, arena: Arena, body: Body, target: KnownEnemy) -> None:
    """By a fixed rule, so that the baseline stays the same when bots learn to choose better."""
    aim.weapon_tick = world.tick + 1  # keeps the bot's own choice out
    if world.tick % _CHOICE_TICKS == 0:
        airborne = not target.grounded and clearance(arena, target.position) > _AIRBORNE_M
        too_near = length(target.position - body.position) < _SPLASHED_M
        aim.weapon = Weapon.CANNON if airborne or too_near else Weapon.IMPULSE


@kernel
def chase(state: BotState, world: World, arena: Arena, seat: int, cmd: Input) -> None:
    """It always knows the way to the enemy, but aims with a bot's own sight and skill."""
    player = world.players[seat]
    body, steering = player.pawn.body, state.motions[seat].steering
    offset = horizontal(world.players[1 - seat].pawn.body.position - body.position)
    toward = normalise(offset) if length(offset) > _NEAREST_M else normalise(left_of(offset))
    has_fuel = body.jetting or body.energy > _JET_SHARE * world.tuning.frames[body.frame].energy
    steering.primitive = (
        Primitive.GLIDE if dot(body.velocity, toward) > _GLIDE_SPEED else Primitive.RUN
    )
    if has_fuel and length(offset) > _JET_BEYOND_M:
        steering.primitive = Primitive.BURN
    steering.bearing = yaw_of(_way_round(arena, body, toward))
    _pick_weapon(state.aims[seat], world, arena, body, state.perceptions.seats[seat].perceived)
    buttons = shoot(state, world, arena, seat, cmd)
    if not state.aims[seat].aiming:
        turn_view(state.profiles.seats[seat].skill, cmd, yaw_of(offset), 0)
    press_keys(cmd, steering, body)
    cmd.buttons |= buttons
