"""How much one file may hold. Readers refuse more, so a writer goes on in a new file before."""

import numpy as np

from jetfall.shared.recording import notes
from jetfall.shared.recording.blocks import Block, BlockKind, pack_body
from jetfall.shared.recording.rows import CAUSES, FRAMES, KINDS, EventRow

MAX_BLOCKS = 500_000  # the longest match, 10 hours, has 70,000
MAX_NOTES = 400_000
MAX_NOTE_BYTES = 64 * 2**20
MAX_FACTS = 300_000  # a report's kills, carries and sums; 128 bots make 10,000 in 20 minutes
NOTES_PER_BLOCK = 128  # which keeps a block's document under its limit
_FULL_SHARE = 7 / 8  # the rest is more than a server can add between two checks
_KILL, _FLAG_TAKEN = KINDS.index("kill"), KINDS.index("flag_taken")


class Quota:
    """What has gone into one file."""

    def __init__(self) -> None:
        self.blocks = self.notes = self.note_bytes = self._kills_and_grabs = 0
        self._players: set[tuple[str, bool]] = set()
        self._variants: set[str | None] = {None}

    @property
    def is_spent(self) -> bool:
        sums = len(self._players) * len(self._variants) * len(FRAMES) * len(CAUSES)
        shares = (
            self.blocks / MAX_BLOCKS,
            self.notes / MAX_NOTES,
            self.note_bytes / MAX_NOTE_BYTES,
            (self._kills_and_grabs + sums) / MAX_FACTS,
        )
        return max(shares) >= _FULL_SHARE

    def note_blocks(self, written: list[notes.Note]) -> list[Block]:
        """Packs these notes, and counts them and their blocks."""
        starts = range(0, len(written), NOTES_PER_BLOCK)
        batches = (written[start : start + NOTES_PER_BLOCK] for start in starts)
        blocks = [
            Block(BlockKind.NOTES, each[0].tick, 0, notes.write_notes(each)) for each in batches
        ]
        self._count_notes(written)
        self.note_bytes += sum(len(pack_body(block)) for block in blocks)
        self.blocks += len(blocks)
        return blocks

    def _count_notes(self, written: list[notes.Note]) -> None:
        self.notes += len(written)
        self._players.update(
            (n.name, n.is_bot) for n in written if isinstance(n, notes.PlayerJoined)
        )
        self._variants.update(
            note.name for note in written if isinstance(note, notes.VariantChanged)
        )

    def count_events(self, rows: bytes) -> None:
        kinds = np.frombuffer(rows, EventRow.dtype)["kind"].tolist()
        self._kills_and_grabs += kinds.count(_KILL) + kinds.count(_FLAG_TAKEN)
