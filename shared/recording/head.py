"""Makes a recording's first block, which names all that the later ones store as numbers."""

from typing import Any

from jetfall.shared.builds.version import build_version
from jetfall.shared.compiled.source_digest import rules_digest
from jetfall.shared.limits import TICK_S
from jetfall.shared.recording.blocks import Block, BlockKind
from jetfall.shared.recording.notes import RecordingHeader
from jetfall.shared.recording.rows import EVENTS, WEAPON_KINDS
from jetfall.shared.recording.tables import current_layout
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.sim.tuning_vars import TUNING_VARS


def head_block(tick: int, packed_map: bytes, mode: int, **of_match: Any) -> Block:
    """`of_match` has the fields of `RecordingHeader` that differ from match to match."""
    header = RecordingHeader(
        release=build_version(),
        rules=rules_digest(),
        mode=mode_definition(mode).name,
        tick_s=TICK_S,
        default_tuning={name: variable.default for name, variable in TUNING_VARS.items()},
        tables=current_layout(),
        event_details={kind: list(words) for kind, words in EVENTS.items()},
        weapon_kinds=WEAPON_KINDS,
        **of_match,
    )
    return Block(BlockKind.HEAD, tick, 0, vars(header), packed_map)
