"""A map with all that a server works out from it. Making one takes too long for a tick."""

from dataclasses import dataclass

from jetfall.bots.nav.bake import NavData, bake_navigation
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.maps.catalog import load_map
from jetfall.shared.maps.formats.packing import map_hash, pack_map
from jetfall.shared.maps.model import GameMap
from jetfall.shared.sim.physics.arena import Arena
from jetfall.shared.util.heap import trim_heap


@dataclass(frozen=True, eq=False)
class Stage:
    game_map: GameMap
    arena: Arena
    nav: NavData
    packed: bytes
    hash: str


def prepare_stage(game_map: GameMap) -> Stage:
    arena, packed = build_arena(game_map), pack_map(game_map)
    return Stage(game_map, arena, bake_navigation(game_map, arena), packed, map_hash(packed))


def load_stage(spec: str) -> Stage:
    stage = prepare_stage(load_map(spec))
    trim_heap()
    return stage
