"""The session manager: admits clients, gives them the map and a seat, and handles messages."""

from collections.abc import Callable
from itertools import count
from typing import Any

from jetfall.server.core.input.receiver import reset_client_state
from jetfall.server.core.match.game import Game
from jetfall.server.core.match.roster import Member
from jetfall.server.core.observer import Observer, first_refusal
from jetfall.server.core.replication.client_state import ReplicationState
from jetfall.server.core.sessions.activity import IDLE_MINUTES
from jetfall.server.core.sessions.broadcasts import Broadcaster
from jetfall.server.core.sessions.session import Identity, RateLimiters, Session, identity_of
from jetfall.shared.calls import CALLS
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import MAX_SPECTATORS, TICK_S
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.limits import Rate
from jetfall.shared.sim.enums import NOBODY, Phase
from jetfall.shared.wire import messages
from jetfall.shared.wire.messages import Chat, Hello

MAX_LOADING_TICKS = round(180 / TICK_S)  # the largest map, at 50 KB/s
_CHECK_TICKS = 32
_MAX_REMEMBERED = 1024
CALL_RATE = Rate(per_s=0.5, burst=4)  # each also counts as a line of chat
_SIDE_CHANGE_RATE = Rate(per_s=0.2, burst=3)
# A client sends the other kinds by itself.
_SIGNS_OF_ACTIVITY = (
    messages.Say,
    messages.MakeCall,
    messages.Bookmark,
    messages.Rating,
    messages.ChooseSide,
    messages.Order,
)


