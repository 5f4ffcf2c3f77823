"""The simulation itself as a source for the window, with one player and at most one other."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from jetfall.client.core.scene import RenderProjectile, Scene
from jetfall.client.practice.seats import OTHER_SEAT, SEAT
from jetfall.client.sources.match_source import MatchView
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import EVENT_RING, TICK_S
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.enums import Phase
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.match import Match, Outfit, Seat, StartPhase
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.physics.arena import Spawn
from jetfall.shared.sim.state import Event, Input, Player
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.world import new_world
from jetfall.shared.wire.messages import ChooseLoadout, RosterRow
from jetfall.shared.wire.records import MoveFlags

_MAX_CATCH_UP_TICKS = 8
_RULES = {"match.time_limit": 36000, "match.respawn": 1.5, "match.protection": 0}


class Pose(NamedTuple):
    """All that is needed to draw a player in one tick."""

    x: float
    y: float
    z: float
    yaw_degrees: float
    is_grounded: bool
    is_jetting: bool
    is_gliding: bool


def pose_of(player: Player) -> Pose:
    body = player.pawn.body
    x, y, z = (round(metres, 2) for metres in body.position)
    yaw_degrees = round(player.yaw * 360 / TURN, 1)
    return Pose(x, y, z, yaw_degrees, body.grounded, body.jetting, body.jump_held)


class SoloMatch:
    """A subclass gives it rules, through `restart`, `after_tick` and `draw_other`."""

    status = "Starting"

    def __init__(self, game_map: GameMap, title: str, tuning: Mapping[str, float]) -> None:
        arena = build_arena(game_map)
        self.match = Match(new_world(arena, make_tuning({**tuning, **_RULES})), arena)
        self.match.apply(Seat(SEAT, team=0))
        self.world = self.match.world
        self.player = self.world.players[SEAT]
        self.is_paused = False
        self.roster = {SEAT: RosterRow(SEAT, "You", 0, False)}
        self._scene = Scene(seat=SEAT, seat_limit=OTHER_SEAT + 1, tuning=self.world.tuning)
        self._view = MatchView(self._scene, game_map, arena, title, self.roster, {}, {})
        self._ticked_at, self._share = float("-inf"), 0.0

    def restart(self) -> None:
        """Also called when the player has died."""
        raise NotImplementedError

    def after_tick(self, controls: Input, events: Sequence[Event]) -> None:
        """Called while the player lives."""
        raise NotImplementedError

    def draw_other(self, share: float) -> None:
        """May call `show_other`. `share` is how much of the last tick is drawn."""

    def advance(self, controls: Input, now: float) -> MatchView:
        if self.is_paused:
            self._ticked_at = now - self._share * TICK_S
        elif now - self._ticked_at > _MAX_CATCH_UP_TICKS * TICK_S:
            self._ticked_at = now - TICK_S * 1.001
        while now - self._ticked_at >= TICK_S:
            self._ticked_at += TICK_S
            self.tick(controls)
        self._share = (now - self._ticked_at) / TICK_S
        self._build_scene(self._share)
        return self._view

    def take_messages(self) -> list[Any]:
        return []

    def send(self, message: tuple[Any, ...]) -> None:
        if isinstance(message, ChooseLoadout):
            self.match.apply(Outfit(SEAT, *message))

    def close(self) -> None:
        """It holds nothing but memory."""

    def tick(self, controls: Input) -> None:
        pawn, shown = self.player.pawn, self._scene.events
        life, seen = pawn.life, self.world.events.count
        self.match.inputs.seats[SEAT] = controls
        self.match.step()
        events = events_since(self.world.events, seen)
        for event in events:
            shown.ring[shown.count % EVENT_RING] = event
            shown.count += 1
        if pawn.life != life:
            self.restart()
        elif pawn.alive:
            self.after_tick(controls, events)

    def respawn(self, spawns: Mapping[int, Spawn]) -> None:
        """Puts the flags home, and starts a new life for each seat at its place."""
        self.match.apply(StartPhase(Phase.PLAYING))
        for seat, spawn in spawns.items():
            self.world.players[seat].has_next_spawn = True
            self.world.players[seat].next_spawn = spawn
            self.match.inputs.seats[seat] = Input(yaw=spawn.yaw)
        self.match.step()

    def show_other(self, before: Pose, after: Pose, share: float, frame: int) -> None:
        other, start = self._scene.figures[OTHER_SEAT], Vec3(*before[:3])
        move = Vec3(*after[:3]) - start
        other.shown, other.team, other.frame = True, self.roster[OTHER_SEAT].team, frame
        other.position, other.velocity = start + move * share, move * (1 / TICK_S)
        other.yaw, other.health = round(after.yaw_degrees * TURN / 360) % TURN, 1.0
        other.protected = other.team == self.player.team  # the shimmer makes it a ghost
        other.move_flags = (
            MoveFlags.GROUNDED * after.is_grounded
            + MoveFlags.JETTING * after.is_jetting
            + MoveFlags.GLIDING * after.is_gliding
        )

    def _build_scene(self, share: float) -> None:
        scene, world, pawn = self._scene, self.world, self.player.pawn
        scene.tick = scene.own_tick = world.tick - 1 + share
        scene.own, scene.standing = pawn, world.match_state
        scene.server_position, before = pawn.body.position, self.player.last_position
        player = scene.figures[SEAT]
        player.position = before + (pawn.body.position - before) * (share if pawn.alive else 1.0)
        player.velocity, scene.own.body.position = pawn.body.velocity, player.position
        scene.figures[OTHER_SEAT].shown = False
        self.draw_other(share)
        projectiles = self.player.projectiles
        scene.missile_count = projectiles.count
        for index in range(projectiles.count):
            projectile = projectiles.items[index]
            scene.missiles[index] = RenderProjectile(
                weapon=projectile.weapon,
                born_tick=projectile.born_tick,
                position=projectile.position + projectile.velocity * ((share - 1) * TICK_S),
                velocity=projectile.velocity,
            )
