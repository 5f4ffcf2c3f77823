"""Draws the world, pass by pass."""

import math
import time
from functools import cached_property
from typing import NamedTuple

import numpy as np
from pyglet import gl

from jetfall.client.core.scene import Scene
from jetfall.client.view import gpu
from jetfall.client.view.camera import Camera
from jetfall.client.view.gpu import Mesh, Texture
from jetfall.client.view.palette import ATMOSPHERES, BIOMES, INK, TEAM_COLOURS
from jetfall.client.view.quality import Quality
from jetfall.client.view.world.boundary import walls_near
from jetfall.client.view.world.effect_defs import reset_effects
from jetfall.client.view.world.instances import (
    BATCHES,
    PLAYER_FLOATS,
    PLAYER_LAYOUT,
    Instances,
    build_instances,
)
from jetfall.client.view.world.map_meshes import MapMeshes
from jetfall.client.view.world.mesh_builder import MODEL_LAYOUT
from jetfall.client.view.world.particles import SPRITE_FLOATS, SPRITE_LAYOUT
from jetfall.client.view.world.player_models import frame_model
from jetfall.client.view.world.scenery import flag_model
from jetfall.client.view.world.structures import STRUCTURE_LAYOUT
from jetfall.client.view.world.terrain_mesh import TERRAIN_LAYOUT
from jetfall.client.view.world.textures import detail_image, sprite_image
from jetfall.client.view.world.weapon_models import gun_on_player, gun_viewmodel
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import FRAMES, NOBODY, FlagState
from jetfall.shared.sim.math.angles import RADIANS_PER_STEP
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.sim.weapons.definitions import WEAPONS

_SHADOW_SIDE = 3072
_SHADOW_REACH_M = 130.0
_TUFTS_PER_M2 = 0.11
_COMPILING_S = 0.025  # of CPU time in a frame; until a driver has cached a shader, it takes more


class _OutOfTimeError(Exception):
    """The other shaders are left for the next frames."""


class ViewmodelPose(NamedTuple):
    """The weapon in the viewer's own hands."""

    weapon: int
    team: int
    grip: tuple[float, float, float]  # ahead of the eye, to its left and above it
    pose: tuple[float, float, float, float]  # yaw, pitch, spin of the barrels, charge