class SessionManager(Observer):
    def __init__(self, game: Game, replication: ReplicationState) -> None:
        self.sessions: dict[Connection, Session] = {}
        self.broadcaster = Broadcaster(game, self.sessions)
        self.paused = False
        # A host's tools may refuse with a reason, take a line out of the chat by returning False,
        # and answer further kinds of message.
        self.admission_checks: list[Callable[[Connection, Hello], str | None]] = []
        self.team_checks: list[Callable[[Session, int], str | None]] = []
        self.chat_filters: list[Callable[[Session, messages.Say], bool]] = []
        self.handlers: dict[type, Callable[[Session, Any, float], None]] = {
            messages.NeedMap: self._on_need_map,
            messages.Ready: self._on_ready,
            messages.ChooseLoadout: self._on_choose_loadout,
            messages.ChooseSide: self._on_choose_side,
            messages.Say: self._on_say,
            messages.MakeCall: self._on_call,
            messages.SpectatorCamera: self._on_spectator_camera,
        }
        self._game = game
        self._replication = replication
        self._departed: dict[Identity, Member] = {}
        # Name, token and address are all the client's choice. So whoever comes next takes over
        # the rate limiters of whoever left last, which an honest player has long had refilled.
        self._departed_limiters: list[RateLimiters] = []
        game.observers += [self.broadcaster, self]

    @property
    def has_active_person(self) -> bool:
        return bool(self.sessions) and any(
            not session.activity.is_idle for session in self.sessions.values()
        )

    def admit(self, connection: Connection, hello_fields: dict[str, Any]) -> str | None:
        hello: Hello | None = messages.validate(Hello, hello_fields)
        if hello is None:
            return "the greeting could not be read"
        identity = identity_of(hello)
        old = next((each for each in self.sessions.values() if each.identity == identity), None)
        check_room = self._refusal_to_watch if hello.spectate else self._refusal_to_play
        if refusal := first_refusal(self.admission_checks, connection, hello) or check_room(old):
            return refusal
        if old:
            self.kick(old, "you joined again from another window")
        self._make_room(messages.SPECTATORS if hello.spectate else None)
        session = self._open_session(connection, hello)
        if hello.spectate:
            self._name_spectator(session, hello.name)
        else:
            self._seat(session)
        self.broadcaster.send_initial_state(session)
        self._start(session)
        for observer in self._game.observers:
            observer.on_connect(session)
        return None

    def kick(self, session: Session, reason: str) -> None:
        session.connection.close(reason)
        self.release(session.connection)

    def release(self, connection: Connection) -> None:
        if session := self.sessions.pop(connection, None):
            session.client.active = False
            for observer in self._game.observers:
                observer.on_disconnect(session)
            self._departed_limiters.append(session.limiters)
            self._free_spectators_name(session)
            self._unseat(session)

    def on_housekeeping(self, tick: int) -> None:
        """Drops a client that never gets ready, and notes who is idle."""
        for session in list(self.sessions.values()) if tick % _CHECK_TICKS == 0 else ():
            session.activity.sample(session.client.queue, tick)
            if not session.is_ready and tick - session.started_tick > MAX_LOADING_TICKS:
                self.kick(session, "the map took too long to load")

    def on_message(self, session: Session, value: object, now: float) -> None:
        message = messages.decode(value, messages.FROM_CLIENT)
        if message is None:
            self.kick(session, "a message could not be read")
        elif handler := self.handlers.get(type(message)):
            if isinstance(message, _SIGNS_OF_ACTIVITY):
                session.activity.record(self._game.match.world.tick)
            handler(session, message, now)

    def announce(self, text: str) -> None:
        self.publish(messages.validate(Chat, (NOBODY, "", text, False)))

    def publish(self, chat: Chat) -> None:
        for observer in self._game.observers:
            observer.on_chat(chat)

    def on_match_start(self) -> None:
        self._departed.clear()
        for session in self.sessions.values():
            self._start(session)

    def _refusal_to_play(self, replaced: Session | None) -> str | None:
        if (
            self._game.has_free_seat()
            or (replaced and replaced.member)
            or self._who_gives_way(None)
        ):
            return None
        return f"the server is full ({self._game.roster.seats} players)"

    def _refusal_to_watch(self, replaced: Session | None) -> str | None:
        if not self._game.settings.allow_spectators:
            return "this server does not allow spectators"
        if self._has_room_to_watch(replaced) or self._who_gives_way(messages.SPECTATORS):
            return None
        return f"the server has its limit of {MAX_SPECTATORS} spectators"

    def _has_room_to_watch(self, replaced: Session | None = None) -> bool:
        others = (session for session in self.sessions.values() if session is not replaced)
        return sum(session.member is None for session in others) < MAX_SPECTATORS

    def _who_gives_way(self, side: int | None) -> Session | None:
        """If there is no room, the one who has been idle longest: from `side`, if one is there."""
        to_play = side != messages.SPECTATORS
        if self._game.has_free_seat() if to_play else self._has_room_to_watch():
            return None
        idle = (session for session in self.sessions.values() if session.activity.is_idle)
        idlers = [session for session in idle if bool(session.member) == to_play]
        on_side = [each for each in idlers if each.member and each.member.team == side]
        return min(on_side or idlers, key=lambda each: each.activity.last_tick, default=None)

    def _make_room(self, side: int | None) -> None:
        if idler := self._who_gives_way(side):
            self.kick(
                idler, f"you were idle for {IDLE_MINUTES} minutes, and another took your place"
            )

    def _name_spectator(self, session: Session, wanted: str) -> None:
        session.spectator_name = self._game.roster.unique_name(wanted)
        self._game.roster.names_without_seats.add(session.spectator_name)

    def _free_spectators_name(self, session: Session) -> None:
        if not session.member:
            self._game.roster.names_without_seats.discard(session.spectator_name)

    def _open_session(self, connection: Connection, hello: Hello) -> Session:
        taken = {session.index for session in self.sessions.values()}
        index = next(index for index in count() if index not in taken)
        self._replication.client_limit = max(self._replication.client_limit, index + 1)
        session = Session(connection, hello, index, self._replication, self._game.match.world.tick)
        self.sessions[connection] = session
        if self._departed_limiters:
            session.limiters = self._departed_limiters.pop()
        return session

    def _seat(self, session: Session, team: int | None = None) -> None:
        """One who comes back has the same score and loadout, and the same team if it has room."""
        game, before = self._game, self._departed.pop(session.identity, None)
        if before and team is None and game.has_room_on(before.team):
            team = before.team
        session.member = member = game.add_person(session.name, team)
        if before:
            member.tally, member.respawn_tick = before.tally, before.respawn_tick
        if loadout := session.loadout or (before and before.loadout):
            game.set_loadout(member, loadout.frame, loadout.weapons)

    def _unseat(self, session: Session) -> None:
        if member := session.member:
            session.member = None
            self._game.remove_person(member)
            if self._game.match.world.match_state.phase == Phase.WARM_UP:
                member.tally = None  # or it would escape the clearing at the start of play
            self._departed[session.identity] = member
            if len(self._departed) > _MAX_REMEMBERED:
                del self._departed[next(iter(self._departed))]

    def _start(self, session: Session) -> None:
        game, stage = self._game, self._game.stage
        session.start_number += 1
        session.started_tick = tick = game.match.world.tick
        session.is_ready = session.client.active = session.was_sent_map = False
        names = game.settings.name, stage.game_map.name, stage.hash
        session.send(
            messages.MatchStart(session.start_number, *names, tick, session.seat, game.tuning)
        )
        for change in game.pending_tuning:
            session.send(change)
        if self.paused:
            session.send(messages.Paused(True))

    def _on_need_map(self, session: Session, request: messages.NeedMap, now: float) -> None:
        if request.number == session.start_number and not session.was_sent_map:
            session.was_sent_map = True
            session.send(messages.MapData(self._game.stage.packed))

    def _on_ready(self, session: Session, ready: messages.Ready, now: float) -> None:
        if ready.number == session.start_number and not session.is_ready:
            session.is_ready = True
            reset_client_state(session.client, session.seat, self._game.match.world.tick)
            if session.member:
                self._game.enter_world(session.member)

    def _on_choose_loadout(
        self, session: Session, choice: messages.ChooseLoadout, now: float
    ) -> None:
        session.loadout = choice
        if session.member:
            self._game.set_loadout(session.member, choice.frame, choice.weapons)

    def _on_choose_side(self, session: Session, choice: messages.ChooseSide, now: float) -> None:
        member, side = session.member, choice.side
        if side == (member.team if member else messages.SPECTATORS):
            return
        if refusal := self._refusal_of_side(session, side, now):
            session.send_notice(refusal)
        elif member and side == messages.SPECTATORS:
            self._make_room(side)
            self._unseat(session)
            self._name_spectator(session, member.name)
            self._start(session)
        elif member:
            self._game.move_to_team(member, side)
        else:
            self._make_room(side)
            self._free_spectators_name(session)
            self._seat(session, side)
            self._start(session)

    def _refusal_of_side(self, session: Session, side: int, now: float) -> str | None:
        if not session.limiter("side", _SIDE_CHANGE_RATE).take(now):
            return "wait a few seconds before changing sides again"
        if side == messages.SPECTATORS:
            return self._refusal_to_watch(session)
        if session.member and not self._game.has_teams:
            return "there are no teams in this mode"
        if refusal := first_refusal(self.team_checks, session, side):
            return refusal
        leaver = session if session.member else self._who_gives_way(side)
        has_room = self._game.has_room_on(side, leaver.member if leaver else None)
        if self._game.has_teams and not has_room:
            return "that team has too many players"
        return self._refusal_to_play(session)

    def _on_spectator_camera(
        self, session: Session, camera: messages.SpectatorCamera, now: float
    ) -> None:
        session.client.camera = Vec3(*camera.position)

    def _on_say(self, session: Session, say: messages.Say, now: float) -> None:
        if self._may_say(session, say, now):
            team_only = say.team_only and (self._game.has_teams or not session.member)
            self.publish(Chat(session.seat, session.name, say.text, team_only))

    def _on_call(self, session: Session, request: messages.MakeCall, now: float) -> None:
        call, position = CALLS.get(request.call), request.position
        if not session.limiter("call", CALL_RATE).take(now):
            session.send_notice("you are making calls too fast")
        elif call is None or call.is_ping != (position is not None):
            session.send_notice("this server does not know that call")
        elif call.team_only and not (session.member and self._game.has_teams):
            session.send_notice("you have no team to call")
        elif self._may_say(session, messages.Say(call.text, call.team_only), now):
            if call.marks_caller:
                pawn = self._game.match.world.players[session.seat].pawn
                position = pawn.body.position if pawn.alive else None
            line = session.seat, session.name, call.text, call.team_only
            self.publish(Chat(*line, request.call, position))

    def _may_say(self, session: Session, say: messages.Say, now: float) -> bool:
        if not session.chat_limiter.take(now):
            session.send_notice("you are sending messages too fast")
            return False
        return bool(say.text) and all(passes(session, say) for passes in self.chat_filters)
