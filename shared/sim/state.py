"""The whole state of a match. A copy of `World` is a keyframe, and its hash a checksum."""

from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import (
    EVENT_RING,
    MAX_LATE_INPUTS,
    MAX_PLAYERS,
    MAX_PROJECTILES_PER_PLAYER,
    TEAMS,
)
from jetfall.shared.sim.physics.arena import Spawn
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.sim.weapons.definitions import WEAPONS

# Predicted state is rounded to these steps every tick, so the wire carries it exactly.
POSITION_STEPS = 1024.0
VELOCITY_STEPS = 256.0
ENERGY_STEPS = 256.0
HEALTH_STEPS = 4096.0
# A projectile starts from these coarser steps, and everyone simulates it from there.
COARSE_POSITION_STEPS = 64.0
COARSE_VELOCITY_STEPS = 16.0

MAX_SCORE = 999_999
MAX_SLACK_SPEED = 1023
HISTORY_RING = 32  # a power of two above the rewind window


class Input(Record):
    """What a person or a bot asks for in one tick."""

    forward: int  # -1, 0 or 1
    right: int
    yaw: int
    pitch: int
    buttons: int
    weapon: int
    # The rest matters only over a network, and stays zero for a bot.
    view_lag: int  # how long before this tick the player saw the others, in SUBTICKS
    has_muzzle: bool  # the client fired this tick, from `muzzle`
    muzzle: Vec3
    launch_velocity: Vec3  # of its projectile
    has_target: bool  # it saw its hitscan shot hit `target`
    target: int
    is_repeated: bool  # the real input is missing, and the last one stands in for it
    late_ticks: int  # it is for an earlier tick, which is being repaired


class LateInput(Record):
    seat: int
    input: Input


class Inputs(Record):
    seats: Array[Input] = array(MAX_PLAYERS)
    late_count: int
    # For each player to be repaired, an input for every tick since its checkpoint, in order.
    late: Array[LateInput] = array(MAX_LATE_INPUTS)


class Body(Record):
    """All that movement reads and writes."""

    position: Vec3  # of the feet
    velocity: Vec3
    energy: float
    frame: int
    air_ticks: int
    grounded: bool
    jetting: bool
    jump_held: bool


class WeaponState(Record):
    weapon: int
    carried: int  # one bit for each weapon
    drawn_tick: int  # when the last switch ends
    spin_ticks: int
    loaded_tick: Array[int] = array(WEAPONS)
    ammo: Array[int] = array(WEAPONS)


class PredictionSlack(Record):
    """How wrong a client may honestly be about its own position, after pushes."""

    speed: int  # m/s
    from_tick: int
    until_tick: int


class Pawn(Record):
    """The part of a player that its own client receives exactly, and predicts."""

    body: Body
    arms: WeaponState
    alive: bool
    health: float
    life: int  # counts spawns in this seat, whoever sat in it
    pushes: int  # counts changes of motion that the client could not predict
    respawn_tick: int
    protected_until: int
    spawn_yaw: int
    slack: PredictionSlack


class Projectile(Record):
    position: Vec3
    velocity: Vec3
    weapon: int
    born_tick: int
    age_ticks: int
    lag: int  # the shooter's view lag, in SUBTICKS
    has_burst: bool  # and is kept only until the blast has reached its owner


class ProjectileList(Record):
    """One player's projectiles in flight."""

    count: int
    items: Array[Projectile] = array(MAX_PROJECTILES_PER_PLAYER)


class Loadout(Record):
    frame: int
    weapons: int  # one bit for each weapon; 0 takes the frame's usual set


class PlayerStats(Record):
    score: int
    kills: int
    deaths: int
    assists: int
    grabs: int
    captures: int
    returns: int
    carry_ticks: int  # as the rabbit
    shots: int
    hits: int
    damage: float


class RecentAttacker(Record):
    """An enemy who did damage lately, and earns an assist until `until_tick`."""

    seat: int
    until_tick: int
    cause: int  # of the latest damage


class Checkpoint(Record):
    """A player's body from before a run of repeated inputs."""

    ticks: int  # run since; at 0 there is no checkpoint
    body: Body
    own_damage: float  # from impacts and own blasts in those ticks
    damage_credit: float  # the same during a repair, not to be taken twice
    repaired_m: float  # how far repairs have moved the player lately


class Player(Record):
    seated: bool
    team: int
    pawn: Pawn
    yaw: int
    pitch: int
    buttons: int  # as held in the last tick
    respawn_held_ticks: int  # since the respawn key was pressed in this life
    last_position: Vec3  # before this tick's move
    silent_ticks: int  # since its last real input
    checkpoint: Checkpoint
    loadout: Loadout  # taken up at the next spawn or station
    died_tick: int
    has_next_spawn: bool  # the mode has chosen one, in place of those of the base
    next_spawn: Spawn
    has_leader: bool  # it is a wingman, and spawns as near to `leader` as it may
    leader: int
    marked_until: int
    next_spot_tick: int
    next_refit_tick: int
    recent_attackers: Array[RecentAttacker] = array(4)
    tally: PlayerStats
    projectiles: ProjectileList


class Hitbox(Record):
    """Where a player could be hit in one tick."""

    position: Vec3
    life: int  # 0 when there was nobody to hit
    frame: int
    team: int


class HitboxHistoryTick(Record):
    hitboxes: Array[Hitbox] = array(MAX_PLAYERS)


class Flag(Record):
    state: int
    carrier: int
    position: Vec3
    velocity: Vec3
    return_tick: int
    dropper: int
    dropper_life: int
    dropper_barred_until: int


class MatchState(Record):
    """What everybody may know about the match."""

    mode: int
    phase: int
    phase_end_tick: int
    overtime: bool  # play went on after a tie at the time limit
    scores: Array[int] = array(TEAMS)
    score_limit: int  # that ends the match, or 0
    captures: Array[int] = array(TEAMS)
    flags: Array[Flag] = array(TEAMS)


class Event(Record):
    """See `EventKind` for what each field means."""

    kind: int
    tick: int
    actor: int
    target: int
    detail: int
    amount: float
    shot_tick: int  # of the input that fired; `tick` is later for a repaired one
    lag: int
    age_ticks: int
    position: Vec3
    vector: Vec3


class EventRing(Record):
    count: int  # of all there ever were; number n is at n % EVENT_RING
    ring: Array[Event] = array(EVENT_RING)


class World(Record):
    tick: int  # the next to be run
    seed: int
    authoritative: bool  # a client's world predicts one seat, and damages nobody
    lag_compensation: bool
    input_repair: bool
    score_limit_applies: bool
    most_players: int  # that have been seated at once in this phase
    centre: Vec3  # open ground midway between the bases, for modes that play there
    seat_limit: int  # above every seat in use
    tuning: Tuning
    match_state: MatchState
    players: Array[Player] = array(MAX_PLAYERS)
    hitbox_history: Array[HitboxHistoryTick] = array(HISTORY_RING)
    events: EventRing
