"""Admits clients, gives them the map and a seat, and answers their messages."""

from collections.abc import Callable
from itertools import count
from typing import Any

from jetfall.server.core.game import Game
from jetfall.server.core.herald import Herald
from jetfall.server.core.observer import Observer
from jetfall.server.core.recipients import Hub
from jetfall.server.core.roster import Member
from jetfall.server.core.session import Session
from jetfall.server.core.uplink import open_recipient
from jetfall.shared.limits import MAX_SPECTATORS
from jetfall.shared.net.connection import Connection
from jetfall.shared.sim.codes import NOBODY
from jetfall.shared.wire import messages
from jetfall.shared.wire.messages import Chat, Hello

_MAX_REMEMBERED = 1024
_NO_SPECTATORS = "this server does not allow spectators"


class Lobby(Observer):
    def __init__(self, game: Game, hub: Hub) -> None:
        self.sessions: dict[Connection, Session] = {}
        self.herald = Herald(game, self.sessions)
        self.paused = False
        # A host's tools may refuse a client with a reason, and answer further kinds of message.
        self.vet: Callable[[Connection, Hello], str | None] = lambda connection, hello: None
        self.handlers: dict[type, Callable[[Session, Any, float], None]] = {
            messages.NeedMap: self._send_map,
            messages.Ready: self._let_in,
            messages.ChooseLoadout: self._choose_loadout,
            messages.ChooseSide: self._choose_side,
            messages.Say: self._relay_chat,
        }
        self._game = game
        self._hub = hub
        self._departed: dict[tuple[bytes, str], Member] = {}
        game.observers += [self.herald, self]

    def admit(self, connection: Connection, greeting: dict[str, Any]) -> str | None:
        hello: Hello | None = messages.validate(Hello, greeting)
        if hello is None:
            return "the greeting could not be read"
        if refusal := self.vet(connection, hello):
            return refusal
        for old in list(self.sessions.values()):
            if (old.hello.token, old.hello.name) == (hello.token, hello.name):
                self.expel(old, "you joined again from another window")
        member = None if hello.spectate else self._seat(hello)
        if refusal := self._refusal(hello.spectate, member):
            return refusal
        taken = {session.index for session in self.sessions.values()}
        index = next(index for index in count() if index not in taken)
        self._hub.recipient_limit = max(self._hub.recipient_limit, index + 1)
        session = Session(connection, hello, index, self._hub.recipients[index])
        session.member = member
        self.sessions[connection] = session
        self.herald.greet(session)
        self._start(session)
        for observer in self._game.observers:
            observer.on_connect(session)
        return None

    def expel(self, session: Session, reason: str) -> None:
        session.connection.close(reason)
        self.release(session.connection)

    def release(self, connection: Connection) -> None:
        if session := self.sessions.pop(connection, None):
            session.recipient.active = False
            for observer in self._game.observers:
                observer.on_disconnect(session)
            self._unseat(session)

    def on_message(self, session: Session, value: object, now: float) -> None:
        message = messages.decode(value, messages.FROM_CLIENT)
        if message is None:
            self.expel(session, "a message could not be read")
        elif handler := self.handlers.get(type(message)):
            handler(session, message, now)

    def announce(self, text: str) -> None:
        self._publish(messages.validate(Chat, (NOBODY, "", text, False)))

    def on_match_start(self) -> None:
        self._departed.clear()
        for session in self.sessions.values():
            self._start(session)

    def _seat(self, hello: Hello) -> Member | None:
        before = self._departed.pop((hello.token, hello.name), None)
        member = self._game.add_person(hello.name or "Player", before.team if before else None)
        if member and before:
            member.tally = before.tally
        return member

    def _unseat(self, session: Session) -> None:
        if member := session.member:
            session.member = None
            self._game.remove_person(member)
            self._departed[session.hello.token, session.hello.name] = member
            if len(self._departed) > _MAX_REMEMBERED:
                del self._departed[next(iter(self._departed))]

    def _refusal(self, spectate: bool, member: Member | None) -> str | None:
        if not spectate:
            return None if member else f"the server is full ({self._game.roster.seats} players)"
        if not self._game.settings.allow_spectators:
            return _NO_SPECTATORS
        if sum(session.member is None for session in self.sessions.values()) >= MAX_SPECTATORS:
            return f"the server has its limit of {MAX_SPECTATORS} spectators"
        return None

    def _start(self, session: Session) -> None:
        game, stage = self._game, self._game.stage
        session.start_number += 1
        session.is_ready = session.recipient.active = False
        names = game.settings.name, stage.game_map.name, stage.hash
        tick = game.match.world.tick
        session.send(
            messages.MatchStart(session.start_number, *names, tick, session.seat, game.tuning)
        )
        for change in game.coming_tuning:
            session.send(change)
        if self.paused:
            session.send(messages.Paused(True))

    def _send_map(self, session: Session, request: messages.NeedMap, now: float) -> None:
        stage = self._game.stage
        if request.number == session.start_number and session.sent_map_hash != stage.hash:
            session.sent_map_hash = stage.hash
            session.send(messages.MapData(stage.packed))

    def _let_in(self, session: Session, ready: messages.Ready, now: float) -> None:
        if ready.number == session.start_number and not session.is_ready:
            session.is_ready, session.sent_map_hash = True, ""
            open_recipient(session.recipient, session.seat, self._game.match.world.tick)
            if session.member:
                self._game.embody(session.member)

    def _choose_loadout(self, session: Session, choice: messages.ChooseLoadout, now: float) -> None:
        if session.member:
            self._game.outfit(session.member, choice.frame, choice.weapons)

    def _choose_side(self, session: Session, choice: messages.ChooseSide, now: float) -> None:
        if not session.side_allowance.take(now):
            refusal: str | None = "wait a few seconds before changing sides again"
        elif choice.side == messages.SPECTATORS:
            refusal = self._become_spectator(session) if session.member else None
        elif session.member:
            refusal = self._change_team(session.member, choice.side)
        else:
            session.member = self._seat(session.hello)
            refusal = self._refusal(False, session.member)
            if session.member:
                refusal = self._change_team(session.member, choice.side)
                self._start(session)
        if refusal:
            session.send(Chat(NOBODY, "", refusal, False))

    def _become_spectator(self, session: Session) -> str | None:
        if (refusal := self._refusal(True, None)) is None:
            self._unseat(session)
            self._start(session)
        return refusal

    def _change_team(self, member: Member, team: int) -> str | None:
        if team != member.team:
            if not self._game.roster.has_room_on(team, member):
                return "that team has too many players"
            self._game.move_to_team(member, team)
        return None

    def _relay_chat(self, session: Session, say: messages.Say, now: float) -> None:
        if not session.chat_allowance.take(now):
            session.send(Chat(NOBODY, "", "you are sending messages too fast", False))
        elif say.text:
            self._publish(Chat(session.seat, session.name, say.text, say.team_only))

    def _publish(self, chat: Chat) -> None:
        for observer in self._game.observers:
            observer.on_chat(chat)
