"""The server without its connections: seats, bots, tuning, and one match after another."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import islice

from jetfall.bots.manager import Crew
from jetfall.bots.policy.registry import PolicyAssignment
from jetfall.server.core.match.roster import Member, SeatRoster
from jetfall.server.core.observer import HOUSEKEEPING_TICKS, Observer, first_refusal
from jetfall.server.core.settings import Settings, check_bots, check_difficulty
from jetfall.server.core.stage import Stage
from jetfall.shared.sim.enums import Frame, Mode, Phase
from jetfall.shared.sim.match import Match, Outfit, Retune, Seat, StartPhase, Vacate, stats_as_dict
from jetfall.shared.sim.modes.definitions import mode_definition
from jetfall.shared.sim.state import Input
from jetfall.shared.sim.tuning_vars import make_tuning
from jetfall.shared.sim.world import new_world
from jetfall.shared.wire.messages import TuningChange

TUNING_NOTICE_TICKS = 48  # time for the message to reach every client, resends included
_MAX_LOGGED_BOT_ERRORS = 5
_log = logging.getLogger(__name__)


class Game:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.roster = SeatRoster(settings.seats, settings.name)
        self.observers: list[Observer] = []
        self._tick_observers: tuple[Observer, ...] = ()
        self.team_checks: list[Callable[[Member, int], str | None]] = []  # on moving a person
        self.wanted_players = settings.bots
        self.difficulty = settings.difficulty
        self.policies = PolicyAssignment(settings.brains)
        self.tuning = dict(settings.tuning)
        self.pending_tuning: list[TuningChange] = []
        self.modes = settings.modes
        self.chosen_mode = self.modes[0]  # by the rotation, or by the host since
        self.variant_mode: Mode | None = None  # of the variant in force, which wins over that
        self.forced_mode = settings.forced_mode  # a plugin's, which wins over every other choice
        self.match_number = 0
        self.bot_errors, self.last_bot_error = 0, ""
        # A driver may load maps as they are needed. While it has none ready, the next match waits.
        self.next_stage: Callable[[], Stage | None] = self._next_of_settings
        self.rotation_index = 0  # of the rotation's map that was played last
        self._phase: int = Phase.WARM_UP  # as of the last tick
        self._must_split_people = False
        self._pending_loadouts: dict[int, Outfit] = {}
        self._begin_match(settings.stages[0], settings.first_tick)

    def tick(self) -> None:
        """People's inputs are already in `match.inputs`."""
        match = self.match
        if self.pending_tuning and self.pending_tuning[0].tick <= match.world.tick:
            self.tuning = self.pending_tuning.pop(0).tuning
            match.apply(Retune(self.tuning))
        while self._pending_loadouts:
            match.apply(self._pending_loadouts.popitem()[1])
        if self.crew.seats:
            self._run_bots()
        commands = match.step()
        if self._match_state.phase != self._phase:
            self._phase = self._match_state.phase
            for observer in self.observers:
                observer.on_phase_change()
        for observer in self._tick_observers:
            observer.on_tick(commands)
        if (tick := match.world.tick) % HOUSEKEEPING_TICKS == 0:
            for observer in self.observers:
                observer.on_housekeeping(tick)

    def observe_ticks(self, observer: Observer, is_wanted: bool = True) -> None:
        """Whether one of the `observers` is told of each tick. They are told in that order."""
        if is_wanted != (observer in self._tick_observers):
            wanted = set(self._tick_observers) ^ {observer}
            self._tick_observers = tuple(each for each in self.observers if each in wanted)

    def between_ticks(self) -> None:
        """Call between ticks, now and then: it may change teams, or replace the match."""
        world = self.match.world
        is_due = (
            world.match_state.phase == Phase.OVER and world.tick >= world.match_state.phase_end_tick
        )
        if is_due and (stage := self.next_stage()):
            self.chosen_mode = self.modes[self.rotation_index % len(self.modes)]
            self.start_match(stage)
        self._balance_teams()

    def start_match(self, stage: Stage, mode: Mode | None = None) -> None:
        """A mode given here stays for later matches, unless the rotation has several."""
        if mode is not None:
            self.chosen_mode = mode
            self.modes = self.modes if len(set(self.modes)) > 1 else (mode,)
        for observer in self.observers:
            observer.on_match_ending()
        self.match_number += 1
        self.begin_again(stage, mode)

    def begin_again(self, stage: Stage, mode: Mode | None = None) -> None:
        """Replace the match without ending it, which is right only before its first tick."""
        self._begin_match(stage, self.match.world.tick, mode)
        for observer in self.observers:
            observer.on_match_start()

    @property
    def has_teams(self) -> bool:
        """If not, a member's team is only kept for the next mode that has them."""
        return mode_definition(self.mode).has_teams

    def retune(self, tuning: Mapping[str, float]) -> int:
        """Set all values, as changes from the defaults. Returns the tick of the switch."""
        make_tuning(tuning)
        change = TuningChange(self.match.world.tick + TUNING_NOTICE_TICKS, dict(tuning))
        self.pending_tuning = [each for each in self.pending_tuning if each.tick < change.tick]
        self.pending_tuning.append(change)
        for observer in self.observers:
            observer.on_tuning_change(change)
        return change.tick

    def set_bots(self, players: int) -> None:
        check_bots(players, self.roster.seats)
        self.wanted_players = players
        self._balance_teams()

    def set_difficulty(self, difficulty: str) -> None:
        check_difficulty(difficulty)
        self.difficulty = difficulty
        self.crew.set_difficulty(difficulty)

    def set_brain(self, brain: str, bot: Member | None = None) -> None:
        """For one bot, or for all."""
        self.policies.choose(brain, bot.name if bot else None)
        for each in self.roster.bots:
            self.crew.set_brain(each.seat, self.policies.policies_of(each.name))

    def spare_bot(self, team: int) -> Member | None:
        """The last bot that carries no flag, from `team` if it has one."""
        carriers = [flag.carrier for flag in self.match.world.match_state.flags]
        spare = [bot for bot in self.roster.bots if bot.seat not in carriers]
        return max(spare, key=lambda bot: (bot.team == team, bot.seat), default=None)

    def has_free_seat(self) -> bool:
        """Or one that a bot would give up."""
        roster = self.roster
        return len(roster.members) < roster.seats or bool(self.spare_bot(0))

    def has_room_on(self, team: int, member: Member | None = None) -> bool:
        """Whether, with this person or a new one there, moving bots could make the teams even."""
        others = [person.team for person in self.roster.people if person is not member]
        bots = max(0, self.wanted_players - len(others) - 1)
        return others.count(team) <= others.count(1 - team) + bots

    def add_person(self, name: str, team: int | None = None) -> Member:
        """Reserve a free seat, or a bot's. `enter_world` puts the person into the world."""
        roster = self.roster
        team = roster.team_for_person() if team is None else team
        is_filled = len(roster.members) >= self.wanted_players
        if is_filled and (bot := self.spare_bot(team)):
            self._remove(bot)
        member = roster.add(name, team)
        self._notify_member(member)
        return member

    def remove_person(self, member: Member) -> None:
        self._remove(member)
        mates, foes = (self.roster.people_on(team) for team in (member.team, 1 - member.team))
        self._must_split_people |= len(foes) - len(mates) > 1
        self._balance_teams()

    def enter_world(self, member: Member) -> None:
        if not member.is_in_world:
            member.is_in_world = True
            self.match.inputs.seats[member.seat] = Input()
            wait_ticks = max(0, member.respawn_tick - self.match.world.tick)
            self.match.apply(Seat(member.seat, member.team, member.tally, wait_ticks))
            if loadout := member.forced_loadout or member.loadout:
                self.match.apply(loadout)
            if member.is_bot:
                self.crew.add(member.seat)
                self.crew.set_brain(member.seat, self.policies.policies_of(member.name))

    def set_loadout(self, member: Member, frame: int, weapons: int) -> None:
        """Only the last choice before a tick becomes a command, so none pile up in a pause."""
        member.loadout = Outfit(member.seat, frame, weapons)
        self.force_loadout(member, member.forced_loadout)

    def force_loadout(self, member: Member, loadout: Outfit | None) -> None:
        member.forced_loadout = loadout
        if member.is_in_world:
            usual = Outfit(member.seat, Frame.STRIDER.value, 0)
            self._pending_loadouts[member.seat] = loadout or member.loadout or usual

    def move_to_team(self, member: Member, team: int) -> None:
        must_respawn = member.is_in_world and self.has_teams
        if must_respawn:
            self._leave_world(member)
        member.team = team
        if must_respawn:
            self.enter_world(member)
        self._notify_member(member)

    def _next_of_settings(self) -> Stage:
        self.rotation_index = (self.rotation_index + 1) % len(self.settings.stages)
        return self.settings.stages[self.rotation_index]

    def _begin_match(self, stage: Stage, tick: int, asked: Mode | None = None) -> None:
        settings, seed = self.settings, self.settings.seed + self.match_number
        choices = (self.forced_mode, asked, self.variant_mode, self.chosen_mode)
        self.mode = next(mode for mode in choices if mode is not None)
        world = new_world(stage.arena, make_tuning(self.tuning), seed, tick, self.mode)
        world.lag_compensation = settings.lag_compensation
        world.score_limit_applies = not settings.fixed_duration
        world.input_repair = settings.input_repair
        self.stage, self.first_tick = stage, tick
        self.match = Match(world, stage.arena)
        self._match_state = world.match_state
        self._phase = world.match_state.phase
        self._pending_loadouts.clear()
        self.crew: Crew = Crew(stage.nav, seed, self.difficulty)
        if self.policies.has_python_bots:
            self.crew.prepare_python_agents()
        if not settings.fixed_duration:
            self.match.apply(StartPhase(Phase.WARM_UP))
        for member in self.roster.members.values():
            member.is_in_world, member.tally, member.respawn_tick = False, None, 0
        for bot in self.roster.bots:
            self.enter_world(bot)
        if self._must_split_people:
            self._split_people()
        self._balance_teams()

    def _split_people(self) -> None:
        """Only after people have left: those who chose to face the bots together stay together."""
        self._must_split_people = False
        fewer = self.roster.team_for_person()
        crowd = self.roster.people_on(1 - fewer)
        excess = max(0, len(crowd) - len(self.roster.people_on(fewer))) // 2
        for person in list(islice(self._movable(crowd[::-1], fewer), excess)):
            self.move_to_team(person, fewer)

    def _movable(self, people: Iterable[Member], team: int) -> Iterator[Member]:
        return (person for person in people if not first_refusal(self.team_checks, person, team))

    def _run_bots(self) -> None:
        try:
            for outfit in self.crew.think(self.match.world, self.match.inputs):
                if not self.roster.members[outfit.seat].forced_loadout:
                    self.match.apply(outfit)
        except Exception as error:
            # The bots keep their last inputs for this tick, and the people play on.
            self.bot_errors, self.last_bot_error = self.bot_errors + 1, str(error)
            if self.bot_errors <= _MAX_LOGGED_BOT_ERRORS:
                _log.exception("The bots failed to think: %s", error)

    def _balance_teams(self) -> None:
        roster = self.roster
        while len(roster.members) < self.wanted_players:
            bot = roster.add(None, roster.smaller_team())
            self.enter_world(bot)
            self._notify_member(bot)
        while len(roster.members) > self.wanted_players:
            if (spare := self.spare_bot(1 - roster.smaller_team())) is None:
                break
            self._remove(spare)
        if roster.is_even():
            return
        smaller = roster.smaller_team()
        for _ in range((roster.size(1 - smaller) - roster.size(smaller)) // 2):
            if mover := self._member_to_move(smaller):
                self.move_to_team(mover, smaller)

    def _member_to_move(self, smaller_team: int) -> Member | None:
        """A bot if there is one; otherwise a person who is waiting to respawn anyway."""
        bot = self.spare_bot(1 - smaller_team)
        if bot and bot.team != smaller_team:
            return bot
        players = self.match.world.players
        larger = (person for person in self.roster.people if person.team != smaller_team)
        waiting = (person for person in larger if not players[person.seat].pawn.alive)
        return next(self._movable(waiting, smaller_team), None)

    def _leave_world(self, member: Member) -> None:
        if member.is_in_world:
            member.is_in_world = False
            player = self.match.world.players[member.seat]
            member.tally = stats_as_dict(player.tally)
            member.respawn_tick = player.pawn.respawn_tick
            self.match.apply(Vacate(member.seat))
            self._pending_loadouts.pop(member.seat, None)
            self.crew.remove(member.seat)  # a person's seat may be on autopilot

    def _remove(self, member: Member) -> None:
        self._leave_world(member)
        del self.roster.members[member.seat]
        for observer in self.observers:
            observer.on_member_left(member)

    def _notify_member(self, member: Member) -> None:
        for observer in self.observers:
            observer.on_member(member)
