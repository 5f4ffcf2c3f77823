"""The environment's records: what all episodes start from, and one world with its episode."""

from enum import auto

from jetfall.bots.profiles import PERSONAS, Persona
from jetfall.bots.state import BotState
from jetfall.shared.compiled.enum import KernelEnum
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.state import Inputs, PlayerStats, World
from jetfall.shared.sim.tuning import Tuning

MAX_ENV_PLAYERS = 32
ANY_FRAME = -1  # each episode draws a frame and weapons for each player
OWN_LOADOUT = -2  # the script chooses them, as in a match


class RewardPart(KernelEnum):
    """What an agent did in one step. Its reward is a weighted sum of these."""

    TIME = 0
    PROGRESS = auto()
    DAMAGE_DEALT = auto()
    DAMAGE_TAKEN = auto()
    KILLS = auto()
    DEATHS = auto()
    GRABS = auto()
    RETURNS = auto()
    CAPTURES = auto()
    TEAM_LEAD = auto()
    STATION = auto()
    LEADER_DAMAGE = auto()


REWARD_PARTS = len(RewardPart)


class EpisodePlan(Record):
    """Agents have the first seats, and the seats below `team_size` are one team."""

    agents: int
    players: int
    team_size: int
    heads: int
    ticks_per_step: int
    episode_ticks: int
    seed_step: int  # from one episode of a world to its next
    frame: int  # or ANY_FRAME, or OWN_LOADOUT
    weapons: int
    is_race: bool  # to the enemy's flag
    is_duel: bool
    weights: Array[float] = array(REWARD_PARTS)
    personas: Array[Persona] = array(len(PERSONAS))
    tuning: Tuning
    bots: BotState  # as they are before an episode


class AgentProgress(Record):
    """How an agent stood after the last step."""

    tally: PlayerStats
    health: float
    leader_health: float
    team_lead: int
    is_routed: bool
    position: Vec3
    waypoint: Vec3


class EpisodeState(Record):
    seed: int
    map_index: int
    needs_reset: bool  # the next step begins the episode of `seed`
    is_terminated: bool
    first_tick: int
    scored_tick: int  # up to which rewards were given
    progress: Array[AgentProgress] = array(MAX_ENV_PLAYERS)
    inputs: Inputs
    world: World
    bots: BotState
