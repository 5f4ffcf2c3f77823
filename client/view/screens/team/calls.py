"""The player's quick calls and pings, and the chat and calls that come from others."""

import math
from functools import partial

from jetfall.client.sources.match_source import MatchSource, MatchView
from jetfall.client.view.context import AppContext
from jetfall.client.view.hud.feed import Feed
from jetfall.client.view.screens.team.mute import MutePage
from jetfall.client.view.screens.team.quick_menu import MenuEntry, QuickMenu
from jetfall.client.view.screens.team.squad_orders import SquadOrders, refusal_to_lead
from jetfall.client.view.sound.synth import call_sound
from jetfall.shared.calls import CALLS
from jetfall.shared.compiled.vector import Vec3
from jetfall.shared.sim.enums import NOBODY
from jetfall.shared.wire.messages import Chat, MakeCall

_GROUPS = {
    "Tactics": ("incoming", "have_flag", "attacking", "defending"),
    "Reply": ("yes", "no", "thanks", "on_my_way"),
    "To everybody": ("nice_shot", "good_game", "hello", "oops"),
}
_ORDER_PING_EVERY_S = 2.0  # orders may be given faster than the server passes on pings


class Calls:
    def __init__(
        self,
        context: AppContext,
        source: MatchSource,
        feed: Feed,
        menu: QuickMenu,
        squad_orders: SquadOrders,
    ) -> None:
        self.mute_page = MutePage(lambda: squad_orders.view)
        self._context, self._source, self._feed = context, source, feed
        self._menu, self._squad_orders = menu, squad_orders
        self._pinged_at = -math.inf

    def open_menu(self, view: MatchView) -> None:
        if view.link is None:
            self._feed.show_banner("Nobody to call")
        elif refusal_to_lead(view):
            self._open_group("To everybody", view)
        else:
            groups = [MenuEntry(f"{name}...", partial(self._open_group, name)) for name in _GROUPS]
            ping = MenuEntry("Ping only", partial(self.ping, sends_wingmen=False))
            self._menu.open("calls", "Calls", [self._entry("help"), *groups, ping])

    def ping(self, view: MatchView, sends_wingmen: bool = True) -> None:
        if refusal := refusal_to_lead(view):
            self._feed.show_banner("No team to ping", refusal)
        elif aimed_at := self._squad_orders.aim(view):
            point, target = aimed_at
            is_order = sends_wingmen and self._squad_orders.send_at(point, target, view)
            if not is_order or self._feed.now - self._pinged_at >= _ORDER_PING_EVERY_S:
                self._pinged_at = self._feed.now
                call = "look_here" if target == NOBODY else "enemy_here"
                self._source.send(MakeCall(call, (point.x, point.y, point.z)))

    def hear(self, chat: Chat, view: MatchView | None) -> None:
        if self.mute_page.mutes(chat, view, self._context.settings):
            return
        self._feed.add_chat(chat, view)
        if chat.position:
            self._feed.add_ping(chat, Vec3(*chat.position))
        self._context.mixer.play(call_sound(chat.call) if chat.call in CALLS else "chat")

    def _open_group(self, name: str, view: MatchView) -> None:
        self._menu.open("calls", name, [self._entry(call) for call in _GROUPS[name]])

    def _entry(self, call: str) -> MenuEntry:
        return MenuEntry(CALLS[call].text, lambda _: self._source.send(MakeCall(call)))
