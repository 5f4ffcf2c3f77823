"""Altered recordings with good checksums. Run it with NUMBA_BOUNDSCHECK=1 too."""

import os
from collections import Counter
from random import Random

import numpy as np

from jetfall.client.replay import Playback
from jetfall.server.reports.export import write_tables
from jetfall.server.reports.rendering import render_page
from jetfall.server.reports.study import Evening
from jetfall.shared.errors import BadInputError
from jetfall.shared.recording.blocks import Kind
from jetfall.shared.recording.grids import encode_grid
from jetfall.shared.recording.proof import proof_block, read_proof
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.tables import present_layout, read_grids
from jetfall.shared.recording.verify import verify
from tests.support.recordings import record_evening, rewrite

RUNS = int(os.environ.get("JETFALL_FUZZ_RUNS", 40))
NUMBERS = (0, 1, -1, 2, 6, 7, 127, 128, 2**31, -(2**31), 2**40, 2**62, -(2**63))
ODDITIES = (*NUMBERS, None, "", "<b>", b"\xff", [], {}, [[]], 0.5, 1e300, float("nan"), True)


def alter_document(value, chance):
    if isinstance(value, dict | list) and value and chance.random() < 0.9:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = alter_document(value[key], chance)
        return value
    return chance.choice(ODDITIES)


def alter_cells(cells, chance):
    if cells.size:
        cells.flat[chance.randrange(cells.size)] = chance.choice(NUMBERS)


def alter_tables(block, chance):
    grids, shapes, blob = read_grids(block, present_layout()), {}, b""
    alter_cells(chance.choice(list(grids.values())), chance)
    for table, grid in grids.items():
        twice = np.array([column.order == 2 for column in present_layout()[table]])
        shapes[table], part = encode_grid(grid, twice)
        blob += part
    return block._replace(document=shapes, blob=blob)


def alter_values(block, chance):
    if block.kind == Kind.STATE:
        return alter_tables(block, chance)
    if block.kind == Kind.PROOF:
        proof = read_proof(block)
        alter_cells(proof.inputs.view(np.int64), chance)
        return proof_block(block.tick, block.ticks, proof)
    slots = np.frombuffer(bytearray(block.blob)[: len(block.blob) // 8 * 8], np.int64)
    alter_cells(slots[:1200], chance)  # in a keyframe: the tuning, the flags and the first players
    return block._replace(blob=slots.tobytes())


def alter(block, chance):
    match chance.randrange(8):
        case 0:
            return chance.choice([None, block._replace(kind=chance.choice(list(Kind)))])
        case 1:
            return block._replace(**{chance.choice(["tick", "ticks"]): chance.randrange(300)})
        case 2 | 3 | 4:
            return block._replace(document=alter_document(block.document, chance))
    return alter_values(block, chance)


def play(path):
    with Recording(path) as recording:
        playback = Playback(recording)
        playback.speed = 8.0
        while not playback.has_ended:
            playback.follow_next(1)
            playback.advance(0.25)


def check(path):
    with Recording(path) as recording:
        verify(recording)


def report(path):
    evening = Evening()
    evening.add(path)
    write_tables(evening, path.parent / "tables")
    if int(path.stem) % 10 == 0:  # the pictures are slow
        render_page(evening)


def test_an_altered_recording_is_used_or_refused_but_crashes_nothing(tmp_path):
    source = record_evening(tmp_path / "source", match_s=5, bots=4)[0]
    blocks, outcomes = len(Recording(source).places), Counter()
    for seed in range(RUNS):
        chance = Random(seed)
        is_chosen = iter(np.arange(blocks) == chance.randrange(blocks))
        path = tmp_path / f"{seed}.jfr"
        rewrite(source, path, lambda b, c=chance, n=is_chosen: alter(b, c) if next(n) else b)
        for use in (play, check, report):
            try:
                use(path)
                outcomes[use, "used"] += 1
            except BadInputError:
                outcomes[use, "refused"] += 1
        path.unlink()
    assert len(outcomes) == 6 or RUNS < 30
