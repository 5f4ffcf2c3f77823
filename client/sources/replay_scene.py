"""Builds a scene from a recording's rows, mapping the stored enumerations to today's."""

from typing import Any, NamedTuple

import numpy as np

from jetfall.client.core.scene import MAX_RENDER_PROJECTILES, Scene
from jetfall.shared.limits import EVENT_RING, MAX_PLAYERS
from jetfall.shared.recording import rows
from jetfall.shared.recording.enum_map import MOVE_FLAGS, mode_to_game, to_game, weapons_to_game
from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.rows import PlayerStatus
from jetfall.shared.recording.tables import Table, rows_where, vectors
from jetfall.shared.sim.enums import NOBODY, EventKind
from jetfall.shared.sim.math.angles import TURN
from jetfall.shared.sim.state import Pawn
from jetfall.shared.sim.weapons.definitions import WEAPON_KIND, WeaponKind
from jetfall.shared.wire.records import MoveFlags

_FRAME = to_game(rows.FRAMES)
_PHASE, _FLAG_STATE, _KIND = to_game(rows.PHASES), to_game(rows.FLAG_STATES), to_game(rows.KINDS)
_MOVE_FLAGS_OF_STATUS = np.array(
    [
        sum(move_flags for bit, move_flags in MOVE_FLAGS.items() if status & bit)
        for status in range(256)
    ]
)
_POSITION, _VELOCITY, _YAW, _PITCH = np.s_[:, :3], np.s_[:, 3:6], np.s_[:, 6], np.s_[:, 7]
_JUMP_M = 12.0  # further than anything flies in a tick
_OF_A_SHOT = (EventKind.SHOT, EventKind.BEAM, EventKind.BLAST, EventKind.HIT)


class TickRows(NamedTuple):
    """The rows of one tick."""

    players: Table
    shots: Table
    teams: Table
    events: Table


