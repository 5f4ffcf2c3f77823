"""Turns a match's events into effects, sounds and feed entries."""

from collections.abc import Callable

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.camera import Camera
from jetfall.client.view.hud.awards import Awards
from jetfall.client.view.hud.feed import Feed
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.sound.mixer import Mixer, firing_sound
from jetfall.client.view.viewmodel import Viewmodel
from jetfall.client.view.world.effect_defs import DEATH, draw_beam, spawn_effects
from jetfall.client.view.world.effect_kinds import EffectKind
from jetfall.client.view.world.instances import first_obstacle
from jetfall.client.view.world.particles import ParticleSystem, burst
from jetfall.client.view.world.weapon_visuals import VISUALS
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.math.vectors import UP, ZERO
from jetfall.shared.sim.state import Event

_MAX_EVENTS_PER_FRAME = 256
_BLAST_RISE = 9.0  # m/s, away from the ground
_FLAG_SOUNDS: dict[int, str] = {
    EventKind.FLAG_TAKEN: "flag_taken",
    EventKind.FLAG_DROPPED: "flag_dropped",
    EventKind.FLAG_RETURNED: "flag_returned",
    EventKind.FLAG_CAPTURED: "flag_captured",
}


class EventEffects:
    def __init__(
        self,
        effects: ParticleSystem,
        mixer: Mixer,
        camera: Camera,
        viewmodel: Viewmodel,
        feed: Feed,
    ) -> None:
        self._effects, self._mixer, self._camera = effects, mixer, camera
        self._viewmodel, self._feed = viewmodel, feed
        self._seen, self._awards, self._viewer = 0, Awards(), NOBODY
        self._handlers: dict[int, Callable[[Event, MatchView], None]] = {
            EventKind.SHOT: self._shot,
            EventKind.BEAM: self._beam,
            EventKind.BLAST: self._blast,
            EventKind.HIT: self._hit,
            EventKind.KILL: self._kill,
            EventKind.SPOT: lambda *_: mixer.play("spot"),
            EventKind.REFIT: lambda *_: mixer.play("refit"),
            **dict.fromkeys(_FLAG_SOUNDS, self._flag),
        }

    def pass_over(self, view: MatchView) -> None:
        """For while something else is on the screen."""
        self._seen = view.scene.events.count

    def reset_awards(self) -> None:
        self._awards = Awards()

    def update(self, view: MatchView, viewer: int) -> list[Event]:
        """Returns the events that were new. The camera is in the eyes of `viewer`, if anybody's."""
        events, self._viewer = view.scene.events, viewer
        if events.count < self._seen:  # another match
            self._seen, self._awards = 0, Awards()
        fresh = events_since(events, max(self._seen, events.count - _MAX_EVENTS_PER_FRAME))
        self._seen = events.count
        for event in fresh:
            if handler := self._handlers.get(event.kind):
                handler(event, view)
        for award in self._awards.earned(fresh, view):
            self._feed.add_award(award)
            self._mixer.play("award")
        return fresh

    def _fire(self, event: Event, view: MatchView) -> Vec3:
        """Returns where the muzzle is drawn."""
        scene, camera, sound = view.scene, self._camera, firing_sound(event.detail)
        if event.actor != self._viewer:
            self._mixer.play_at(sound, event.position, camera)
            return event.position - UP * 0.45
        self._mixer.play(sound)
        self._viewmodel.recoil(event.detail)
        aside = camera.right * 0.3 - camera.up * 0.24
        muzzle = camera.eye + (camera.forward + aside * (camera.half_height * 1.2)) * 3.0
        spawn_effects(
            self._effects,
            (EffectKind.MUZZLE_FLASH + event.detail,),
            muzzle,
            scene.figures[event.actor].velocity,
        )
        return muzzle

    def _shot(self, event: Event, view: MatchView) -> None:
        muzzle = self._fire(event, view)
        if event.actor != self._viewer:
            ahead = event.vector * (1.2 / view.scene.tuning.weapons[event.detail].speed)
            spawn_effects(self._effects, (EffectKind.MUZZLE_FLASH + event.detail,), muzzle + ahead)

    def _beam(self, event: Event, view: MatchView) -> None:
        draw_beam(self._effects, event.detail, self._fire(event, view), event.vector)

    def _blast(self, event: Event, view: MatchView) -> None:
        at, effects, explosion = event.position, self._effects, VISUALS[event.detail].explosion
        if explosion is None:
            spawn_effects(effects, (EffectKind.DUST,), at)
            return
        self._mixer.play_at(explosion.sound, at, self._camera)
        clear, normal = first_obstacle(view.arena, at + UP * 0.5, at - UP * 0.5)
        if clear < 1.0:
            burst(effects, EffectKind.SCORCH, at + normal * 0.1, ZERO, normal)
            at += normal * 0.6
        burst(effects, explosion.wave, at, ZERO, normal)
        spawn_effects(effects, explosion.effects, at, normal * _BLAST_RISE * (clear < 1.0))

    def _hit(self, event: Event, view: MatchView) -> None:
        seat = view.scene.seat
        if event.target == seat:
            self._feed.add_damage_indicator(event, is_own_doing=event.actor == seat)
            self._mixer.play("hurt")
        elif event.actor == seat:
            self._feed.add_hit_marker(is_kill=False)
            self._mixer.play("hit")

    def _kill(self, event: Event, view: MatchView) -> None:
        scene = view.scene
        self._feed.add_kill(event, view)
        if event.actor == scene.seat != event.target:
            self._mixer.play("kill")
        if 0 <= event.target < MAX_PLAYERS:
            player = scene.figures[event.target]
            if player.shown or event.target == scene.seat:
                spawn_effects(
                    self._effects, DEATH, player.position + UP * 1.4, player.velocity * 0.5
                )
                self._mixer.play_at("shatter", player.position, self._camera)

    def _flag(self, event: Event, view: MatchView) -> None:
        self._feed.add_flag_event(event, view)
        whose = "own_" if hud_of(view.scene).is_own_flag(event, view) else ""
        self._mixer.play(whose + _FLAG_SOUNDS[event.kind])
