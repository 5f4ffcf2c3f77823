"""A bot of your own: it heads for the enemy flag, and then for home.

It has no map. It runs straight at its goal, and jets over whatever stops it.

python examples/flag_runner.py INVITE [SECONDS]
"""

import math
import random
import sys

from jetfall.netbench.headless import RADIANS_PER_STEP, Button, Peer, Scene, play

GLIDE_SPEED = 16  # any faster toward the goal, and it holds Jump to Glide
BRAKING_M = 60
BLOCKED_SPEED = 4
BLOCKED_TICKS = 20
CLIMB_ENERGY = 35
CLIMB_TICKS = 25


class FlagRunner:
    def __init__(self) -> None:
        self.blocked_ticks = self.climb_ticks = 0
        self.side, self.random = 1, random.Random(1)

    def __call__(self, peer: Peer, scene: Scene) -> None:
        body, team = scene.own.body, scene.figures[scene.seat].team
        ours, theirs = scene.standing.flags[team], scene.standing.flags[1 - team]
        way = (ours if theirs.carrier == scene.seat else theirs).position - body.position
        bearing = math.atan2(way.y, way.x)
        closing = body.velocity.x * math.cos(bearing) + body.velocity.y * math.sin(bearing)

        self.blocked_ticks = self.blocked_ticks + 1 if closing < BLOCKED_SPEED else 0
        is_blocked = self.blocked_ticks > BLOCKED_TICKS
        if is_blocked and body.grounded and body.energy > CLIMB_ENERGY:
            self.climb_ticks, self.side = CLIMB_TICKS, self.random.choice((-1, 1))

        controls = peer.controls
        controls.yaw = round(bearing / RADIANS_PER_STEP)
        controls.forward, controls.right, controls.buttons = 1, 0, 0
        if self.climb_ticks:  # with no direction held, all the thrust is upward
            self.climb_ticks, self.blocked_ticks = self.climb_ticks - 1, 0
            controls.forward, controls.buttons = 0, Button.JUMP | Button.JET
        elif is_blocked and body.grounded:  # try another spot while the tank fills
            controls.right = self.side
        elif not body.grounded and closing < BLOCKED_SPEED and way.z > 0:
            controls.buttons = Button.JET
        elif closing > GLIDE_SPEED and math.hypot(way.x, way.y) > BRAKING_M:
            controls.buttons = Button.JUMP


if __name__ == "__main__":
    seconds = float(sys.argv[2]) if len(sys.argv) > 2 else 60
    last = play(sys.argv[1], FlagRunner(), seconds, name="Runner").scene
    if last:
        print(f"Left the match at {math.hypot(*last.own.body.velocity):.0f} m/s")
