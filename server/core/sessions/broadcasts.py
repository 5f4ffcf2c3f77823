"""Reliable broadcasts to every client: the roster, scores, pings and chat."""

import math
from collections.abc import Iterable
from operator import attrgetter
from typing import Any

from jetfall.server.core.match.game import Game
from jetfall.server.core.match.roster import Member
from jetfall.server.core.observer import Observer
from jetfall.server.core.sessions.session import Session
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.limits import MAX_SERVED_PER_POLL
from jetfall.shared.net.packets import pack_value
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.match import Command
from jetfall.shared.wire import messages
from jetfall.shared.wire.messages import Chat, RosterRow, ScoreRow, TuningChange

_SCORES_EVERY_TICKS = 64
_SOLO_SCORES_EVERY_TICKS = 16  # without teams, they decide the match
_PINGS_EVERY_TICKS = 256
_scores_in = attrgetter(*ScoreRow._fields[1:])


def _roster_row(member: Member) -> RosterRow:
    return RosterRow(member.seat, member.name, member.team, member.is_bot)


class Broadcaster(Observer):
    def __init__(self, game: Game, sessions: dict[Connection, Session]) -> None:
        self._game = game
        self._sessions = sessions
        self._changed_seats: set[int] = set()
        self._scores: dict[int, ScoreRow] = {}  # as the clients have them
        self._scores_are_due = False

    def on_tick(self, commands: list[Command]) -> None:
        """With many clients, changes wait as long as the listener takes to serve them all."""
        turns = math.ceil(len(self._sessions) / MAX_SERVED_PER_POLL)
        if turns == 0:
            self._game.observe_ticks(self, False)
        elif self._game.match.world.tick % turns == 0:
            self.send_changes()

    def on_housekeeping(self, tick: int) -> None:
        if self._sessions and tick % _SOLO_SCORES_EVERY_TICKS == 0:
            if tick % _SCORES_EVERY_TICKS == 0 or not self._game.has_teams:
                self._scores_are_due = True
                self.send_changes()
            if tick % _PINGS_EVERY_TICKS == _SCORES_EVERY_TICKS:
                self._send_pings()

    def on_phase_change(self) -> None:
        self._send_scores_soon()

    def on_match_start(self) -> None:
        self._send_scores_soon()

    def on_member(self, member: Member) -> None:
        self._changed_seats.add(member.seat)
        self._game.observe_ticks(self)

    def on_member_left(self, member: Member) -> None:
        self.on_member(member)
        self._scores.pop(member.seat, None)

    def on_tuning_change(self, change: TuningChange) -> None:
        self.broadcast(change)

    def on_chat(self, chat: Chat) -> None:
        members = self._game.roster.members
        team = members[chat.seat].team if chat.seat in members else None
        listeners = (
            session
            for session in self._sessions.values()
            if not chat.team_only or (session.member and session.member.team) == team
        )
        self.broadcast(chat, listeners)

    def broadcast(self, message: tuple[Any, ...], to: Iterable[Session] | None = None) -> None:
        packed = pack_value(messages.encode(message))
        for session in self._sessions.values() if to is None else to:
            session.connection.send_packed(packed)

    def send_initial_state(self, session: Session) -> None:
        members = self._game.roster.members.values()
        session.send(messages.Roster([_roster_row(member) for member in members], []))
        session.send(messages.Scores(list(self._scores.values())))
        if len(self._sessions) == 1:  # they stand still while nobody is connected
            self._send_scores_soon()

    def send_changes(self) -> None:
        """All since the last call share one message of each kind."""
        members, changed = self._game.roster.members, sorted(self._changed_seats)
        seated = [seat for seat in changed if seat in members]
        if changed:
            left = [seat for seat in changed if seat not in members]
            self.broadcast(messages.Roster([_roster_row(members[seat]) for seat in seated], left))
        if changed or self._scores_are_due:
            self._send_scores(members if self._scores_are_due else seated)
            self._changed_seats.clear()
            self._scores_are_due = False
        self._game.observe_ticks(self, False)

    def _send_scores_soon(self) -> None:
        self._scores_are_due = True
        self._game.observe_ticks(self)

    def _send_scores(self, seats: Iterable[int]) -> None:
        players = self._game.match.world.players
        rows = (ScoreRow(seat, *_scores_in(players[seat].tally)) for seat in seats)
        if changed := [row for row in rows if row != self._scores.get(row.seat)]:
            self._scores.update((row.seat, row) for row in changed)
            self.broadcast(messages.Scores(changed))

    def _send_pings(self) -> None:
        pings = [
            (session.seat, round(session.rate_control.round_trip_s * 1000))
            for session in self._sessions.values()
            if session.seat != NOBODY and session.rate_control.has_round_trip
        ]
        self.broadcast(messages.Pings(pings))
