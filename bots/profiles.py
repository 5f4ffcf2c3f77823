"""Each bot's settings, and the difficulty and personality presets. Stages only read these."""

from jetfall.bots.nav.goal import MoveGoal
from jetfall.shared.compiled.record import Array, Record, array
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS


class Skill(Record):
    """The human limits of a bot's aim, and how hard it presses a person."""

    reaction_s: float  # from seeing a target to firing, and to noticing that it turned
    aim_error_degrees: float  # the most to either side
    lead_error: float  # the most that it misjudges a target's speed by, as a share
    turn_degrees_per_s: float
    attack_slots: int  # how many may attack one person at a time
    dodges: bool  # off only to measure what dodging is worth


class Persona(Record):
    """What a bot values. The planner's weights are in metres of progress."""

    aggression: float  # these three traits run from 0 to 1
    wariness: float
    mobility: float
    speed_weight: float  # for each m/s toward the waypoint at the end of a rollout
    drift_weight: float  # against each m/s across it
    height_weight: float  # for each metre
    energy_weight: float  # for each unit in a half-full tank
    motion_weight: float  # for each m/s in any direction, in a fight
    caution: float  # against each unit of danger
    cruise_speed: float  # the pace that time in the air is judged against
    fight_range_m: float
    engage_share: float  # of the tank; a panic ends here
    panic_share: float
    travel_energy_scale: (
        float  # scales the value of energy on the way to a rally, or home with a flag
    )
    pass_speed: float  # the fastest at which it will touch a flag
    getaway_bend: float  # 0 leaves a stand straight on; 1, when slow, halfway round toward home
    reserve_weight: float  # against each unit that it is short of half a tank, in a fight
    fit_share: float  # of full health; with less it leaves the flag on its stand to others
    solo_grab_m: float  # from this near it goes for the flag without a wave
    hold_range_m: float  # from its stand, while it waits to capture


class HeldZone(Record):
    centre: Vec3
    radius_m: float  # 0 for no zone


class Profile(Record):
    active: bool  # false for a person's seat, and for an empty one
    controller: int
    autopilot: bool  # it plays a person's seat
    duels: bool  # it takes no part in the team's plan
    ordered: bool  # so it goes to `ordered_goal`, whatever the team's plan
    ordered_goal: MoveGoal
    zone: HeldZone  # that it fights for, in place of the mode's objective
    skill: Skill
    persona: Persona
    rng_seed: int  # the first of the numbers that seed its own random choices


class Profiles(Record):
    seats: Array[Profile] = array(MAX_PLAYERS)


def _skill(reaction_s: float, aim_degrees: float, lead: float, turn: float, slots: int) -> Skill:
    skill = Skill(reaction_s=reaction_s, aim_error_degrees=aim_degrees, lead_error=lead)
    skill.turn_degrees_per_s, skill.attack_slots, skill.dodges = turn, slots, True
    return skill


_SKILLS = {
    "easy": _skill(reaction_s=0.6, aim_degrees=5.0, lead=0.45, turn=300, slots=1),
    "normal": _skill(reaction_s=0.3, aim_degrees=3.0, lead=0.3, turn=540, slots=2),
    "hard": _skill(reaction_s=0.18, aim_degrees=1.2, lead=0.12, turn=800, slots=3),
}
DIFFICULTIES = tuple(_SKILLS)
_TRAITS = {  # aggression, wariness, mobility
    "steady": (0.5, 0.5, 0.5),
    "aggressive": (1.0, 0.1, 0.6),
    "cautious": (0.1, 1.0, 0.5),
    "restless": (0.6, 0.4, 1.0),
}
PERSONAS = tuple(_TRAITS)


def skill_for(difficulty: str) -> Skill:
    if difficulty not in _SKILLS:
        raise BadInputError(f"difficulty must be {', '.join(DIFFICULTIES)}, not {difficulty!r:.40}")
    return _SKILLS[difficulty].clone()


def persona_for(name: str) -> Persona:
    if name not in _TRAITS:
        raise BadInputError(f"persona must be {', '.join(PERSONAS)}, not {name!r:.40}")
    persona = usual_persona()
    persona.aggression, persona.wariness, persona.mobility = _TRAITS[name]
    return persona


def usual_persona() -> Persona:
    return Persona(
        aggression=0.5,
        wariness=0.5,
        mobility=0.5,
        speed_weight=10.0,
        drift_weight=0.6,
        height_weight=2.8,
        energy_weight=2.0,
        motion_weight=1.5,
        caution=1600.0,
        cruise_speed=25.0,
        fight_range_m=50.0,
        engage_share=0.4,
        panic_share=0.15,
        travel_energy_scale=1.7,
        pass_speed=42.0,
        getaway_bend=1.6,
        reserve_weight=18.0,
        fit_share=0.55,
        solo_grab_m=90.0,
        hold_range_m=7.0,
    )
