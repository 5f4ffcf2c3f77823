"""A Python bot: it Glides down slopes and jets up them. The script routes and aims for it.

jetfall match --brain Alder=examples/glider.py
"""

from jetfall.bots.api import Action, Agent, Facing, Observation, Sense


class Glider(Agent):
    facing = Facing.ROUTE  # "ahead" is toward the next waypoint
    ticks_per_step = 3

    def reset(self, seed: int) -> None:
        self.is_climbing = False

    def act(self, seen: Observation) -> Action:
        is_near = seen[Sense.WAYPOINT_NEARNESS] > 0.4
        is_below = is_near and seen[Sense.WAYPOINT_UP] > 0.05
        is_blocked = seen[Sense.OBSTACLE_NEARNESS] > 0.8 and seen[Sense.OBSTACLE_TOP] > 0
        # It starts a climb with a good tank, and goes on until it is over or out of energy.
        least_energy = 0.05 if self.is_climbing else 0.6
        self.is_climbing = (is_below or is_blocked) and seen[Sense.ENERGY] > least_energy
        if self.is_climbing:  # with no direction held, all the thrust is upward
            return Action(jump=True, jet=True, fire=True)
        is_fast = seen[Sense.VELOCITY_AHEAD] > 0.35 and not is_near
        is_uphill = seen[Sense.COURSE_SLOPE_2] > 0.1 and seen[Sense.NEAR_GROUND] > 0
        drift = seen[Sense.VELOCITY_LEFT]
        return Action(
            forward=1,
            right=drift if abs(drift) > 0.15 else 0,
            jump=is_fast,
            jet=is_fast and is_uphill,
            fire=True,
        )
