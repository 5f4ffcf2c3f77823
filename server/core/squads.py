"""People's wingmen and autopilots, and the reports that tell a team what its bots are doing."""

import math
from dataclasses import dataclass, field

from jetfall.server.core.bot_calls import BotCalls
from jetfall.server.core.match.game import Game
from jetfall.server.core.match.roster import Member
from jetfall.server.core.observer import Observer
from jetfall.server.core.sessions.manager import SessionManager
from jetfall.server.core.sessions.session import Session
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.limits import TEAMS
from jetfall.shared.net.limits import Rate
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.sim.match import SetLeader
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.squad import WEIGHTS, OrderKind
from jetfall.shared.wire.messages import (
    Autopilot,
    Chat,
    MateRow,
    Order,
    PlanSquad,
    TeamReport,
    WatchTeam,
)

ORDER_RATE = Rate(burst=8, per_s=2)  # orders, and handing the seat over


@dataclass
class _Squad:
    """What one person has asked for. It outlasts a change of map or team."""

    plan: PlanSquad = field(default_factory=lambda: PlanSquad([], 0, []))
    wants_autopilot: bool = False
    watches_team: bool = False
    wingmen: list[Member] = field(default_factory=list)
    last_report: TeamReport | None = None


class Squads(Observer):
    """Wingmen are drawn from the team's bots, so a squad never changes the size of a match."""

    def __init__(self, game: Game, session_manager: SessionManager) -> None:
        self._game = game
        self._squads: dict[Session, _Squad] = {}
        self._sessions, self._bot_calls = session_manager.sessions, BotCalls(game, session_manager)
        session_manager.handlers |= {PlanSquad: self._on_plan, WatchTeam: self._on_watch}
        session_manager.handlers |= {Order: self._on_order, Autopilot: self._on_autopilot}
        game.observers.append(self)

    def on_housekeeping(self, tick: int) -> None:
        """However often a client writes, it costs one update here."""
        for team in range(TEAMS if self._sessions and self._game.crew.seats else 0):
            self._bot_calls.update(team)
        for session, squad in self._squads.items():
            if session.member and session.is_ready:
                self._fill(squad, session.member)
                self._set_autopilot(session, session.member, squad.wants_autopilot)
                self._report(session, session.member, squad)

    def on_member(self, member: Member) -> None:
        self._break_up(member)

    def on_member_left(self, member: Member) -> None:
        self._break_up(member)

    def on_chat(self, chat: Chat) -> None:
        self._bot_calls.hear(chat)

    def on_match_start(self) -> None:
        self._bot_calls.reset()
        for squad in self._squads.values():
            squad.wingmen, squad.last_report = [], None

    def on_disconnect(self, session: Session) -> None:
        self._squads.pop(session, None)

    def _squad_of(self, session: Session) -> _Squad:
        return self._squads.setdefault(session, _Squad())

    def _on_plan(self, session: Session, plan: PlanSquad, now: float) -> None:
        squad = self._squad_of(session)
        if len(plan.sides) > len(squad.plan.sides):
            self._explain_no_wingmen(session, now)
        squad.plan = plan

    def _explain_no_wingmen(self, session: Session, now: float) -> None:
        if not self._game.has_teams and session.chat_limiter.take(now):
            session.send_notice(f"there are no wingmen in {mode_definition(self._game.mode).title}")

    def _on_watch(self, session: Session, watch: WatchTeam, now: float) -> None:
        self._squad_of(session).watches_team = watch.watching

    def _on_autopilot(self, session: Session, request: Autopilot, now: float) -> None:
        """Taking the seat back is never refused or delayed."""
        squad = self._squad_of(session)
        if request.engaged and not session.limiter("order", ORDER_RATE).take(now):
            session.send_notice("you are switching the autopilot too fast")
        elif session.member:
            squad.wants_autopilot = request.engaged
            if session.is_ready:
                self._set_autopilot(session, session.member, request.engaged)

    def _on_order(self, session: Session, order: Order, now: float) -> None:
        squad, game = self._squad_of(session), self._game
        if not session.limiter("order", ORDER_RATE).take(now):
            session.send_notice("you are giving orders too fast")
        elif leader := session.member:
            self._explain_no_wingmen(session, now)
            named, area = game.roster.members.get(order.target), game.stage.arena.area
            target = named.seat if named and named.team != leader.team else NOBODY
            x, y, z = order.point
            point = Vec3(
                min(max(x, area.low.x), area.high.x), min(max(y, area.low.y), area.high.y), z
            )
            for wingman in squad.wingmen:
                game.crew.give_call(wingman.seat, OrderKind(order.call), point, target)

    def _break_up(self, member: Member) -> None:
        """It has left or changed team, so it neither leads nor follows until the next update."""
        crew = self._game.crew
        self._bot_calls.release(member.seat)
        for seat in crew.seats:
            if crew.leader_of(seat) == member.seat:
                self._dismiss(seat)
        for squad in self._squads.values():
            squad.wingmen = [each for each in squad.wingmen if crew.leader_of(each.seat) != NOBODY]

    def _dismiss(self, seat: int) -> None:
        self._game.crew.dismiss(seat)
        self._game.match.apply(SetLeader(seat, NOBODY))

    def _fill(self, squad: _Squad, leader: Member) -> None:
        if not self._game.has_teams:
            return
        crew, plan = self._game.crew, squad.plan
        while len(squad.wingmen) > len(plan.sides):
            self._dismiss(squad.wingmen.pop().seat)
        while len(squad.wingmen) < len(plan.sides) and (recruit := self._recruit(leader)):
            squad.wingmen.append(recruit)
            crew.follow(recruit.seat, leader.seat)
            self._game.match.apply(SetLeader(recruit.seat, leader.seat))
        chosen = dict(zip((weight.name for weight in WEIGHTS), plan.weights, strict=False))
        for wingman, side in zip(squad.wingmen, plan.sides, strict=False):
            crew.set_formation(wingman.seat, side, plan.stance, chosen)

    def _recruit(self, leader: Member) -> Member | None:
        """The nearest free bot, of those in the leader's frame if there are any."""
        game, players = self._game, self._game.match.world.players
        ahead = players[leader.seat].pawn.body

        def remoteness(bot: Member) -> tuple[bool, float]:
            body = players[bot.seat].pawn.body
            return body.frame != ahead.frame, math.dist(body.position, ahead.position)

        mates = (bot for bot in game.roster.bots if bot.team == leader.team)
        free = (bot for bot in mates if game.crew.leader_of(bot.seat) == NOBODY)
        return min(free, key=remoteness, default=None)

    def _set_autopilot(self, session: Session, member: Member, engaged: bool) -> None:
        crew = self._game.crew
        if engaged and member.seat not in crew.seats:
            crew.add(member.seat, autopilot=True)
        elif not engaged and member.seat in crew.seats:
            crew.remove(member.seat)
        session.client.on_autopilot = engaged

    def _report(self, session: Session, member: Member, squad: _Squad) -> None:
        team = (each for each in self._game.roster.members.values() if each.team == member.team)
        others = [each for each in team if squad.watches_team and each not in squad.wingmen]
        rows = [self._row(each) for each in (*squad.wingmen, *others)]
        calls = (self._game.crew.call_of(each.seat) for each in squad.wingmen)
        report = TeamReport(
            rows, max(calls, default=OrderKind.FORM_UP.value), squad.wants_autopilot
        )
        if report != squad.last_report:
            squad.last_report = report
            session.send(report)

    def _row(self, member: Member) -> MateRow:
        crew, seat = self._game.crew, member.seat
        if seat not in crew.seats:
            return MateRow(seat, "person", "", NOBODY)
        if self._bot_calls.is_helping(seat):
            return MateRow(seat, "helper", crew.task_of(seat), NOBODY)
        role = "autopilot" if crew.is_autopilot(seat) else crew.describe(seat)["role"]
        return MateRow(seat, role, crew.task_of(seat), crew.leader_of(seat))
