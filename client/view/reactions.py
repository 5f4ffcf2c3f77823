"""Turns a match's events into effects, sounds and news."""

from collections.abc import Callable

from jetfall.client.source import Showing
from jetfall.client.view.camera import Camera
from jetfall.client.view.hand import Hand
from jetfall.client.view.hud.news import News
from jetfall.client.view.sound.mixer import Mixer
from jetfall.client.view.world.cast import first_obstacle
from jetfall.client.view.world.kinds import Kind
from jetfall.client.view.world.particles import Effects, burst
from jetfall.client.view.world.recipes import BLASTS, DEATH, draw_ray, set_off
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.sim.codes import Happening, Weapon
from jetfall.shared.sim.events import events_since
from jetfall.shared.sim.state import Event
from jetfall.shared.sim.vectors import UP, ZERO

_MAX_EVENTS_PER_FRAME = 256
_BLAST_RISE = 9.0  # m/s, away from the ground
_FLAG_SOUNDS: dict[int, str] = {
    Happening.FLAG_TAKEN: "flag_taken",
    Happening.FLAG_DROPPED: "flag_dropped",
    Happening.FLAG_RETURNED: "flag_returned",
    Happening.FLAG_CAPTURED: "flag_captured",
}


class Reactions:
    def __init__(
        self, effects: Effects, mixer: Mixer, camera: Camera, hand: Hand, news: News
    ) -> None:
        self._effects, self._mixer, self._camera = effects, mixer, camera
        self._hand, self._news = hand, news
        self._seen = 0
        self._handlers: dict[int, Callable[[Event, Showing], None]] = {
            Happening.SHOT: self._shot,
            Happening.BEAM: self._beam,
            Happening.BLAST: self._blast,
            Happening.HIT: self._hit,
            Happening.KILL: self._kill,
            Happening.SPOT: lambda *_: mixer.play("spot"),
            Happening.REFIT: lambda *_: mixer.play("refit"),
            **dict.fromkeys(_FLAG_SOUNDS, self._flag),
        }

    def react(self, showing: Showing) -> list[Event]:
        """Returns the events that were new."""
        events = showing.scene.events
        if events.count < self._seen:  # another match, or a replay that went back
            self._seen = 0
        fresh = events_since(events, max(self._seen, events.count - _MAX_EVENTS_PER_FRAME))
        self._seen = events.count
        for event in fresh:
            if handler := self._handlers.get(event.kind):
                handler(event, showing)
        return fresh

    def _fire(self, event: Event, showing: Showing) -> Vec3:
        """Returns where the muzzle is drawn."""
        scene, camera, sound = showing.scene, self._camera, Weapon(event.detail).name.lower()
        if event.actor != scene.seat:
            self._mixer.play_at(sound, event.position, camera)
            return event.position - UP * 0.45
        self._mixer.play(sound)
        self._hand.recoil(event.detail)
        aside = camera.right * 0.3 - camera.up * 0.24
        muzzle = camera.eye + (camera.forward + aside * (camera.half_height * 1.2)) * 3.0
        set_off(self._effects, (Kind.DISCHARGE + event.detail,), muzzle, scene.own.body.velocity)
        return muzzle

    def _shot(self, event: Event, showing: Showing) -> None:
        muzzle = self._fire(event, showing)
        if event.actor != showing.scene.seat:
            ahead = event.vector * (1.2 / showing.scene.tuning.weapons[event.detail].speed)
            set_off(self._effects, (Kind.DISCHARGE + event.detail,), muzzle + ahead)

    def _beam(self, event: Event, showing: Showing) -> None:
        draw_ray(self._effects, event.detail, self._fire(event, showing), event.vector)

    def _blast(self, event: Event, showing: Showing) -> None:
        at, effects, is_impulse = event.position, self._effects, event.detail == Weapon.IMPULSE
        if event.detail == Weapon.CANNON:
            set_off(effects, BLASTS[Weapon.CANNON], at)
            return
        self._mixer.play_at("pulse" if is_impulse else "blast", at, self._camera)
        clear, normal = first_obstacle(showing.arena, at + UP * 0.5, at - UP * 0.5)
        if clear < 1.0:
            burst(effects, Kind.SCORCH, at + normal * 0.1, ZERO, normal)
            at += normal * 0.6
        burst(effects, Kind.PLASMA_WAVE if is_impulse else Kind.SHOCKWAVE, at, ZERO, normal)
        set_off(effects, BLASTS.get(event.detail, ()), at, normal * _BLAST_RISE * (clear < 1.0))

    def _hit(self, event: Event, showing: Showing) -> None:
        seat = showing.scene.seat
        if event.target == seat:
            self._news.note_wound(event, is_own_doing=event.actor == seat)
            self._mixer.play("hurt")
        elif event.actor == seat:
            self._news.note_hit(is_kill=False)
            self._mixer.play("hit")

    def _kill(self, event: Event, showing: Showing) -> None:
        scene = showing.scene
        self._news.note_kill(event, showing)
        if event.actor == scene.seat != event.target:
            self._mixer.play("kill")
        if 0 <= event.target < MAX_PLAYERS:
            figure = scene.figures[event.target]
            if figure.shown or event.target == scene.seat:
                set_off(self._effects, DEATH, figure.position + UP * 1.4, figure.velocity * 0.5)
                self._mixer.play_at("shatter", figure.position, self._camera)

    def _flag(self, event: Event, showing: Showing) -> None:
        self._news.note_flag(event, showing)
        self._mixer.play(_FLAG_SOUNDS[event.kind])
