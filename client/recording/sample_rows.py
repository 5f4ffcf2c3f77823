"""Turns samples into the tables of a recording, with a row for each whole tick.

Each instant is stored as the screen had it: the player ahead of the server, the others behind.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jetfall.client.core.scene import RenderPlayer, RenderProjectile
from jetfall.client.recording.samples import Sample
from jetfall.shared.limits import TEAMS, TICK_S
from jetfall.shared.recording import rows
from jetfall.shared.recording.enum_map import DETAIL_FROM_GAME, MOVE_FLAGS, from_game
from jetfall.shared.recording.rows import PlayerStatus
from jetfall.shared.recording.tables import Table, pack_rows
from jetfall.shared.sim.enums import NOBODY, Button
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.state import Event, MatchState
from jetfall.shared.sim.tuning import Tuning
from jetfall.shared.wire.messages import ScoreRow

_FRAME, _KIND = from_game(rows.FRAMES), from_game(rows.KINDS)
_PHASE, _FLAG_STATE = from_game(rows.PHASES), from_game(rows.FLAG_STATES)
_BUTTONS = {PlayerStatus.FIRING: Button.FIRE, PlayerStatus.ZOOMING: Button.ZOOM}
_JUMP_M = 12.0  # further than anything flies in a tick

Records = NDArray[Any]


class SampleRows:
    """`samples` adjoin each other, and `before` if there is one."""

    def __init__(self, before: Sample | None, samples: Sequence[Sample]) -> None:
        first = int(before.tick) + 1 if before else int(samples[0].tick)
        self.ticks = np.arange(first, int(samples[-1].tick) + 1)
        self._samples = [before or samples[0], *samples]
        times = np.array([sample.tick for sample in self._samples])
        # A tick's row is that of the next sample, moved back to the tick.
        self._next = np.searchsorted(times[1:], self.ticks) + 1
        self._late_ticks = times[self._next] - self.ticks
        self._spans = times[self._next] - times[self._next - 1]

    def tables(self) -> dict[str, bytes]:
        made = {
            "players": self._players(),
            "shots": self._shots(),
            "teams": self._teams(),
            "events": self._events(),
        }
        return {name: pack_rows(name, table) for name, table in made.items()}

    def _players(self) -> Table:
        seats = sorted({seat for sample in self._samples for seat in sample.roster})
        drawn = self._drawn_players(seats)
        now = self._at_ticks(drawn[self._next - 1], drawn[self._next])
        shown, (teams, *scores) = now["shown"], self._scores(seats)[self._next].transpose(2, 0, 1)
        status = (
            PlayerStatus.ALIVE * shown
            + PlayerStatus.PROTECTED * now["protected"]
            + PlayerStatus.MARKED * now["marked"]
            + sum(bit * (now["move_flags"] & flag != 0) for bit, flag in MOVE_FLAGS.items())
        )
        table: Table = {
            "tick": np.broadcast_to(self.ticks[:, None], shown.shape),
            "team": np.where(shown, now["team"], teams),
            "status": status,
            "frame": _FRAME[now["frame"]],
            "carried": shown.astype(int) << now["weapon"],
            "yaw": now["yaw"] % TURN / TURN,
            "pitch": _signed(now["pitch"]) / TURN,
            **{name: now[name] for name in ("life", "weapon", "health")},
            **dict(zip(ScoreRow._fields, scores, strict=True)),
            **_motion(now["position"], now["velocity"]),
        }
        table |= {name: np.zeros(shown.shape) for name in rows.COLUMNS["players"].keys() - table}
        for row, index in enumerate(self._next.tolist()):
            if (sample := self._samples[index]).seat in sample.roster:
                for name, value in _own_columns(sample).items():
                    table[name][row, seats.index(sample.seat)] = value
                status[row, seats.index(sample.seat)] |= _own_status(sample)
        return {name: values[teams != NOBODY] for name, values in table.items()}

    def _drawn_players(self, seats: list[int]) -> Records:
        """By sample and seat. One who is hidden is blank, where the scene keeps the last state."""
        width = max(seats, default=0) + 1
        size = width * RenderPlayer.dtype.itemsize
        data = bytearray().join(each.players[:size].ljust(size, b"\0") for each in self._samples)
        drawn = np.frombuffer(data, RenderPlayer.dtype).reshape(-1, width)
        drawn[~drawn["shown"]] = 0
        for players, sample in zip(drawn, self._samples, strict=True):
            if sample.seat in sample.roster:
                own = players[sample.seat]
                own["position"], own["life"] = sample.own.body.position, sample.own.life
                if sample.controls:  # finer and newer than the drawn player's
                    own["yaw"], own["pitch"] = sample.controls.yaw, sample.controls.pitch
        return drawn[:, seats]

    def _at_ticks(self, earlier: Records, later: Records) -> Records:
        """Between two samples of one life, interpolated. Otherwise, back along the velocity."""
        late, span = self._late_ticks[:, None], self._spans[:, None]
        moved = later["position"] - earlier["position"]
        is_near = np.abs(moved).max(axis=-1, initial=0) < _JUMP_M * span
        is_smooth = is_near & earlier["shown"] & (earlier["life"] == later["life"])
        back = is_smooth * late / np.maximum(span, 1e-9)
        later["position"] -= np.where(
            is_smooth[..., None],
            moved * back[..., None],
            later["velocity"] * late[..., None] * TICK_S,
        )
        for angle in ("yaw", "pitch"):
            later[angle] -= np.rint(_signed(later[angle] - earlier[angle]) * back).astype(int)
        return later

    def _scores(self, seats: list[int]) -> Records:
        """By sample and seat: the team, or NOBODY for an empty seat, and then a `ScoreRow`."""
        found = np.zeros((len(self._samples), len(seats), 1 + len(ScoreRow._fields)), int)
        last: tuple[object, object] | None = None
        for index, sample in enumerate(self._samples):
            roster, scores = sample.roster, sample.scores
            if (roster, scores) == last:
                found[index] = found[index - 1]
                continue
            last = roster, scores
            for place, seat in enumerate(seats):
                team = roster[seat].team if seat in roster else NOBODY
                found[index, place] = (team, *(scores.get(seat) or ScoreRow(seat)))
        return found

    def _shots(self) -> Table:
        parts = [self._samples[index].projectiles for index in self._next]
        shots, counts = _joined(parts, RenderProjectile.dtype)
        late_s = np.repeat(self._late_ticks, counts)[:, None] * TICK_S
        return {
            "tick": np.repeat(self.ticks, counts),
            **{name: shots[name] for name in ("owner", "born_tick", "weapon")},
            **_motion(shots["position"] - shots["velocity"] * late_s, shots["velocity"]),
        }

    def _teams(self) -> Table:
        parts = [bytes(self._samples[index].standing) for index in self._next]
        standing, _ = _joined(parts, MatchState.dtype)
        flags = standing["flags"]
        of_match = {
            "tick": self.ticks,
            "phase": _PHASE[standing["phase"]],
            **{name: standing[name] for name in ("phase_end_tick", "score_limit", "overtime")},
        }
        of_team = {
            "captures": standing["captures"],
            "score": standing["scores"],
            "flag": _FLAG_STATE[flags["state"]],
            **{name: flags[name] for name in ("carrier", "return_tick")},
            **_motion(flags["position"]),
        }
        return {
            "team": np.tile(range(TEAMS), len(self.ticks)),
            **{name: np.repeat(values, TEAMS) for name, values in of_match.items()},
            **{name: values.ravel() for name, values in of_team.items()},
        }

    def _events(self) -> Table:
        """Each is stored at the tick at which it was shown."""
        samples = self._samples[1:]
        events, counts = _joined([sample.events for sample in samples], Event.dtype)
        kinds = _KIND[events["kind"]]
        return {
            "tick": np.repeat([int(sample.tick) for sample in samples], counts),
            "kind": kinds,
            "detail": DETAIL_FROM_GAME[kinds, events["detail"]],
            "age_ticks": (events["tick"] - events["shot_tick"]) * (events["shot_tick"] != 0),
            **{name: events[name] for name in ("actor", "target", "amount")},
            **_motion(events["position"], events["vector"]),
        }


def _own_columns(sample: Sample) -> dict[str, float]:
    """What a client is told of its own player alone."""
    own, arms = sample.own, sample.own.arms
    frame = Tuning.from_buffer_copy(sample.tuning).frames[own.body.frame]
    return {
        "respawn_tick": 0 if own.alive else own.respawn_tick - (sample.own_tick - sample.tick),
        "health": own.health / frame.health,
        "energy": own.body.energy / frame.energy,
        "carried": arms.carried,
        **{f"ammo_{rows.WEAPONS[weapon]}": arms.ammo[weapon] for weapon in rows.WITH_AMMO},
    }


def _own_status(sample: Sample) -> int:
    held = sample.controls.buttons if sample.controls and sample.own.alive else 0
    return sum(bit for bit, button in _BUTTONS.items() if held & button)


def _joined(parts: list[bytes], dtype: np.dtype[Any]) -> tuple[Records, list[int]]:
    """The records of all the parts, and how many each had."""
    return np.frombuffer(b"".join(parts), dtype), [len(part) // dtype.itemsize for part in parts]


def _motion(positions: Records, velocities: Records | None = None) -> Table:
    vectors = {"": positions} if velocities is None else {"": positions, "v": velocities}
    return {
        prefix + axis: values[..., index]
        for prefix, values in vectors.items()
        for index, axis in enumerate("xyz")
    }


def _signed(angles: Records) -> Records:
    return np.asarray((angles + TURN // 2) % TURN - TURN // 2)
