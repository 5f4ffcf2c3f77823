"""Re-simulates a recording from its inputs, and compares every row and hash."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jetfall.shared.compiled.source_digest import rules_digest
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_LATE_INPUTS, MAX_PLAYERS
from jetfall.shared.maps.arena_builder import build_arena
from jetfall.shared.recording.blocks import Block, BlockKind, BlockLocation
from jetfall.shared.recording.capture import BUFFER_TICKS, RowBuffer, capture_tick, drain_buffer
from jetfall.shared.recording.column_codec import Grid
from jetfall.shared.recording.reader import NOT_A_SERVERS, Recording
from jetfall.shared.recording.rows import TABLES
from jetfall.shared.recording.tables import read_grids, sort_rows
from jetfall.shared.recording.verification.resimulation_data import (
    ResimulationData,
    live_hash,
    read_resimulation_data,
)
from jetfall.shared.recording.verification.validation import (
    check_command,
    check_records,
    read_keyframe,
)
from jetfall.shared.sim.match import Match
from jetfall.shared.sim.state import Input, Inputs


class Verification(NamedTuple):
    ticks: int  # that agreed
    fault: str | None


def verify(
    recording: Recording, show: Callable[[float], None] = lambda ticks: None
) -> Verification:
    """Other rules get a try too, since most changes to them leave most matches as they were."""
    header = recording.header
    if header.by_client:
        return Verification(0, NOT_A_SERVERS.format(task="verify", lacks="the players' inputs"))
    if header.rules == rules_digest():
        return _resimulate(recording, show)
    with suppress(BadInputError):
        if (result := _resimulate(recording, show)).fault is None:
            return result
    return Verification(
        0,
        f"it was made by Jetfall {header.release} with rules {header.rules}, and this has rules "
        f"{rules_digest()}. It still plays and reports, but only the same rules can verify it",
    )


def _resimulate(recording: Recording, show: Callable[[float], None]) -> Verification:
    resimulation, ticks = _Resimulation(recording), 0
    with recording.naming_errors():
        for location in recording.locations:
            if fault := resimulation.take(location):
                return Verification(ticks, fault)
            if location.kind == BlockKind.STATE:
                ticks += location.ticks
                show(ticks)
    if recording.damaged_bytes:
        return Verification(ticks, recording.defect)
    return Verification(ticks, None if ticks else "it holds no tick")


class _Resimulation:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._arena = build_arena(recording.game_map)
        self._row_buffer = RowBuffer()
        self._match: Match | None = None
        self._inputs_block: Block | None = None

    def take(self, location: BlockLocation) -> str | None:
        """Returns what disagrees, if anything does."""
        if location.kind == BlockKind.KEYFRAME:
            self._match = Match(read_keyframe(self._recording.block(location).blob), self._arena)
            self._row_buffer.events_seen = self._match.world.events.count
        elif location.kind == BlockKind.PROOF:
            self._inputs_block = self._recording.block(location)
        elif location.kind == BlockKind.STATE:
            return self._check(self._recording.block(location))
        return None

    def _check(self, state: Block) -> str | None:
        match, block = self._match, self._inputs_block
        if not match or not block or block[1:3] != state[1:3] or match.world.tick != state.tick:
            return f"the inputs that lead to tick {state.tick} are missing"
        resimulation = read_resimulation_data(block)
        self._run(match, resimulation, state.ticks)
        rows, stored = (
            drain_buffer(self._row_buffer),
            read_grids(state, self._recording.header.tables),
        )
        differences = [
            (tick, table)
            for table in TABLES
            if (tick := _first_difference(sort_rows(table, rows[table]), stored[table])) is not None
        ]
        if differences:
            return "the {1} differ at tick {0}".format(*min(differences))
        if resimulation.state_hash not in ("", live_hash(match.world)):
            return f"the state's hash differs after tick {match.world.tick - 1}"
        return None

    def _run(self, match: Match, resimulation: ResimulationData, ticks: int) -> None:
        first, given = match.world.tick, resimulation.inputs
        check_records(given, "an input")
        if ticks > BUFFER_TICKS or np.any(
            (given["tick"] < first) | (given["tick"] >= first + ticks)
        ):
            raise BadInputError("a block of inputs has impossible ticks")
        inputs = np.zeros((ticks, MAX_PLAYERS), Input.dtype)
        is_late = given["input"]["late_ticks"] != 0
        late, given = given[is_late], given[~is_late]
        inputs[given["tick"] - first, given["seat"]] = given["input"]
        commands = defaultdict(list)
        for tick, command in resimulation.commands:
            check_command(command)
            commands[tick].append(command)
        for offset in range(ticks):
            for command in commands[first + offset]:
                match.apply(command)
            _load_inputs(match.inputs, inputs[offset], late[late["tick"] == first + offset])
            match.step()
            if capture_tick(self._row_buffer, match.world, match.inputs):
                return


def _load_inputs(inputs: Inputs, on_time: NDArray[Any], late: NDArray[Any]) -> None:
    if len(late) > MAX_LATE_INPUTS:
        raise BadInputError("a tick has too many late inputs")
    fields = inputs.as_numpy()
    fields["seats"], inputs.late_count = on_time, len(late)
    for name in ("seat", "input"):
        fields["late"][name][: len(late)] = late[name]


def _first_difference(ours: Grid, theirs: Grid) -> int | None:
    """The tick is the first column of every table."""
    if np.array_equal(ours, theirs):
        return None
    unmatched = set(map(tuple, ours.T.tolist())) ^ set(map(tuple, theirs.T.tolist()))
    return int(min(unmatched)[0] if unmatched else theirs[0].min(initial=0))
