"""Tells the player of a match's start, overtime and end, and of people who come and go."""

import math
from collections import Counter

from jetfall.client.sources.match_source import MatchView
from jetfall.client.view.hud.feed import Feed
from jetfall.client.view.hud.labels import (
    PlayerLabel,
    has_teams,
    score_of,
    seconds_until,
    team_of,
)
from jetfall.client.view.hud.modes.base import ranked
from jetfall.client.view.hud.modes.registry import hud_of
from jetfall.client.view.palette import ACCENT, MUTED, TEAM_COLOURS, TEAM_NAMES
from jetfall.client.view.sound.mixer import Mixer
from jetfall.shared.sim.enums import NOBODY, Phase

_COUNTDOWN_S = 3
_PEOPLE_EVERY_S = 0.5
_WARNING_GAP_S = 3.0


class Announcer:
    def __init__(self, feed: Feed, mixer: Mixer) -> None:
        self._feed, self._mixer = feed, mixer
        self._phase, self._team, self._count = NOBODY, NOBODY, 0
        self._leads: list[int] = []  # at the end of each match that the player finished
        self._is_counted = False  # whether the last of them is this match's
        self._people: set[str] | None = None  # as last announced
        self._last_seen: set[str] = set()
        self._people_checked_at = self._top_speed = 0.0
        self._is_overtime, self._warned_at = False, -math.inf

    def update(self, view: MatchView) -> None:
        phase = view.scene.standing.phase
        self._announce_team(view)
        self._count_down(view)
        if (self._phase, phase) == (Phase.WARM_UP, Phase.PLAYING):
            self._feed.show_banner("Go", colour=ACCENT)
            self._mixer.play("match_start")
        self._announce_overtime(view)
        self._sound_warning(view)
        self._keep_stats(view)
        self._keep_tally(view)
        self._phase = phase
        if self._feed.now - self._people_checked_at >= _PEOPLE_EVERY_S:
            self._people_checked_at = self._feed.now
            self._announce_people(view)

    def summary(self, view: MatchView) -> tuple[str, str, str]:
        """Of a match that is over: its best player, the results since joining, and own stats."""
        if self._phase != Phase.OVER or not (rows := ranked(view)):
            return "", "", ""
        best = score_of(view, rows[0].seat).score
        names = [row.name for row in rows if score_of(view, row.seat).score == best]
        results = Counter("won" if n > 0 else "lost" if n else "drawn" for n in self._leads)
        tally = ", ".join(f"{results[each]} {each}" for each in sorted(results, reverse=True))
        return (
            f"Best player: {' and '.join(names)}" if best > 0 else "",
            tally and f"Your matches here: {tally}",
            self._own_stats(view) if view.scene.seat in view.roster else "",
        )

    def _own_stats(self, view: MatchView) -> str:
        own = score_of(view, view.scene.seat).score
        place = 1 + sum(score_of(view, seat).score > own for seat in view.roster)
        counts = self._feed.award_counts
        awards = ", ".join(f"{title} ({count})" for title, count in counts.items())
        stats = f"You: place {place} of {len(view.roster)}, top speed {self._top_speed:.0f} m/s"
        return f"{stats}. Awards: {awards}" if awards else stats

    def _keep_stats(self, view: MatchView) -> None:
        scene = view.scene
        if self._phase != scene.standing.phase != Phase.OVER:
            self._top_speed = 0.0
            self._feed.award_counts.clear()
        if scene.own.alive and scene.standing.phase != Phase.OVER:
            self._top_speed = max(self._top_speed, math.hypot(*scene.own.body.velocity))

    def _announce_overtime(self, view: MatchView) -> None:
        standing = view.scene.standing
        was, self._is_overtime = self._is_overtime, bool(standing.overtime)
        if self._is_overtime and not was and standing.phase == Phase.PLAYING:
            self._feed.show_banner("Overtime", hud_of(view.scene).tie_break, ACCENT)
            self._mixer.play("overtime")

    def _sound_warning(self, view: MatchView) -> None:
        """When it appears, since a carrier may be looking elsewhere."""
        if hud_of(view.scene).warning(view):
            if self._feed.now - self._warned_at > _WARNING_GAP_S:
                self._mixer.play("warning")
            self._warned_at = self._feed.now

    def _announce_team(self, view: MatchView) -> None:
        team = team_of(view, view.scene.seat) if has_teams(view) else NOBODY
        if team not in (self._team, NOBODY):
            self._feed.show_banner(f"You are on {TEAM_NAMES[team]}", colour=TEAM_COLOURS[team])
        self._team = team

    def _count_down(self, view: MatchView) -> None:
        standing = view.scene.standing
        is_warm_up = standing.phase == Phase.WARM_UP
        count = seconds_until(view.scene, standing.phase_end_tick) if is_warm_up else 0
        if count != self._count and 0 < count <= _COUNTDOWN_S:
            self._feed.show_banner(f"Match starts in {count}", colour=ACCENT)
            self._mixer.play("countdown")
        self._count = count

    def _keep_tally(self, view: MatchView) -> None:
        """The last scores may arrive after the end does."""
        if view.scene.standing.phase != Phase.OVER:
            self._is_counted = False
        elif view.scene.seat in view.roster and (self._is_counted or self._phase == Phase.PLAYING):
            earlier = self._leads[:-1] if self._is_counted else self._leads
            self._leads, self._is_counted = [*earlier, hud_of(view.scene).lead(view)], True

    def _announce_people(self, view: MatchView) -> None:
        """A change must be seen twice, since a new match seats everybody afresh."""
        people = {row.name for row in view.roster.values() if not row.is_bot}
        if people == self._last_seen:
            for name in sorted(people ^ self._people) if self._people is not None else ():
                text = "joined the match" if name in people else "left the match"
                self._feed.add_notice(PlayerLabel(name, MUTED), text)
            self._people = people
        self._last_seen = people
