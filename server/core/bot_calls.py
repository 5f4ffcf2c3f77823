"""Bots' quick calls to the people on their team, and their answers to a call for help."""

from dataclasses import dataclass, field

from jetfall.bots.manager import BotCall
from jetfall.server.core.match.game import Game
from jetfall.server.core.match.roster import Member
from jetfall.server.core.sessions.manager import SessionManager
from jetfall.shared.calls import CALLS
from jetfall.shared.limits import TEAMS, TICK_S
from jetfall.shared.sim.enums import NOBODY, Phase
from jetfall.shared.wire.messages import Chat

HELP_S = 20.0
QUIET_S = 6.0  # after any call of a team's bots, before one that nobody asked for
# The least time between two alike. Help ends before it can be offered again.
REPEAT_S = {"have_flag": 15.0, "help": 30.0, "incoming": 30.0, "no": 10.0, "on_my_way": 40.0}


@dataclass
class _TeamCalls:
    made_at: dict[str, float] = field(default_factory=dict)  # the latest of each call
    announced_carrier: int = NOBODY
    asking: Member | None = None  # for help, and not yet answered
    helper: int = NOBODY
    helped: int = NOBODY
    help_until: float = 0.0


class BotCalls:
    """A bot that helps is the caller's wingman for a while. A team spares one at a time."""

    def __init__(self, game: Game, session_manager: SessionManager) -> None:
        self._game, self._publish = game, session_manager.publish
        self.reset()

    def reset(self) -> None:
        self._teams = [_TeamCalls() for _ in range(TEAMS)]

    def hear(self, chat: Chat) -> None:
        """Without bots `update` is not called, so a call would wait for the next that comes."""
        caller = self._game.roster.members.get(chat.seat)
        if chat.call == "help" and caller and not caller.is_bot and self._game.crew.seats:
            self._teams[caller.team].asking = caller

    def is_helping(self, seat: int) -> bool:
        return any(calls.helper == seat for calls in self._teams)

    def release(self, seat: int) -> None:
        """Ends any help that this player gives or gets."""
        for calls in self._teams:
            if calls.helper != NOBODY and seat in (calls.helper, calls.helped):
                self._game.crew.dismiss(calls.helper)
                calls.helper = calls.helped = NOBODY

    def update(self, team: int) -> None:
        game, calls = self._game, self._teams[team]
        world, now = game.match.world, game.match.world.tick * TICK_S
        if calls.helper != NOBODY:
            pawns = (world.players[seat].pawn for seat in (calls.helper, calls.helped))
            if now >= calls.help_until or not all(pawn.alive for pawn in pawns):
                self.release(calls.helper)
        caller, calls.asking = calls.asking, None
        mates = [member for member in game.roster.members.values() if member.team == team]
        bots = [member.seat for member in mates if member.is_bot]
        is_playing = game.has_teams and world.match_state.phase != Phase.OVER
        if not is_playing or not 0 < len(bots) < len(mates):
            return
        if caller and caller in mates:
            self._answer(calls, caller.seat, bots, now)
        if world.match_state.flags[1 - team].carrier != calls.announced_carrier:
            calls.announced_carrier = NOBODY
        if now >= max(calls.made_at.values(), default=-QUIET_S) + QUIET_S:
            self._volunteer(calls, team, bots, now)

    def _volunteer(self, calls: _TeamCalls, team: int, bots: list[int], now: float) -> None:
        for call in self._game.crew.possible_calls(self._game.match.world, team, bots):
            is_flag_call = call.call == "have_flag"
            is_known = is_flag_call and call.seat == calls.announced_carrier
            if not is_known and self._make(calls, call, now):
                if is_flag_call:
                    calls.announced_carrier = call.seat
                return

    def _answer(self, calls: _TeamCalls, caller: int, bots: list[int], now: float) -> None:
        crew, world = self._game.crew, self._game.match.world
        if calls.helped == caller or not world.players[caller].pawn.alive:
            return
        helper = crew.choose_helper(world, caller, bots)
        if helper != NOBODY and self._make(calls, BotCall(helper, "on_my_way"), now):
            calls.helper, calls.helped, calls.help_until = helper, caller, now + HELP_S
            crew.follow(helper, caller)
        else:
            self._make(calls, BotCall(bots[0], "no"), now)

    def _make(self, calls: _TeamCalls, call: BotCall, now: float) -> bool:
        """Unless it was made too lately."""
        if call.call in calls.made_at and now < calls.made_at[call.call] + REPEAT_S[call.call]:
            return False
        calls.made_at[call.call] = now
        name = self._game.roster.members[call.seat].name
        self._publish(Chat(call.seat, name, CALLS[call.call].text, True, call.call, call.position))
        return True
