"""A wingman far from its leader may die on purpose, to respawn nearer, in the ways a player has."""

from jetfall.bots.aim.impulse_jump import aim_at_blast
from jetfall.bots.aim.state import AimState
from jetfall.bots.nav.reachability import flat_distance, on_floor
from jetfall.bots.profiles import Skill
from jetfall.bots.wingman.state import Redeploy, Task, WingmanState
from jetfall.shared.compiled.kernel import kernel
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button, Mode
from jetfall.shared.sim.math.angles import heading
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.physics.movement import eye_of
from jetfall.shared.sim.state import Input, Pawn, Player, World
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.sim.weapons.firing import carries

_TRAVEL_SPEED = 30.0
_MARGIN_S = 5.0  # what a respawn must save
# Of a direct hit's damage: what a blast at the feet can be counted on for, and one farther off.
_NEAR_DAMAGE_SHARE, _FAR_DAMAGE_SHARE = 0.9, 0.45
_FAR_RADIUS_SHARE = 0.6  # any nearer, and it is thrown too high for the second shot


@kernel
def _blasts_to_die(pawn: Pawn, tuning: Tuning) -> int:
    """Or 0 if it cannot by two."""
    taken = tuning.frames[pawn.body.frame].damage_taken[Weapon.IMPULSE]
    share = pawn.health / (tuning.weapons[Weapon.IMPULSE].damage * taken)
    blasts = 1 if share <= _NEAR_DAMAGE_SHARE else 2
    is_armed = carries(pawn.arms, Weapon.IMPULSE) and pawn.arms.ammo[Weapon.IMPULSE] >= blasts
    return blasts if is_armed and share <= _NEAR_DAMAGE_SHARE + _FAR_DAMAGE_SHARE else 0


@kernel
def choose_redeploy(wingman: WingmanState, world: World, arena: Arena, player: Player) -> int:
    """The quicker way to die, if a respawn would bring it to its leader much sooner."""
    # In other modes a death scores for the enemy, and spawns are scattered.
    if wingman.task != Task.REGROUP or world.match_state.mode != Mode.CTF:
        return Redeploy.NONE
    rules, home = world.tuning.match, arena.bases[player.team].stand
    meeting = wingman.sight.body.position if wingman.sight.alive else home
    saved_m = flat_distance(player.pawn.body.position, meeting) - flat_distance(home, meeting)
    way, delay_s = Redeploy.KEY, rules.respawn_hold + rules.respawn_penalty
    cycle_s = world.tuning.weapons[Weapon.IMPULSE].cycle
    blasts_s = _blasts_to_die(player.pawn, world.tuning) * cycle_s
    if 0.0 < blasts_s < delay_s:
        way, delay_s = Redeploy.BLAST, blasts_s
    is_worthwhile = saved_m > _TRAVEL_SPEED * (delay_s + rules.respawn + _MARGIN_S)
    return way if is_worthwhile else Redeploy.NONE


@kernel
def blast_self(
    aim: AimState, skill: Skill, tuning: Tuning, arena: Arena, pawn: Pawn, cmd: Input
) -> None:
    """Its whole input: it drops to the ground, and fires at it."""
    body, radius_m = pawn.body, tuning.weapons[Weapon.IMPULSE].radius
    off_m = 0.0 if _blasts_to_die(pawn, tuning) == 1 else radius_m * _FAR_RADIUS_SHARE
    eye = eye_of(body, tuning) + body.velocity * TICK_S
    point = on_floor(arena, eye + heading(cmd.yaw) * off_m)
    is_ready = aim_at_blast(aim, skill, tuning, arena, body, cmd, point)
    is_ready = is_ready and body.grounded and pawn.arms.weapon == Weapon.IMPULSE
    cmd.forward, cmd.right, cmd.buttons = 0, 0, Button.FIRE if is_ready else 0
