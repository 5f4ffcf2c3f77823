"""A match with the handles that tests of the rules need."""

import math

from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TICK_S
from jetfall.shared.sim.enums import Button, Frame, Mode
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.match import Match, Outfit, Seat, Teleport
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.physics.movement import EYE_SHARE
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.sim.world import new_world
from tests.support import arenas

M = arenas.MIDDLE_M
GRAVITY = 26.9
BELOW_GROUND = -5000.0  # a teleport to this height lands on the terrain
FLAT = arenas.flat()


def ticks(seconds):
    return math.floor(seconds / TICK_S + 0.5)


def angle(degrees):
    return round(degrees * TURN / 360)


def size(vector):
    return math.hypot(*vector)


class Actor:
    """One seat. Reads fall through to its body, its pawn and its player, in that order."""

    def __init__(self, game, seat):
        self.game, self.seat = game, seat
        self.player = game.world.players[seat]
        self.pawn = self.player.pawn
        self.body = self.pawn.body
        self.input = game.inputs.seats[seat]

    def __getattr__(self, name):
        holders = [each for each in (self.body, self.pawn) if hasattr(each, name)]
        return getattr([*holders, self.player][0], name)

    @property
    def speed(self):
        return size(self.velocity)

    @property
    def eye(self):
        height = self.game.world.tuning.frames[self.frame].height
        return self.position + Vec3(0, 0, height * EYE_SHARE)

    def hold(self, buttons=0, **fields):
        self.input.buttons = buttons
        for name, value in fields.items():
            setattr(self.input, name, value)
        return self

    def aim_at(self, point):
        x, y, z = Vec3(*point) - self.eye
        self.input.yaw = angle(math.degrees(math.atan2(y, x))) % TURN
        self.input.pitch = angle(math.degrees(math.atan2(z, math.hypot(x, y))))
        return self

    def tap(self, button, **fields):
        self.hold(button, **fields)
        self.game.run(1)
        self.hold()

    def shoot(self, point, **fields):
        self.aim_at(point).tap(Button.FIRE, **fields)

    def put(self, x, y, z=BELOW_GROUND, velocity=(0, 0, 0)):
        self.game.apply(Teleport(self.seat, (x, y, z)))
        self.body.velocity = Vec3(*velocity)
        self.body.grounded = z == BELOW_GROUND
        self.body.air_ticks = 0 if self.body.grounded else 15
        return self


class Game(Match):
    def __init__(self, arena=FLAT, tuning=None, tick=1000, mode=Mode.CTF):
        changes = {"match.protection": 0} | (tuning or {})
        super().__init__(new_world(arena, make_tuning(changes), tick=tick, mode=mode), arena)

    def join(self, x=M, y=M, team=0, frame=Frame.STRIDER, weapon=Weapon.IMPULSE):
        """Spawn a player, who then stands at this place with this weapon drawn."""
        seat = next(seat for seat, each in enumerate(self.world.players) if not each.seated)
        self.apply(Seat(seat, team))
        self.apply(Outfit(seat, frame, 1 << weapon))
        self.inputs.seats[seat] = Input(weapon=weapon)
        self.run(1)
        actor = Actor(self, seat).put(x, y)
        actor.arms.drawn_tick = 0
        return actor

    def run(self, count):
        for _ in range(count):
            self.step()

    def watch(self, count, read):
        """What `read` returns after each of `count` ticks."""
        return [(self.step(), read())[1] for _ in range(count)]

    def run_until(self, done, limit=2000):
        """Returns the number of ticks that it took."""
        for count in range(1, limit + 1):
            self.step()
            if done():
                return count
        raise AssertionError(f"it did not happen in {limit} ticks")

    def events(self, kind):
        return [event for event in events_since(self.world.events, 0) if event.kind == kind]


def alone(arena=FLAT, frame=Frame.STRIDER, tuning=None, x=M, y=M):
    game = Game(arena, tuning)
    return game, game.join(x, y, frame=frame)


def armed(weapon, arena=FLAT, tuning=None):
    """A player of team 0 in the middle, in the lightest frame that can carry the weapon."""
    game = Game(arena, tuning)
    frame = Frame.BULWARK if weapon == Weapon.MORTAR else Frame.STRIDER
    return game, game.join(frame=frame, weapon=weapon)
