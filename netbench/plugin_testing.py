"""A server with plugins on the virtual network, for testing them. See docs/plugins.md."""

from os import PathLike, fspath
from typing import Any

from jetfall.netbench.links import PERFECT, Link
from jetfall.netbench.virtual import VirtualNetwork, VirtualPeer
from jetfall.server.core.settings import Settings
from jetfall.server.core.stage import Stage, load_stage
from jetfall.server.plugins import PlayerHandle, Plugin, PluginApi
from jetfall.server.plugins.host import PluginHost
from jetfall.server.plugins.isolation import RunningPlugin
from jetfall.server.plugins.loading import NamedPlugin, load_plugins
from jetfall.shared.errors import RunFailedError
from jetfall.shared.wire.messages import Chat, ChooseOption, Display, Say, ShowBanner

_REPLY_S = 0.5


class PluginNetwork(VirtualNetwork):
    """Real clients and bots on a virtual clock. A plugin's error comes out of `run`."""

    def __init__(
        self,
        *plugins: str | PathLike[str] | Plugin,
        map: str | Stage = "highland",
        warm_up: bool = False,
        seed: int = 1,
        **settings: Any,
    ) -> None:
        """`settings` are those of `Settings`, such as `bots` and `tuning`."""
        stage = load_stage(map) if isinstance(map, str) else map
        super().__init__(
            Settings((stage,), seed=seed, fixed_duration=not warm_up, **settings), seed
        )
        self.host = PluginHost.on(self.server, clock=lambda: self.now)
        self.host.on_failure = _raise_failure
        self.host.load([_named(each) for each in (*plugins, Plugin())])
        self.api: PluginApi = self.host.plugins[-1].api  # for a test to set up its scene with
        self._received: dict[VirtualPeer, list[Any]] = {}

    def enter(self, name: str, link: Link = PERFECT, **options: Any) -> VirtualPeer:
        """Joins, and runs until that person is playing."""
        peer = self.join(name, link, **options)
        self.run_until(lambda: peer.is_playing, 30)
        return peer

    def player(self, peer: VirtualPeer) -> PlayerHandle:
        return self.host.services.players.handles[peer.session]

    def chat(self, peer: VirtualPeer, text: str) -> None:
        peer.core.send(Say(text, False))
        self.run(_REPLY_S)

    def answer(self, peer: VirtualPeer, yes: bool) -> None:
        """Presses a vote key."""
        number = max(panel.number for panel in self.display(peer).panels if panel.yes)
        peer.core.send(ChooseOption(number, "yes" if yes else "no"))
        self.run(_REPLY_S)

    def heard(self, peer: VirtualPeer) -> list[str]:
        return [chat.text for chat in self.received(peer, Chat)]

    def banners(self, peer: VirtualPeer) -> list[ShowBanner]:
        return self.received(peer, ShowBanner)

    def display(self, peer: VirtualPeer) -> Display:
        """The `markers`, `zones` and `panels` on that person's screen."""
        latest: Display = self.received(peer, Display)[-1]
        return latest

    def received(self, peer: VirtualPeer, kind: type) -> list[Any]:
        received, inbox = self._received.setdefault(peer, []), peer.core.inbox
        received += [inbox.popleft() for _ in range(len(inbox))]
        return [message for message in received if isinstance(message, kind)]


def _named(plugin: str | PathLike[str] | Plugin) -> NamedPlugin:
    if isinstance(plugin, Plugin):
        return NamedPlugin(type(plugin).__name__, plugin)
    return load_plugins([fspath(plugin)])[0]


def _raise_failure(running: RunningPlugin, error: BaseException | None) -> None:
    raise RunFailedError(f"the plugin {running.name} failed: {running.failure}") from error
