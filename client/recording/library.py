"""The recordings in the home folder: the player's own, and those of this machine's servers."""

import os
import re
import time
from pathlib import Path
from typing import NamedTuple

from jetfall.client.recording.deciding_moment import leader_of, side_scores
from jetfall.client.sources.playback import Playback
from jetfall.shared.display_names import TEAM_NAMES
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.retention import recordings_in
from jetfall.shared.sim.enums import NOBODY, Phase
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.util.folders import client_recordings_folder, server_recordings_folder

_STARTS_WITH_TIME = re.compile(r"\d{4}(-\d\d){2}_\d\d(-\d\d){2}")
_LEAVING_TICKS = 4  # a server records a little past the leaving of its last person


class Library(NamedTuple):
    paths: list[Path]  # the newest first
    client_bytes: int  # which count against the player's limit


class MatchSummary(NamedTuple):
    started_at: float
    map_name: str
    mode: str
    server: str
    by_client: bool
    length_s: float
    result: str
    lead: int  # of the player's side at the end; 0 too if it is unfinished, or they did not play
    defect: str | None


def read_library() -> Library:
    """It opens no file, so thousands are quick."""
    own = recordings_in(client_recordings_folder())
    files = sorted(own + recordings_in(server_recordings_folder()), key=_start_of, reverse=True)
    return Library([path for path, _ in files], sum(status.st_size for _, status in own))


def summarise(path: Path, own_name: str) -> MatchSummary:
    """Raises `UnreadableRecordingError`."""
    with Recording(path) as recording:
        playback, header = Playback(recording, own_name), recording.header
        playback.seek(recording.end_tick - _LEAVING_TICKS)
        return MatchSummary(
            header.started_at,
            header.map,
            mode_definition(playback.scene.standing.mode).title,
            header.server,
            header.by_client,
            playback.length_s,
            *_result(playback),
            recording.defect,
        )


def _start_of(file: tuple[Path, os.stat_result]) -> str:
    """Copying changes a file's own time, so that counts only for one that was renamed."""
    path, status = file
    if _STARTS_WITH_TIME.match(path.name):
        return path.name
    return time.strftime("%Y-%m-%d_%H-%M-%S", time.localtime(max(0, status.st_mtime)))


def _result(playback: Playback) -> tuple[str, int]:
    standing, own = playback.scene.standing, playback.own
    if standing.phase == Phase.WARM_UP:
        return "Warm-up", 0
    has_teams = mode_definition(standing.mode).has_teams
    scores = side_scores(standing, playback.scores)
    leader = leader_of(scores)
    own_side = (own.team if has_teams else own.seat) if own else NOBODY
    side = own_side if own_side in scores else max(scores, key=scores.__getitem__, default=0)
    first = scores.pop(side, 0)
    second = max(scores.values(), default=0)
    if standing.phase != Phase.OVER:
        return f"Unfinished, {first}-{second}", 0
    if leader == NOBODY:
        return f"Drawn {first}-{second}", 0
    if side == own_side:
        return f"{'Won' if side == leader else 'Lost'} {first}-{second}", first - second
    row = playback.roster.get(leader)
    winner = TEAM_NAMES[leader] if has_teams else row.name if row else "Somebody"
    return f"{winner} won {first}-{second}", 0
