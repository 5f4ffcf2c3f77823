"""The practice course as a source for the window: the simulation itself, with one player."""

from typing import Any

from jetfall.client.core.scene import RenderProjectile, Scene
from jetfall.client.sources.match_source import MatchView
from jetfall.client.sources.practice_course import (
    FINISHED,
    LESSONS,
    Lesson,
    LessonSample,
    course_map,
)
from jetfall.shared.limits import EVENT_RING, TICK_S
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.sim.enums import Button, EventKind, Phase
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.match import Match, Outfit, Seat, StartPhase, Teleport
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.sim.world import new_world
from jetfall.shared.wire.messages import ChooseLoadout, RosterRow

_SEAT = 0
_MAX_CATCH_UP_TICKS = 8
_HEALING_PER_TICK = 0.005
_TUNING = {"match.time_limit": 36000, "match.respawn": 1.5}


class Practice:
    status = "Preparing the course"
    lesson_count = len(LESSONS)

    def __init__(self) -> None:
        self.passed = 0
        game_map = course_map()
        arena = build_arena(game_map)
        self._match = Match(new_world(arena, make_tuning(_TUNING)), arena)
        self._match.apply(Seat(_SEAT, team=0))
        self._world = self._match.world
        self._pawn = self._world.players[_SEAT].pawn
        self._scene = Scene(seat=_SEAT, seat_limit=1, tuning=self._world.tuning)
        roster = {_SEAT: RosterRow(_SEAT, "You", 0, False)}
        self._view = MatchView(self._scene, game_map, arena, "Practice", roster, {}, {})
        self._before = self._pawn.body.position
        self._ticked_at = float("-inf")

    @property
    def lesson(self) -> Lesson:
        return (*LESSONS, FINISHED)[self.passed]

    def retry(self) -> None:
        if self.lesson is FINISHED:
            self.passed = 0
            self._match.apply(StartPhase(Phase.PLAYING))
        self._match.apply(Teleport(_SEAT, self.lesson.start))
        self._before = self._pawn.body.position

    def advance(self, controls: Input, now: float) -> MatchView:
        if now - self._ticked_at > _MAX_CATCH_UP_TICKS * TICK_S:
            self._ticked_at = now - TICK_S * 1.001
        while now - self._ticked_at >= TICK_S:
            self._ticked_at += TICK_S
            self._tick(controls)
        self._build_scene((now - self._ticked_at) / TICK_S)
        return self._view

    def take_messages(self) -> list[Any]:
        return []

    def send(self, message: tuple[Any, ...]) -> None:
        if isinstance(message, ChooseLoadout):
            self._match.apply(Outfit(_SEAT, *message))

    def close(self) -> None:
        """It holds nothing but memory."""

    def _tick(self, controls: Input) -> None:
        world, pawn, shown = self._world, self._pawn, self._scene.events
        life, seen, self._before = pawn.life, world.events.count, pawn.body.position
        self._match.inputs.seats[_SEAT] = controls
        self._match.step()
        events = events_since(world.events, seen)
        for event in events:
            shown.ring[shown.count % EVENT_RING] = event
            shown.count += 1
        if pawn.life != life:
            self._match.apply(Teleport(_SEAT, self.lesson.start))
            self._before, pawn.protected_until = pawn.body.position, 0
        if pawn.alive:
            self._restock()
            is_gliding = pawn.body.grounded and bool(controls.buttons & Button.JUMP)
            blasted = any((e.kind, e.detail) == (EventKind.HIT, Weapon.IMPULSE) for e in events)
            has_flag = world.match_state.flags[1].carrier == _SEAT
            self.passed += self.lesson.is_passed(
                LessonSample(pawn.body, is_gliding, blasted, has_flag)
            )

    def _restock(self) -> None:
        pawn = self._pawn
        frame = self._world.tuning.frames[pawn.body.frame]
        pawn.health = min(frame.health, pawn.health + _HEALING_PER_TICK)
        pawn.arms.ammo = frame.ammo

    def _build_scene(self, share: float) -> None:
        scene, world, body = self._scene, self._world, self._pawn.body
        scene.tick = scene.own_tick = world.tick - 1 + share
        scene.own = self._pawn
        scene.standing = world.match_state
        scene.server_position = body.position
        player = scene.figures[_SEAT]
        player.position = self._before + (body.position - self._before) * share
        player.velocity, scene.own.body.position = body.velocity, player.position
        projectiles = world.players[_SEAT].projectiles
        scene.missile_count = projectiles.count
        for index in range(projectiles.count):
            projectile = projectiles.items[index]
            drawn = RenderProjectile(
                weapon=projectile.weapon,
                born_tick=projectile.born_tick,
                velocity=projectile.velocity,
            )
            drawn.position = projectile.position + projectile.velocity * ((share - 1) * TICK_S)
            scene.missiles[index] = drawn
