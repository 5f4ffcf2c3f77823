"""Votes for a map, a mode, a shuffle or a kick.

The voters are the keys of those who are there when a vote is called, and it passes with more than
half of them. So neither leaving nor rejoining, under any name, changes the count.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial

from jetfall.server.plugins import TEAMS, PlayerHandle, Plugin, Timer
from jetfall.shared.wire.messages import MAX_MENU_OPTIONS

VOTE_S = 30.0
WAIT_AFTER_PASS_S, WAIT_AFTER_FAIL_S = 5.0, 60.0  # before its caller may call another
KICK_S = 300.0


@dataclass
class _Vote:
    question: str
    caller: PlayerHandle
    carry_out: Callable[[], None]
    voters: set[str]
    ends_s: float
    timer: Timer
    ballots: dict[str, bool] = field(default_factory=dict)


class Votes(Plugin):
    def __init__(self, kinds: Sequence[str]) -> None:
        self._kinds = kinds
        self._vote: _Vote | None = None
        # Both hold the time at which a key's wait ends.
        self._callers: dict[str, float] = {}
        self._kicked: dict[str, float] = {}

    def on_load(self) -> None:
        self.server.add_chat_command("vote", self._on_command)
        self.server.add_chat_command("yes", lambda player, _: self._cast(player, True))
        self.server.add_chat_command("no", lambda player, _: self._cast(player, False))

    def on_match_start(self) -> None:
        menus = {
            "map": ("Change the map", self.server.maps[:MAX_MENU_OPTIONS]),
            "mode": ("Change the mode", self.server.modes),
            "shuffle": ("Shuffle the teams", ["Shuffle"] * self.server.has_teams),
            "kick": ("Kick a player", []),
        }
        for kind in self._kinds:
            heading, options = menus[kind]
            if options or kind == "kick":
                self.server.menu(kind, heading, options, partial(self._call, kind), kind == "kick")
            else:
                self.server.remove(kind)

    def check_join(self, name: str, key: str) -> str | None:
        left_s = self._kicked.get(key, 0.0) - self.server.time_s
        return f"you were kicked by a vote; come back in {left_s:.0f} s" if left_s > 0 else None

    def _on_command(self, player: PlayerHandle, text: str) -> str | None:
        kind, _, choice = text.partition(" ")
        if kind.lower() in self._kinds:
            return self._call(kind.lower(), player, choice.strip())
        forms = (kind if kind == "shuffle" else f"{kind} NAME" for kind in self._kinds)
        return f"write !vote and one of: {', '.join(forms)}"

    def _call(self, kind: str, caller: PlayerHandle, choice: str) -> str | None:
        server = self.server
        if self._vote:
            return "another vote is under way"
        if (wait_s := self._callers.get(caller.key, 0.0) - server.time_s) > 0:
            return f"wait {math.ceil(wait_s)} s before you call another vote"
        if isinstance(proposal := self._proposal(kind, caller, choice), str):
            return proposal
        # The idle count in a kick, so that a few who are awake cannot clear the server.
        voters = {each.key for each in server.people if kind == "kick" or not each.is_idle}
        timer = server.after(VOTE_S, partial(self._close, False))
        question, carry_out = proposal
        ends_s = server.time_s + VOTE_S
        self._vote = _Vote(question, caller, carry_out, voters | {caller.key}, ends_s, timer)
        server.log(f"{caller.name} called a vote: {question}")
        return self._cast(caller, True)

    def _proposal(
        self, kind: str, caller: PlayerHandle, choice: str
    ) -> tuple[str, Callable[[], None]] | str:
        """The question and what it does, or a refusal."""
        server = self.server
        if kind == "shuffle":
            return (
                ("Shuffle the teams", self._shuffle) if server.has_teams else "there are no teams"
            )
        if kind == "kick":
            target = server.find_player(choice)
            if target is None or target.is_bot:
                return "name a person who is here"
            if target.key == caller.key:
                return "you cannot vote to kick yourself"
            return f"Kick {target.name}", partial(self._kick, target.key)
        options = server.maps if kind == "map" else server.modes
        name = next((each for each in options if each.casefold() == choice.casefold()), None)
        if name is None:
            return f"choose from {', '.join(options)}" if options else "a plugin sets the mode here"
        change = server.change_map if kind == "map" else self._change_mode
        return f"Change the {kind} to {name}", partial(change, name)

    def _cast(self, player: PlayerHandle, is_yes: bool) -> str | None:
        if (vote := self._vote) is None:
            return "there is no vote; call one with !vote"
        if player.key not in vote.voters:
            return "only those who were playing or watching when it was called have a vote"
        if player.key in vote.ballots:
            return "you have already voted"
        vote.ballots[player.key] = is_yes
        yes, needed = sum(vote.ballots.values()), len(vote.voters) // 2 + 1
        no = len(vote.ballots) - yes
        if yes >= needed or len(vote.voters) - no < needed:
            self._close(yes >= needed)
        else:
            lines = [f"Called by {vote.caller.name}", f"{yes} yes, {no} no; {needed} needed"]
            left_s = max(0.0, vote.ends_s - self.server.time_s)
            self.server.panel("vote", f"{vote.question}?", lines, left_s, self._cast)
        return None

    def _close(self, has_passed: bool) -> None:
        vote, server = self._vote, self.server
        assert vote
        self._vote = None
        vote.timer.cancel()
        server.remove("vote")
        outcome = f"The vote {'passed' if has_passed else 'failed'}: {vote.question}"
        server.say(outcome)
        server.log(outcome)
        wait_s = WAIT_AFTER_PASS_S if has_passed else WAIT_AFTER_FAIL_S
        self._hold(self._callers, vote.caller.key, wait_s)
        if has_passed:
            vote.carry_out()

    def _hold(self, waits: dict[str, float], key: str, seconds: float) -> None:
        for over in [each for each, until_s in waits.items() if until_s <= self.server.time_s]:
            del waits[over]
        waits[key] = self.server.time_s + seconds

    def _change_mode(self, name: str) -> None:
        if name in self.server.modes:  # a plugin that sets the mode may have been loaded since
            self.server.change_mode(name)

    def _shuffle(self) -> None:
        """The server evens out the bots."""
        people = [each for each in self.server.people if each.team]
        self.server.random.shuffle(people)
        for index, person in enumerate(people):
            self.server.set_team(person, TEAMS[index % len(TEAMS)])

    def _kick(self, key: str) -> None:
        self._hold(self._kicked, key, KICK_S)
        for person in self.server.people:
            if person.key == key:
                self.server.kick(person, "you were kicked by a vote")
