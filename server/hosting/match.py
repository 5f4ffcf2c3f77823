"""One match of a server: its core and port, with its admin tools, recorder, plugins and routes."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager, closing
from dataclasses import replace
from typing import Any

from jetfall.server.admin.commands import AdminCommands
from jetfall.server.admin.event_log import GameEventLog
from jetfall.server.admin.log import log_event, log_warning
from jetfall.server.admin.overview import Overview
from jetfall.server.core.core import ServerCore
from jetfall.server.core.playtest import Playtest
from jetfall.server.core.stage import Stage
from jetfall.server.hosting.plan import MatchPlan
from jetfall.server.hosting.resources import Resources
from jetfall.server.invites import make_invite, with_outside_address
from jetfall.server.map_rotation import MapLoader
from jetfall.server.recorder import Recorder
from jetfall.server.udp import UdpServer, clock
from jetfall.shared.net.invite import Invite, format_invite

STOPPED = "the host stopped the server"


class HostedMatch:
    """It takes over the socket. Its log lines must come from inside `log.keeping(port)`."""

    def __init__(
        self, plan: MatchPlan, stage: Stage, bound: socket.socket, resources: Resources
    ) -> None:
        options = resources.options
        password = options.password if plan.password is None else plan.password
        settings = replace(plan.settings, stages=(stage,), password=password)
        self.core = ServerCore(settings, options.key, os.urandom, clock())
        self.driver = UdpServer(self.core, bound, resources.ticker)
        self.address = bound.getsockname()
        self.port: int = self.address[1]
        self._plan, self._bound, self._resources = plan, bound, resources
        self._invite = make_invite(
            self.address,
            options.ports.advertised(self.port),
            self.core.listener.public_key,
            password,
        )
        resources.log.hide(*_secrets(self._invite))

    def stop(self) -> None:
        self.driver.stop(STOPPED)

    def summary(self) -> dict[str, Any]:
        settings = self.core.game.settings
        identity = {"port": self.port, "name": settings.name, "seed": settings.seed}
        return identity | self.driver.summary()

    @asynccontextmanager
    async def opened(self, labels_recordings: bool) -> AsyncIterator[Overview]:
        """Ready to play, and reachable."""
        core, plan, resources = self.core, self._plan, self._resources
        async with AsyncExitStack() as stack:
            playtest = Playtest(core, plan.variants, plan.rotate_variants, plan.start)
            admin = AdminCommands(core, playtest, resources.options.bans, plan.maps)
            admin.stop_server, admin.load_stage = self.stop, self._load_stage
            event_log = GameEventLog(core.game)
            MapLoader(core.game, plan.maps, resources.stages.load, log_warning)
            self._record(stack, f"{self.port}" if labels_recordings else "")
            admin.plugins.host.watchdog = resources.watchdog
            stack.enter_context(closing(admin.plugins.start(plan.plugins, plan.maps)))
            if resources.update:
                resources.update.offer_on(core.listener)
            history = resources.log.history_of(self.port)
            overview = Overview(admin, self.driver.stats, event_log, history, self.port)
            overview.invite = format_invite(await self._open_routes(stack, overview))
            yield overview

    async def play(self, overview: Overview) -> None:
        overview.event_log.on_match_start()
        await self.driver.run(self._plan.ticks)
        overview.event_log.on_match_ending()
        log_event("stop", f"Stopped after {self.core.ticks_run} ticks", ticks=self.core.ticks_run)

    async def _load_stage(self, spec: str) -> Stage:
        return await asyncio.shield(asyncio.wrap_future(self._resources.stages.load(spec)))

    def _record(self, stack: AsyncExitStack, label: str) -> None:
        options, retention = self._resources.options, self._resources.retention
        if folder := options.recordings:
            always = options.records_always
            recorder = Recorder(self.core, folder, always, log_warning, retention, label)
            stack.push_async_callback(asyncio.to_thread, recorder.close)  # it waits for the disk

    async def _open_routes(self, stack: AsyncExitStack, overview: Overview) -> Invite:
        """Returns the invite with the routes that the host asked for. Only those are imported."""
        options, lan = self._resources.options, self._resources.lan
        invite = replace(self._invite, relay=options.routes.relay)
        if relay := options.routes.relay_address:
            from jetfall.server.reachability.relay_registration import register

            register(self.driver, self._bound, relay, options.key, invite.port)
        if lan:
            name = self.core.game.settings.name
            await stack.enter_async_context(lan.announced(name, self.port, bool(invite.password)))
        if not options.routes.opens_port:
            return invite
        from jetfall.server.reachability.port_mapping import PortMapping

        def show_new_invite() -> None:
            line = overview.invite = format_invite(with_outside_address(invite, mapping.outside))
            text = "The outside address has changed. A friend now joins with:\n  jetfall join"
            self._resources.log.show_secret(
                "serving", f"{text} {line}", port=self.port, invite=line
            )

        mapping = PortMapping(self.address[0], self.port)
        mapping.on_move = show_new_invite
        await stack.enter_async_context(mapping.held())
        return with_outside_address(invite, mapping.outside)


def _secrets(invite: Invite) -> tuple[str, ...]:
    as_in_invite = format_invite(invite).rpartition("/")[2] if invite.password else ""
    return invite.password, as_in_invite
