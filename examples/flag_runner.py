"""A bot of your own: it heads for the enemy flag, and then for home.

python examples/flag_runner.py INVITE [SECONDS]
"""

import math
import sys

from jetfall.netbench.headless import RADIANS_PER_STEP, Button, Peer, Scene, play

RUNNING_SPEED = 16
JET_RESERVE = 20


def run_the_flag(peer: Peer, scene: Scene) -> None:
    body, team = scene.own.body, scene.figures[scene.seat].team
    ours, theirs = scene.standing.flags[team], scene.standing.flags[1 - team]
    way = (ours if theirs.carrier == scene.seat else theirs).position - body.position

    controls = peer.controls
    controls.yaw = round(math.atan2(way.y, way.x) / RADIANS_PER_STEP)
    controls.forward = 1
    controls.buttons = Button.JUMP if math.hypot(*body.velocity) > RUNNING_SPEED else 0
    if body.energy > (0 if body.jetting else JET_RESERVE):
        controls.buttons |= Button.JET


if __name__ == "__main__":
    seconds = float(sys.argv[2]) if len(sys.argv) > 2 else 60
    last = play(sys.argv[1], run_the_flag, seconds, name="Runner").scene
    if last:
        print(f"Left the match at {math.hypot(*last.own.body.velocity):.0f} m/s")
