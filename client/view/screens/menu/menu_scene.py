"""What is behind the main menu: the three frames, standing before their base."""

import math
from concurrent.futures import Future

from jetfall.client.core.scene import RenderPlayer, Scene
from jetfall.client.view.background import in_background
from jetfall.client.view.camera import Camera
from jetfall.client.view.context import AppContext
from jetfall.client.view.palette import INK, faded
from jetfall.client.view.screens.loading import clear_screen
from jetfall.client.view.window import WindowEvent
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.built_in import highland
from jetfall.shared.maps.heightfield import ground_at
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.enums import NOBODY, Frame
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.math.vectors import UP
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.weapons.definitions import Weapon
from jetfall.shared.wire.records import MoveFlags

_EYE_FROM_STAND = Vec3(62.0, -58.0, 0.0)
_LOOK = math.radians(146)
# Frame, weapon, metres ahead of the camera and to its right, and degrees turned from facing it.
_LINE_UP = (
    (Frame.STRIDER, Weapon.IMPULSE, 4.8, 1.35, -32),
    (Frame.RANGER, Weapon.CANNON, 6.8, -0.1, -42),
    (Frame.BULWARK, Weapon.MORTAR, 6.9, 4.2, -38),
)
_FLYERS = 4
_FADE_IN_S = 0.6


def _load() -> tuple[GameMap, Arena]:
    game_map = highland()
    return game_map, build_arena(game_map)


class MenuScene:
    def __init__(self, context: AppContext) -> None:
        self._context, self._camera, self._shown_s = context, Camera(), 0.0
        self._scene = Scene(seat=NOBODY, seat_limit=len(_LINE_UP) + _FLYERS, tuning=make_tuning())
        self._loading: Future[tuple[GameMap, Arena]] | None = None

    def draw(self, now: float, elapsed_s: float) -> None:
        context, canvas = self._context, self._context.canvas
        self._loading = self._loading or in_background(_load)
        context.mixer.set_loops({"wind": (0.1, 0.1)})
        if not self._loading.done() or not context.can_draw(self._loading.result()[0]):
            self._shown_s = 0.0
            clear_screen()
            return
        game_map, arena = self._loading.result()
        self._arrange(game_map, now)
        self._camera.set_lens(78.0, canvas.width / canvas.height)
        instances = context.renderer.instances
        instances.viewer, instances.has_markers = NOBODY, False
        context.renderer.draw(self._scene, arena, self._camera, context.window.size, elapsed_s)
        self._shown_s += elapsed_s
        if self._shown_s < _FADE_IN_S:
            canvas.rect(
                0, 0, canvas.width, canvas.height, faded(INK, 1 - self._shown_s / _FADE_IN_S)
            )

    def handle(self, event: WindowEvent) -> None:
        """The menu's pages take all input."""

    def close(self) -> None:
        """It is kept for the next visit."""

    def _arrange(self, game_map: GameMap, now: float) -> None:
        def on_ground(point: Vec3) -> Vec3:
            return point._replace(z=float(ground_at(game_map.heights, point.x, point.y)))

        scene, stand = self._scene, Vec3(*game_map.bases[1].stand)
        ahead, right = (Vec3(math.cos(a), math.sin(a), 0.0) for a in (_LOOK, _LOOK - math.pi / 2))
        spot = stand + _EYE_FROM_STAND
        eye = on_ground(spot + ahead * 4.6) - ahead * 4.6 + UP * 1.25
        self._camera.aim(eye + right * (0.25 * math.sin(now * 0.2)), _LOOK, 0.11)
        for seat, (frame, weapon, ahead_m, right_m, degrees) in enumerate(_LINE_UP):
            player = RenderPlayer(
                shown=True, team=1, frame=frame, weapon=weapon, move_flags=MoveFlags.GROUNDED
            )
            player.position = on_ground(spot + ahead * ahead_m + right * right_m)
            player.yaw = round((_LOOK / math.tau + 0.5 + degrees / 360) * TURN)
            player.pitch = round(-1500 + 350 * math.sin(now * 0.9 + seat * 2))
            scene.figures[seat] = player
        for flyer in range(_FLYERS):
            scene.figures[len(_LINE_UP) + flyer] = _flyer(stand, flyer, now)
        for team, flag in enumerate(scene.standing.flags):
            flag.carrier, flag.position = NOBODY, Vec3(*game_map.bases[team].stand)


def _flyer(stand: Vec3, index: int, now: float) -> RenderPlayer:
    radius_m, speed = 46.0 + 5 * index, 30.0
    angle = now * speed / radius_m + index * 1.7
    out = Vec3(math.cos(angle), math.sin(angle), 0.0)
    player = RenderPlayer(shown=True, team=index % 2, frame=index % 2, move_flags=MoveFlags.JETTING)
    player.position = stand + out * radius_m + UP * (20 + 3 * index + 5 * math.sin(angle * 2))
    player.velocity = Vec3(-out.y, out.x, 10 * math.cos(angle * 2) / radius_m) * speed
    player.yaw = round((angle / math.tau + 0.25) % 1 * TURN)
    return player
