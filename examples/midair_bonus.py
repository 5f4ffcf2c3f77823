"""Extra points for a kill in mid-air: jetfall serve --plugin midair_bonus.py"""

from jetfall.server.plugins import KillEvent, Plugin

EXPLOSIVES = ("impulse", "grenade", "mortar")


class MidAirBonus(Plugin):
    def on_kill(self, kill: KillEvent) -> None:
        if kill.is_enemy and kill.weapon in EXPLOSIVES and kill.air_time_s >= 1:
            points = 2 + int(kill.distance_m // 50)
            self.server.add_score(kill.killer, points)
            self.server.banner("Mid-air", f"+{points} from {kill.distance_m:.0f} m", to=kill.killer)
