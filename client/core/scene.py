"""All that there is to draw at one instant. The live client and a replay both fill one."""

from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.state import EventRing, MatchState, Pawn
from jetfall.shared.sim.tuning import Tuning

MAX_RENDER_PROJECTILES = 1024


class RenderPlayer(Record):
    """A player as drawn. One who is dead, or whom the server culls, is not `shown`."""

    shown: bool
    life: int
    team: int
    frame: int
    weapon: int
    health: float  # from 0 to 1
    protected: bool
    marked: bool
    move_flags: int  # bits of `MoveFlags`
    yaw: int
    pitch: int
    position: Vec3  # of the feet
    velocity: Vec3


class RenderProjectile(Record):
    """A projectile as drawn.

    Its owner and tick of birth tell it from others, from frame to frame.
    """

    owner: int
    weapon: int
    born_tick: int
    position: Vec3
    velocity: Vec3


class Scene(Record):
    tick: float  # at which the others are drawn
    own_tick: float  # at which the player is drawn, ahead of the server; for `own`'s timers
    seat: int  # NOBODY for a spectator
    on_autopilot: bool  # on autopilot, so the player is drawn as the others are, with no prediction
    own: Pawn  # as predicted, with the position smoothed; `figures[seat]` agrees with it
    server_position: Vec3  # the player's, in the newest snapshot
    tuning: Tuning
    standing: MatchState  # a carried flag is at its carrier's feet
    seat_limit: int
    figures: Array[RenderPlayer] = array(MAX_PLAYERS)
    missile_count: int
    missiles: Array[RenderProjectile] = array(MAX_RENDER_PROJECTILES)
    events: EventRing  # each is added when it should be seen or heard; read with `events_since`