class Renderer:
    def __init__(self, quality: Quality) -> None:
        self.instances = Instances(viewer=NOBODY, team=NOBODY)
        self.instances.as_numpy()["team_colours"][:] = np.array(TEAM_COLOURS)[:, :3]
        self.map_meshes: MapMeshes | None = None
        self._batches = self.instances.as_numpy()["batches"].reshape(BATCHES, -1)
        self._sprite_rows = self.instances.as_numpy()["effects"]["sprites"]
        self._view = gpu.Buffer(gl.GL_UNIFORM_BUFFER)
        self._gpu_meshes: dict[str, Mesh] = {}
        self._programs: dict[tuple[str, ...], gpu.Program] = {}
        self._compiling_since: float | None = None  # in this frame
        self.is_compiling = False  # so the last frame is not fit to show
        self._map_values: list[float] = []
        self._sun_axes = np.eye(3)
        self._build_models()
        self._detail, self._markings = Texture("detail"), Texture("markings")
        self._heights = Texture("heights")
        self._detail.fill(detail_image(), mipmaps=True)
        self._detail.set_wrap(gl.GL_REPEAT)
        Texture("sprites").fill(sprite_image())
        self.set_quality(quality)

    def set_quality(self, quality: Quality) -> None:
        """The numbers of trees and tufts follow when the map's meshes are next built."""
        self.quality, instances = quality, self.instances
        instances.fine_within_m = quality.fine_models_m
        instances.has_blob_shadows = not quality.live_shadows
        instances.effects.density = quality.effect_density
        self._defines = ("LIVE_SHADOWS",) * quality.live_shadows
        self._defines += ("RICH_DETAIL",) * quality.rich_detail
        blend = gl.GL_LINEAR_MIPMAP_LINEAR if quality.rich_detail else gl.GL_LINEAR_MIPMAP_NEAREST
        self._detail.set(gl.GL_TEXTURE_MIN_FILTER, blend)
        if gl.gl_info.have_extension("GL_EXT_texture_filter_anisotropic"):
            self._detail.set(gl.GL_TEXTURE_MAX_ANISOTROPY, quality.anisotropy)

    def set_map_meshes(self, map_meshes: MapMeshes) -> None:
        self._compiling_since = time.thread_time()
        for mesh in self._gpu_meshes.values():
            mesh.delete()
        self.map_meshes, game_map = map_meshes, map_meshes.game_map
        self._gpu_meshes = {
            "ground": Mesh(map_meshes.terrain.vertices, TERRAIN_LAYOUT),
            "structures": Mesh(map_meshes.structures, STRUCTURE_LAYOUT),
            "scenery": Mesh(map_meshes.scenery, MODEL_LAYOUT),
            "tufts": Mesh(map_meshes.tufts, MODEL_LAYOUT),
        }
        self._gpu_meshes["ground"].set_indices(map_meshes.terrain.indices)
        self._markings.fill(map_meshes.markings)
        self._heights.fill(game_map.heights)
        biome, heights = BIOMES[game_map.biome], game_map.heights
        extent = (*game_map.size_m, float(heights.min()), max(float(np.ptp(heights)), 1.0))
        sun, haze_per_m = ATMOSPHERES[game_map.biome]
        across = np.array((-sun[1], sun[0], 0.0)) / math.hypot(*sun[:2])
        self._sun_axes = np.array((across, np.cross(sun, across), sun))
        vectors = [(*sun, haze_per_m), extent, *TEAM_COLOURS, *((*colour, 1.0) for colour in biome)]
        self._map_values = [value for vector in vectors for value in vector]
        self._tuft_tile_m = math.sqrt(len(map_meshes.tufts) / 9 / _TUFTS_PER_M2)
        reset_effects(self.instances.effects, biome, self.quality.effect_density)

    def draw(
        self,
        scene: Scene,
        arena: Arena,
        camera: Camera,
        size: tuple[int, int],
        elapsed_s: float,
        viewmodel: ViewmodelPose | None = None,
    ) -> None:
        build_instances(self.instances, scene, arena, camera, elapsed_s)
        self._set_view(camera)
        try:
            self._draw_passes(scene, camera, size, viewmodel)
            self.is_compiling &= self._is_out_of_time()  # none is left for a HUD's first frame
        except _OutOfTimeError:
            gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)
            gl.glDepthMask(True)
            gl.glClearColor(*INK)
            gl.glClear(gl.GL_COLOR_BUFFER_BIT)
            self.is_compiling = True
        self._compiling_since = None

    def _program(self, *name_and_defines: str) -> gpu.Program:
        """Each is compiled when first needed. All in one frame would stall it for half a second."""
        if name_and_defines not in self._programs:
            self._compiling_since = self._compiling_since or time.thread_time()
            if self._is_out_of_time():
                raise _OutOfTimeError
            self._programs[name_and_defines] = gpu.Program(*name_and_defines)
        return self._programs[name_and_defines]

    def _is_out_of_time(self) -> bool:
        since = self._compiling_since
        return since is not None and time.thread_time() - since > _COMPILING_S

    def _draw_passes(
        self, scene: Scene, camera: Camera, size: tuple[int, int], viewmodel: ViewmodelPose | None
    ) -> None:
        gl.glEnable(gl.GL_DEPTH_TEST)
        gl.glDepthFunc(gl.GL_LEQUAL)
        gl.glDisable(gl.GL_BLEND)
        if self.quality.live_shadows:
            self._cast_shadows()
        if self.quality.samples:
            self._multisample.bind(size)
        gl.glViewport(0, 0, *size)
        gpu.draw_call(gl.glClear, gl.GL_DEPTH_BUFFER_BIT)
        gl.glEnable(gl.GL_CULL_FACE)
        if viewmodel:
            self._draw_viewmodel(viewmodel)
        self._draw_players()
        self._draw_flags(scene)
        self._draw_map(camera)
        self._draw_sky_and_effects(scene, camera)
        if self.quality.samples:
            self._multisample.show()

    @cached_property
    def _shadows(self) -> gpu.ShadowTarget:
        return gpu.ShadowTarget(_SHADOW_SIDE)

    @cached_property
    def _multisample(self) -> gpu.MultisampleTarget:
        return gpu.MultisampleTarget(self.quality.samples)

    def _build_models(self) -> None:
        bodies = [frame_model(frame, coarse) for coarse in (False, True) for frame in range(FRAMES)]
        models = bodies + [gun_on_player(weapon) for weapon in range(WEAPONS)]
        self._player_meshes = [Mesh(rows, MODEL_LAYOUT, PLAYER_LAYOUT) for rows in models]
        self._viewmodel_meshes = [
            Mesh(gun_viewmodel(weapon), MODEL_LAYOUT) for weapon in range(WEAPONS)
        ]
        self._flag = Mesh(flag_model(), MODEL_LAYOUT, (4, 2))
        self._screen, self._sprites = gpu.quad_mesh(), gpu.quad_mesh(SPRITE_LAYOUT)

    def _set_view(self, camera: Camera) -> None:
        centre = [0.0, 0.0, 0.0]
        if self.quality.live_shadows:
            # Moving by whole texels keeps the edges of shadows from crawling.
            texel_m = 2 * _SHADOW_REACH_M / _SHADOW_SIDE
            ahead = self._sun_axes @ (camera.eye + camera.forward * (_SHADOW_REACH_M * 0.5))
            centre = (np.round(ahead / texel_m) * texel_m).tolist()
        values = [*camera.eye, self.instances.time_s, *camera.forward, 0.0]
        values += [*camera.right, camera.half_width, *camera.up, camera.half_height]
        self._view.fill(
            np.array([*values, *centre, _SHADOW_REACH_M, *self._map_values], np.float32)
        )
        gl.glBindBufferBase(gl.GL_UNIFORM_BUFFER, 0, self._view.name)

    def _cast_shadows(self) -> None:
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, self._shadows.name)
        gl.glViewport(0, 0, _SHADOW_SIDE, _SHADOW_SIDE)
        gpu.draw_call(gl.glClear, gl.GL_DEPTH_BUFFER_BIT)
        self._program("structure", "CASTING").use()
        self._gpu_meshes["structures"].draw()
        self._draw_players("CASTING")
        gl.glBindFramebuffer(gl.GL_FRAMEBUFFER, 0)

    def _draw_viewmodel(self, viewmodel: ViewmodelPose) -> None:
        program = self._program("model", "IN_HAND")
        program.use(grip=viewmodel.grip, pose=viewmodel.pose, team=[viewmodel.team])
        self._viewmodel_meshes[viewmodel.weapon].draw()

    def _draw_players(self, *defines: str) -> None:
        self._program("model", "PLAYER", *defines).use()
        for mesh, rows, count in zip(
            self._player_meshes, self._batches, self.instances.counts, strict=True
        ):
            if count:
                mesh.draw_instances(rows[: count * PLAYER_FLOATS], count)

    def _draw_flags(self, scene: Scene) -> None:
        rows = []
        for team, flag in enumerate(scene.standing.flags):
            if flag.state == FlagState.ABSENT:
                continue
            if flag.carrier == NOBODY:
                rows.append((*flag.position, 1.4, 0.9, team))
            elif flag.carrier != self.instances.viewer and scene.figures[flag.carrier].shown:
                behind = scene.figures[flag.carrier].yaw * RADIANS_PER_STEP + math.pi
                back = Vec3(math.cos(behind) * 0.4, math.sin(behind) * 0.4, 1.0)
                rows.append((*(flag.position + back), 0.8, behind, team))
        self._program("model", "FLAG").use()
        self._flag.draw_instances(np.array(rows, np.float32), len(rows))

    def _draw_map(self, camera: Camera) -> None:
        assert self.map_meshes
        meshes, runs = self._gpu_meshes, self.map_meshes.terrain.in_view
        self._program("structure", *self._defines).use()
        meshes["structures"].draw()
        self._program("terrain", *self._defines).use()
        meshes["ground"].draw_ranges(*runs(camera, self.quality.exact_ground_m))
        self._program("model").use()
        meshes["scenery"].draw()
        gl.glDisable(gl.GL_CULL_FACE)
        self._program("model", "TUFTS").use(tile=[self._tuft_tile_m])
        meshes["tufts"].draw()

    def _draw_sky_and_effects(self, scene: Scene, camera: Camera) -> None:
        assert self.map_meshes
        gl.glDepthMask(False)
        self._program("sky", *self._defines).use()
        self._screen.draw(gl.GL_TRIANGLE_STRIP)
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_ONE, gl.GL_ONE_MINUS_SRC_ALPHA)
        self._program("planet").use()
        self._screen.draw(gl.GL_TRIANGLE_STRIP)
        boundary = self._program("boundary")  # compiled with the rest, not in the middle of a run
        for uniforms in walls_near(scene, self.map_meshes.game_map.area, camera.eye):
            boundary.use(**uniforms)
            self._screen.draw(gl.GL_TRIANGLE_STRIP)
        self._program("sprite").use()
        count = self.instances.effects.sprite_count
        rows = self._sprite_rows[: count * SPRITE_FLOATS]
        self._sprites.draw_instances(rows, count, gl.GL_TRIANGLE_STRIP)
        gl.glDepthMask(True)
