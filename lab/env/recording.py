"""Saves an episode as a recording, by playing it again from its seed and its actions."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import zstandard
from numpy.typing import NDArray

from jetfall.lab.env.tasks import EnvOptions, agent_name
from jetfall.lab.env.worlds import Worlds
from jetfall.lab.matches.run import without_time_limit
from jetfall.shared.recording import notes
from jetfall.shared.recording.blocks import SIGNATURE, Block, BlockKind, pack_block
from jetfall.shared.recording.capture import RowBuffer, SeatInput, capture_tick, drain_buffer
from jetfall.shared.recording.head import head_block
from jetfall.shared.recording.tables import state_block
from jetfall.shared.recording.verification.resimulation_data import (
    ResimulationData,
    live_hash,
    resimulation_block,
)
from jetfall.shared.sim.match import Command, Outfit
from jetfall.shared.sim.state import World
from jetfall.shared.util.files import save_bytes

Actions = Sequence[NDArray[np.int64]]


def save_episode(path: Path, options: EnvOptions, seed: int, actions: Actions) -> None:
    worlds, compressor = Worlds(options, 1), zstandard.ZstdCompressor()
    worlds.reset(seed)
    blocks = [*_opening(worlds, seed), *_ticks(worlds, actions)]
    blocks.append(Block(BlockKind.END, worlds.episodes[0].world.tick, 0, None))
    save_bytes(path, SIGNATURE + b"".join(pack_block(block, compressor) for block in blocks))


def _opening(worlds: Worlds, seed: int) -> Iterator[Block]:
    episode, plan = worlds.episodes[0], worlds.plan
    world, stage, tick = episode.world, worlds.stages[episode.map_index], episode.world.tick
    about = {"server": worlds.options.task, "map": stage.game_map.name, "seed": str(seed)}
    yield head_block(tick, stage.packed, world.match_state.mode, started_at=time.time(), **about)
    yield Block(BlockKind.KEYFRAME, tick, 0, None, bytes(world))
    said: list[notes.Note] = [notes.TuningChanged(tick, without_time_limit(worlds.options.tuning))]
    for seat in range(plan.players):
        is_bot = seat >= plan.agents
        name = f"bot_{seat}" if is_bot else agent_name(seat)
        said.append(notes.PlayerJoined(tick, seat, name, world.players[seat].team, is_bot))
    yield Block(BlockKind.NOTES, tick, 0, notes.write_notes(said))


def _outfits(world: World) -> list[Outfit]:
    loadouts = (world.players[seat].loadout for seat in range(world.seat_limit))
    return [Outfit(seat, each.frame, each.weapons) for seat, each in enumerate(loadouts)]


def _ticks(worlds: Worlds, actions: Actions) -> Iterator[Block]:
    episode, commands = worlds.episodes[0], list[tuple[int, Command]]()
    world, buffer = episode.world, RowBuffer(events_seen=episode.world.events.count)
    for action in actions:
        for tick in range(worlds.plan.ticks_per_step):
            before = _outfits(world)
            worlds.run_ticks(action, tick, tick + 1)
            commands += [(world.tick - 1, each) for each in _outfits(world) if each not in before]
            if capture_tick(buffer, world, episode.inputs):
                yield from _drain(buffer, world, commands)
                commands = []
            if episode.needs_reset:
                break
    if buffer.ticks:
        yield from _drain(buffer, world, commands)


def _drain(buffer: RowBuffer, world: World, commands: list[tuple[int, Command]]) -> Iterator[Block]:
    tick, ticks = world.tick - buffer.ticks, buffer.ticks
    tables = drain_buffer(buffer)
    inputs = np.frombuffer(tables.pop("inputs"), SeatInput.dtype)
    yield resimulation_block(tick, ticks, ResimulationData(inputs, commands, live_hash(world)))
    yield state_block(tick, ticks, tables)
