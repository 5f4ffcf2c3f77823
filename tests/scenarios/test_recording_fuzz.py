"""Altered recordings with good checksums. Run it with NUMBA_BOUNDSCHECK=1 too."""

import os
from collections import Counter
from random import Random

import numpy as np

from jetfall.client.sources.playback import Playback
from jetfall.server.reports.export import write_tables
from jetfall.server.reports.rendering import render_page
from jetfall.server.reports.report_data import ReportData
from jetfall.shared.errors import BadInputError
from jetfall.shared.recording.blocks import BlockKind
from jetfall.shared.recording.column_codec import encode_grid
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.tables import current_layout, read_grids
from jetfall.shared.recording.verification.resimulation_data import (
    read_resimulation_data,
    resimulation_block,
)
from jetfall.shared.recording.verification.verify import verify
from tests.support.recordings import record_playtest, rewrite

RUNS = int(os.environ.get("JETFALL_FUZZ_RUNS", 40))
NUMBERS = (0, 1, -1, 2, 6, 7, 127, 128, 2**31, -(2**31), 2**40, 2**62, -(2**63))
ODDITIES = (*NUMBERS, None, "", "<b>", b"\xff", [], {}, [[]], 0.5, 1e300, float("nan"), True)


def alter_document(value, rng):
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        key = rng.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = alter_document(value[key], rng)
        return value
    return rng.choice(ODDITIES)


def alter_cells(cells, rng):
    if cells.size:
        cells.flat[rng.randrange(cells.size)] = rng.choice(NUMBERS)


def alter_tables(block, rng):
    grids, shapes, blob = read_grids(block, current_layout()), {}, b""
    alter_cells(rng.choice(list(grids.values())), rng)
    for table, grid in grids.items():
        twice = np.array([column.order == 2 for column in current_layout()[table]])
        shapes[table], part = encode_grid(grid, twice)
        blob += part
    return block._replace(document=shapes, blob=blob)


def alter_values(block, rng):
    if block.kind == BlockKind.STATE:
        return alter_tables(block, rng)
    if block.kind == BlockKind.PROOF:
        proof = read_resimulation_data(block)
        alter_cells(proof.inputs.view(np.int64), rng)
        return resimulation_block(block.tick, block.ticks, proof)
    slots = np.frombuffer(bytearray(block.blob)[: len(block.blob) // 8 * 8], np.int64)
    alter_cells(slots[:1200], rng)  # in a keyframe: the tuning, the flags and the first players
    return block._replace(blob=slots.tobytes())


def alter(block, rng):
    match rng.randrange(8):
        case 0:
            return rng.choice([None, block._replace(kind=rng.choice(list(BlockKind)))])
        case 1:
            return block._replace(**{rng.choice(["tick", "ticks"]): rng.randrange(300)})
        case 2 | 3 | 4:
            return block._replace(document=alter_document(block.document, rng))
    return alter_values(block, rng)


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
    report = ReportData()
    report.add(path)
    write_tables(report, path.parent / "tables")
    if int(path.stem) % 10 == 0:  # the pictures are slow
        render_page(report)


def test_an_altered_recording_is_used_or_refused_but_crashes_nothing(tmp_path):
    source = record_playtest(tmp_path / "source", match_s=5, bots=4)[0]
    blocks, outcomes = len(Recording(source).locations), Counter()
    for seed in range(RUNS):
        rng = Random(seed)
        is_chosen = iter(np.arange(blocks) == rng.randrange(blocks))
        path = tmp_path / f"{seed}.jfr"
        rewrite(source, path, lambda b, c=rng, n=is_chosen: alter(b, c) if next(n) else b)
        for use in (play, check, report):
            try:
                use(path)
                outcomes[use, "used"] += 1
            except BadInputError:
                outcomes[use, "refused"] += 1
        path.unlink()
    assert len(outcomes) == 6 or RUNS < 30
