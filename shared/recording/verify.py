"""Runs a recording's inputs through the simulation again, and compares every row and hash."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.maps.arenas import build_arena
from jetfall.shared.match import Match
from jetfall.shared.recording.blocks import Block, Kind, Place
from jetfall.shared.recording.capture import TAPE_TICKS, Tape, capture_tick, empty_tape
from jetfall.shared.recording.grids import Grid
from jetfall.shared.recording.plausible import check_command, check_records, read_keyframe
from jetfall.shared.recording.proof import Proof, live_hash, read_proof
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.rows import TABLES
from jetfall.shared.recording.tables import read_grids, sort_rows
from jetfall.shared.sim.state import Input
from jetfall.shared.sources import rules_digest


class Verdict(NamedTuple):
    ticks: int  # that agreed
    fault: str | None


def verify(recording: Recording, show: Callable[[float], None] = lambda ticks: None) -> Verdict:
    """Other rules get a try too, since most changes to them leave most matches as they were."""
    head = recording.head
    if head.rules == rules_digest():
        return _run_again(recording, show)
    with suppress(BadInputError):
        if (verdict := _run_again(recording, show)).fault is None:
            return verdict
    return Verdict(
        0,
        f"it was made by Jetfall {head.release} with rules {head.rules}, and this has rules "
        f"{rules_digest()}. It still plays and reports, but only the same rules can verify it",
    )


def _run_again(recording: Recording, show: Callable[[float], None]) -> Verdict:
    rerun, ticks = _Rerun(recording), 0
    with recording.blame():
        for place in recording.places:
            if fault := rerun.take(place):
                return Verdict(ticks, fault)
            if place.kind == Kind.STATE:
                ticks += place.ticks
                show(ticks)
    if recording.damaged_bytes:
        return Verdict(ticks, recording.flaw)
    return Verdict(ticks, None if ticks else "it holds no tick")


class _Rerun:
    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._arena = build_arena(recording.game_map)
        self._tape = Tape()
        self._match: Match | None = None
        self._proof: Block | None = None

    def take(self, place: Place) -> str | None:
        """Returns what disagrees, if anything does."""
        if place.kind == Kind.KEYFRAME:
            self._match = Match(read_keyframe(self._recording.block(place).blob), self._arena)
            self._tape.events_seen = self._match.world.events.count
        elif place.kind == Kind.PROOF:
            self._proof = self._recording.block(place)
        elif place.kind == Kind.STATE:
            return self._check(self._recording.block(place))
        return None

    def _check(self, state: Block) -> str | None:
        match, block = self._match, self._proof
        if not match or not block or block[1:3] != state[1:3] or match.world.tick != state.tick:
            return f"the inputs that lead to tick {state.tick} are missing"
        proof = read_proof(block)
        self._run(match, proof, state.ticks)
        rows, stored = empty_tape(self._tape), read_grids(state, self._recording.head.tables)
        differences = [
            (tick, table)
            for table in TABLES
            if (tick := _first_difference(sort_rows(table, rows[table]), stored[table])) is not None
        ]
        if differences:
            return "the {1} differ at tick {0}".format(*min(differences))
        if proof.state_hash not in ("", live_hash(match.world)):
            return f"the state's hash differs after tick {match.world.tick - 1}"
        return None

    def _run(self, match: Match, proof: Proof, ticks: int) -> None:
        first, given = match.world.tick, proof.inputs
        check_records(given, "an input")
        if ticks > TAPE_TICKS or np.any((given["tick"] < first) | (given["tick"] >= first + ticks)):
            raise BadInputError("a block of inputs has impossible ticks")
        orders = np.zeros((ticks, MAX_PLAYERS), Input.dtype)
        orders[given["tick"] - first, given["seat"]] = given["order"]
        commands = defaultdict(list)
        for tick, command in proof.commands:
            check_command(command)
            commands[tick].append(command)
        for offset in range(ticks):
            for command in commands[first + offset]:
                match.apply(command)
            match.inputs.load(orders[offset].tobytes())
            match.step()
            if capture_tick(self._tape, match.world, match.inputs):
                return


def _first_difference(ours: Grid, theirs: Grid) -> int | None:
    """The tick is the first column of every table."""
    if np.array_equal(ours, theirs):
        return None
    unmatched = set(map(tuple, ours.T.tolist())) ^ set(map(tuple, theirs.T.tolist()))
    return int(min(unmatched)[0] if unmatched else theirs[0].min(initial=0))