class ReplaySceneBuilder:
    """`set_ticks` does what stays the same between two ticks, and `blend` the rest."""

    def __init__(self, scene: Scene, recording: Recording) -> None:
        self._scene, self._tick_s = scene, recording.header.tick_s
        scene.standing.mode = mode_to_game(recording.header.mode)
        kinds = recording.header.weapon_kinds
        self._weapon = weapons_to_game([kinds.get(name, "") for name in recording.unknown_weapons])
        self._detail = np.stack(
            [
                self._weapon if words in (rows.WEAPONS, rows.CAUSES) else to_game(words)
                for words in rows.EVENTS.values()
            ]
        )
        columns = scene.as_numpy()
        self._players, self._projectiles = columns["figures"], columns["missiles"]
        self._flags, self._events = columns["standing"]["flags"], columns["events"]["ring"]

    def set_ticks(self, now: TickRows, then: TickRows) -> None:
        self._now = now
        self._set_players(now.players, then.players)
        self._set_projectiles(rows_where(then.shots, np.s_[:MAX_RENDER_PROJECTILES]))
        self._set_match_state(now.teams, then.teams)

    def blend(self, share: float) -> None:
        scene, players, seats = self._scene, self._players, self._now.players["seat"]
        motion = self._motion + self._change * share
        players["position"][seats] = motion[_POSITION]
        players["velocity"][seats] = motion[_VELOCITY]
        players["yaw"][seats], players["pitch"][seats] = motion[_YAW] % TURN, motion[_PITCH]
        # Drawn back from the next tick, a projectile runs from the muzzle to just before its blast.
        flying = self._projectiles[: scene.missile_count]
        flying["position"] = self._projectile_ends - flying["velocity"] * (
            (1 - share) * self._tick_s
        )
        self._flags["position"] = self._flag_places + self._flag_moves * share
        for flag in scene.standing.flags:
            if flag.carrier != NOBODY:
                flag.position = scene.figures[flag.carrier].position

    def follow(self, seat: int) -> bool:
        """Show this seat as the viewer's own, if anybody sits there. Returns whether it zooms."""
        scene, players = self._scene, self._now.players
        found = np.flatnonzero(players["seat"] == seat)
        scene.seat = seat if len(found) else NOBODY
        scene.own = Pawn()
        if len(found):
            self._set_own({name: values[found[0]].item() for name, values in players.items()})
        return bool(np.any(players["status"][found] & PlayerStatus.ZOOMING))

    def emit_events(self, rows: Table) -> None:
        events, rows = self._scene.events, rows_where(rows, np.s_[:EVENT_RING])
        new = np.zeros(len(rows["tick"]), self._events.dtype)
        for name in ("tick", "actor", "target", "amount"):
            new[name] = rows[name]
        new["kind"], new["detail"] = _KIND[rows["kind"]], self._detail[rows["kind"], rows["detail"]]
        new["shot_tick"] = (rows["tick"] - rows["age_ticks"]) * np.isin(new["kind"], _OF_A_SHOT)
        new["position"], new["vector"] = vectors(rows), vectors(rows, "v")
        self._events[(events.count + np.arange(len(new))) % EVENT_RING] = new
        events.count += len(new)

    def _set_players(self, now: Table, then: Table) -> None:
        players, seats, status = self._players, now["seat"], now["status"]
        self._scene.seat_limit = int(seats.max(initial=-1)) + 1
        players["shown"] = False
        flags = {
            "shown": PlayerStatus.ALIVE,
            "protected": PlayerStatus.PROTECTED,
            "marked": PlayerStatus.MARKED,
        }
        for name, bit in flags.items():
            players[name][seats] = status & bit
        for name in ("life", "team", "health"):
            players[name][seats] = now[name]
        players["frame"][seats] = _FRAME[now["frame"]]
        players["weapon"][seats] = self._weapon[now["weapon"]]
        streams = WEAPON_KIND[players["weapon"][seats]] == WeaponKind.BULLET
        move_flags = _MOVE_FLAGS_OF_STATUS[status % len(_MOVE_FLAGS_OF_STATUS)]
        players["move_flags"][seats] = np.where(streams, move_flags, move_flags & ~MoveFlags.FIRING)
        self._motion, self._change = _motion(now), _change_in_motion(now, then)

    def _set_projectiles(self, shots: Table) -> None:
        self._scene.missile_count = len(shots["tick"])
        flying = self._projectiles[: len(shots["tick"])]
        flying["owner"], flying["born_tick"] = shots["owner"], shots["born_tick"]
        flying["weapon"], flying["velocity"] = self._weapon[shots["weapon"]], vectors(shots, "v")
        self._projectile_ends = vectors(shots)

    def _set_match_state(self, now: Table, then: Table) -> None:
        match_state, flags = self._scene.standing, self._flags
        match_state.phase, match_state.phase_end_tick = (
            _PHASE[now["phase"][0]],
            now["phase_end_tick"][0],
        )
        match_state.score_limit = now["score_limit"][0]
        match_state.overtime = bool(now["overtime"][0])
        for team, (captures, score) in enumerate(zip(now["captures"], now["score"], strict=True)):
            match_state.captures[team], match_state.scores[team] = captures, score
        flags["state"], flags["carrier"] = _FLAG_STATE[now["flag"]], now["carrier"]
        flags["return_tick"] = now["return_tick"]
        self._flag_places = vectors(now)
        self._flag_moves = (vectors(then) - vectors(now)) * (now["flag"] == then["flag"])[:, None]

    def _set_own(self, row: dict[str, Any]) -> None:
        scene = self._scene
        own, body, player = scene.own, scene.own.body, scene.figures[scene.seat]
        frame = scene.tuning.frames[player.frame]
        own.alive, own.life, own.respawn_tick = player.shown, player.life, row["respawn_tick"]
        own.health, body.energy = row["health"] * frame.health, row["energy"] * frame.energy
        own.protected_until = row["tick"] + 2 if player.protected else 0
        body.position, body.velocity, body.frame = player.position, player.velocity, player.frame
        body.grounded, body.jetting = (
            row["status"] & PlayerStatus.GROUNDED,
            row["status"] & PlayerStatus.JETTING,
        )
        body.jump_held, own.arms.weapon = row["status"] & PlayerStatus.GLIDING, player.weapon
        own.arms.carried = row["carried"]
        for weapon in rows.WITH_AMMO:
            own.arms.ammo[weapon] = row[f"ammo_{rows.WEAPONS[weapon]}"]
        scene.server_position = player.position


def _motion(players: Table) -> Any:
    """For each: position, velocity, yaw and pitch."""
    aim = players["yaw"] * TURN, players["pitch"] * TURN
    return np.column_stack([vectors(players), vectors(players, "v"), *aim])


def _change_in_motion(now: Table, then: Table) -> Any:
    """A new life, or a move by the host, is a clean cut."""
    later = _motion(then)
    motions, lives = np.zeros((MAX_PLAYERS, later.shape[1])), np.full(MAX_PLAYERS, -1)
    motions[then["seat"]], lives[then["seat"]] = later, then["life"]
    change = motions[now["seat"]] - _motion(now)
    change[_YAW] = (change[_YAW] + TURN / 2) % TURN - TURN / 2
    is_near = np.abs(change[_POSITION]).max(axis=1) < _JUMP_M
    return change * (is_near & (lives[now["seat"]] == now["life"]))[:, None]
