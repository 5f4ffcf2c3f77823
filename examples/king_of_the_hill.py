"""King of the hill: jetfall serve --bots 8 --plugin king_of_the_hill.py

A team scores for each second in which it has more players on the hill than the other.
The hill moves every minute and a half.
"""

import math
from collections import Counter

from jetfall.server.plugins import TEAMS, PlayerHandle, Plugin, TeamName

RADIUS_M = 35.0
HEIGHT_M = 45.0
DEPTH_M = 15.0  # the ground falls away from the hill's top
MOVES_EVERY_S = 90
POINTS_TO_WIN = 150
SIDEWAYS_M = (0, 120, 0, -120)  # of each hill in turn, from the middle of the map


class KingOfTheHill(Plugin):
    mode = "custom"

    def on_load(self) -> None:
        self.server.every(1, self.play_second)
        self.server.add_chat_command("hill", self.explain)
        self.server.add_admin_command("next_hill", lambda _: self.move_hill(self.number + 1))

    def on_match_start(self) -> None:
        self.move_hill(0)

    def on_play_start(self) -> None:
        self.move_hill(0)
        self.server.banner("King of the hill", f"Hold it for {POINTS_TO_WIN} seconds", "yellow")

    def on_match_end(self) -> None:
        self.server.remove("hill")
        self.server.remove("status")

    def explain(self, player: PlayerHandle, text: str) -> str:
        return f"The hill is {math.dist(player.position, self.hill):.0f} m from you"

    def move_hill(self, number: int) -> None:
        """Sideways, so that it comes no nearer to one base than to the other."""
        red, blue = map(self.server.base, TEAMS)
        middle, along = self.server.centre, blue - red
        share = SIDEWAYS_M[number % len(SIDEWAYS_M)] / math.hypot(along.x, along.y)
        self.hill = self.server.ground(middle.x - along.y * share, middle.y + along.x * share)
        self.number, self.seconds_left = number, MOVES_EVERY_S
        self.show(None)

    def is_on_hill(self, player: PlayerHandle) -> bool:
        x, y, z = player.position - self.hill
        return player.is_alive and math.hypot(x, y) <= RADIUS_M and -DEPTH_M <= z <= HEIGHT_M

    def play_second(self) -> None:
        server = self.server
        if server.phase == "over":
            return
        on_hill = [player for player in server.players if self.is_on_hill(player)]
        count = Counter(player.team for player in on_hill)
        king = None if count["red"] == count["blue"] else max(TEAMS, key=count.__getitem__)
        self.seconds_left -= 1
        self.show(king)
        for player in server.players:
            server.set_goal(player, self.hill, RADIUS_M)  # people ignore it
        if king and server.phase == "playing":
            self.score(king, [player for player in on_hill if player.team == king])
        if self.seconds_left <= 0:
            self.move_hill(self.number + 1)
            server.banner("The hill has moved", colour="yellow")

    def score(self, team: TeamName, holders: list[PlayerHandle]) -> None:
        self.server.add_team_score(team, 1)
        for player in holders:
            self.server.add_score(player, 1)
        if self.server.team_score(team) >= POINTS_TO_WIN:
            self.server.end_match()

    def show(self, king: TeamName | None) -> None:
        floor = self.hill._replace(z=self.hill.z - DEPTH_M)
        self.server.zone("hill", floor, RADIUS_M, DEPTH_M + HEIGHT_M, "Hill", king or "yellow")
        holder = f"{king.title()} holds the hill" if king else "Nobody holds the hill"
        self.server.panel("status", holder, [f"It moves in {self.seconds_left} s"])
