"""Makes a moment into a small recording in memory, which plays as any other does."""

import time
from pathlib import Path

import numpy as np
import zstandard

from jetfall.client.core.scene import RenderPlayer
from jetfall.client.recording.deciding_moment import Moment
from jetfall.client.recording.sample_blocks import BLOCK_TICKS, head_of, notes_of, state_of
from jetfall.client.recording.samples import Sample
from jetfall.client.sources.playback import Playback
from jetfall.shared.limits import TICK_S
from jetfall.shared.recording.blocks import SIGNATURE, pack_block
from jetfall.shared.recording.quota import Quota
from jetfall.shared.recording.reader import Recording
from jetfall.shared.sim.enums import EventKind
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.sim.state import Event

_LEAST_LEAD_S = 1.5


def clip_of(moment: Moment, scoring_event: int | None) -> Playback | None:
    """It follows whoever scored, or else their victim, or else the player.

    None if the client was sent none of them for long enough.
    """
    scored = moment.scored
    for seat in _subjects(moment, scoring_event):
        lead = [each for each in moment.samples if each.tick < scored.tick]
        hidden = [index for index, sample in enumerate(lead) if not _is_shown(sample, seat)]
        samples = moment.samples[hidden[-1] + 1 if hidden else 0 :]
        if (scored.tick - samples[0].tick) * TICK_S >= _LEAST_LEAD_S:
            playback = Playback(_recording_of(samples))
            playback.seat, playback.is_first_person = seat, False
            return playback
    return None


def _subjects(moment: Moment, scoring_event: int | None) -> list[int]:
    scored = moment.scored
    if not mode_definition(scored.standing.mode).has_teams:
        return [moment.side, scored.seat]
    events = np.frombuffer(scored.events, Event.dtype)
    events = events[events["kind"] == scoring_event][::-1]
    victims = events["target"][events["kind"] == EventKind.KILL]
    return [*events["actor"].tolist(), *victims.tolist(), scored.seat]


def _is_shown(sample: Sample, seat: int) -> bool:
    shown = np.frombuffer(sample.players, RenderPlayer.dtype)["shown"]
    return 0 <= seat < len(shown) and bool(shown[seat])


def _recording_of(samples: list[Sample]) -> Recording:
    blocks = [head_of(samples[0], time.time(), b""), *Quota().note_blocks(notes_of(None, samples))]
    for start in range(0, len(samples), BLOCK_TICKS):
        before = samples[start - 1] if start else None
        blocks.append(state_of(before, samples[start : start + BLOCK_TICKS]))
    compressor = zstandard.ZstdCompressor(level=1)
    data = SIGNATURE + b"".join(pack_block(block, compressor) for block in blocks)
    return Recording(Path("the deciding moment"), data)
