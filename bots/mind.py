"""All that the bots remember. A copy of `Minds` beside a copy of the world replays exactly."""

from jetfall.bots.chart import RALLIES
from jetfall.bots.net_mind import MAX_NETS, Advice, Net
from jetfall.bots.temper import Persona, Skill
from jetfall.bots.wing_mind import Formation, Wing
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS, TEAMS
from jetfall.shared.sim.state import Loadout

MAX_WAYPOINTS = 6
MAX_BLASTS = 32
FEARED_SHOTS = 16
CANDIDATES = 6
TRACKS = 8
TRACK_POINTS = 5


class Contact(Record):
    """An enemy as a team last saw it."""

    known_until: int
    seen_tick: int
    position: Vec3
    velocity: Vec3
    frame: int
    grounded: bool
    jetting: bool
    loaded_tick: int  # of its Impulse Launcher, going by the last shot seen


class Blast(Record):
    """Where and when a shot that was seen fired will burst, if it strikes nobody first."""

    position: Vec3
    velocity: Vec3
    tick: int
    fired_tick: int
    weapon: int


class Hazards(Record):
    count: int
    newest_tick: int  # when the last of them was fired
    blasts: Array[Blast] = array(MAX_BLASTS)


class Fears(Record):
    """The rounds that an enemy may have fired, or may be about to: one a beat, in a ring."""

    shooter: Contact
    until_tick: int  # it is not expected to fire after this
    blasts: Array[Blast] = array(FEARED_SHOTS)


class Errand(Record):
    """Where a bot's tactics send it."""

    field: int  # the route field that leads there, or NO_FIELD
    goal: Vec3
    touch_m: float  # how near it must come, or 0 if the goal is only a direction
    pace: float  # speed above this is unwanted
    direct: bool  # it flies in over any low wall, from far off
    onward: Vec3  # from the goal to where it should go on to, or zero


class Waypoint(Record):
    position: Vec3
    touch_m: float  # 0 for a corner, which may be cut
    aloft: bool  # it cannot be reached on foot from the terrain
    beyond_m: float  # the length of the course after it


class Course(Record):
    """The next stretch of a route, straightened."""

    count: int
    leg: int  # the waypoint that the bot is making for
    pace: float
    waypoints: Array[Waypoint] = array(MAX_WAYPOINTS)


class Manoeuvre(Record):
    """One gait until `switch_tick`, a second until `end_tick`, and then a cruise."""

    first_gait: int
    second_gait: int
    switch_tick: int
    end_tick: int
    veer: int  # an angle off the waypoint's bearing, during the first gait


class Helm(Record):
    """What a manoeuvre asks for at the moment."""

    gait: int  # never CRUISE
    bearing: int
    resting: bool  # a run with no key held, which brakes


class Track(Record):
    """Where one try went, for a spectator."""

    count: int
    points: Array[Vec3] = array(TRACK_POINTS)


class Pilot(Record):
    course: Course
    formation: Formation
    manoeuvre: Manoeuvre
    helm: Helm
    fighting: bool  # so speed is a defence
    threatened: bool  # so it expects a shot from `threat`
    threat: Contact
    aiming: bool  # so the view is not free to steer with
    may_jet: bool
    thrift: float  # scales the worth of energy
    view_yaw: int
    plan_tick: int  # when it plans again
    steps: int  # of movement, spent on all its tries
    hazards: Hazards
    fears: Fears
    track_count: int
    chosen_track: int
    tracks: Array[Track] = array(TRACKS)


class Candidate(Record):
    position: Vec3
    heat: float


class Footwork(Record):
    active: bool  # its errand is a fight
    move: int
    move_until: int
    escape_until: int
    chosen: int
    candidates: Array[Candidate] = array(CANDIDATES)


class Gunner(Record):
    target: int  # a seat in sight, or NOBODY
    ready_tick: int  # when it has reacted to the target
    sensed: Contact  # the target as it seems, which trails any change by the reaction time
    weapon: int
    weapon_tick: int  # when it may choose again
    nerve: int
    nerve_tick: int  # when a disengagement ends
    has_slot: bool  # to attack its target, if that is a person
    slot_tick: int  # since when it has had one, or has waited
    waits: bool  # for a slot, holding its fire


class Jump(Record):
    """The best impulse jump that it has found."""

    way: Vec3
    pays: bool
    plan_tick: int


class Progress(Record):
    """For noticing that a bot gets nowhere."""

    anchor: Vec3
    anchor_tick: int
    detour: Vec3
    detour_until: int


class Bot(Record):
    active: bool  # false for a person's seat, and for an empty one
    brain: int
    wing: Wing
    skill: Skill
    persona: Persona
    dealt: bool  # it has its role for the life that it is in or waiting for
    luck: int  # the first of the numbers that seed its own draws
    life: int
    role: int
    loadout: Loadout  # that it wants
    intention: int
    ward: int  # the seat that it escorts
    side: int  # 1 or -1: its flank as an escort, and the way that it circles
    staged: bool  # it has been to the rally for this wave
    getaway_until: int  # a new carrier keeps its speed before it turns for home
    jump: Jump
    lane: int  # as a carrier
    lane_tick: int  # when it may choose again
    health: float  # as of the last tick
    alert_until: int  # it was hurt, and looks all round
    duels: bool  # it takes no part in the team's plan
    ordered: bool
    order: Errand
    errand: Errand
    route_tick: int  # when it plots its course again
    progress: Progress
    pilot: Pilot
    gunner: Gunner
    advice: Advice
    footwork: Footwork


class Team(Record):
    contacts: Array[Contact] = array(MAX_PLAYERS)
    hazards: Hazards  # a ring, whose count is of all there ever were
    rally: int
    trouble: Array[float] = array(RALLIES)  # fights on the way to each, lately
    waiting_since: int  # when the first attacker reached the rally, or 0
    wave_until: int  # a wave is under way before this tick
    waves: int
    runner: int
    breaker: int


class Minds(Record):
    seed: int
    bot_count: int
    teams: Array[Team] = array(TEAMS)
    bots: Array[Bot] = array(MAX_PLAYERS)
    net_count: int
    nets: Array[Net] = array(MAX_NETS)
