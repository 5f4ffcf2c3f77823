"""A server process from start to finish: its sockets, its log, its tools, its signals."""

import asyncio
import logging
import os
import signal
import socket
import sys
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from jetfall.server.admin.api import serving
from jetfall.server.admin.bans import Bans
from jetfall.server.admin.commands import AdminCommands
from jetfall.server.admin.discovery import RunFile, published, this_network
from jetfall.server.admin.endpoint import AdminEndpoint
from jetfall.server.admin.event_log import GameEventLog
from jetfall.server.admin.log import LogHandler, log_event
from jetfall.server.admin.overview import Overview
from jetfall.server.admin.plugins import PluginSetup
from jetfall.server.core.core import ServerCore
from jetfall.server.core.playtest import Playtest
from jetfall.server.core.sessions.manager import SessionManager
from jetfall.server.core.settings import Settings
from jetfall.server.invites import make_invite, with_outside_address
from jetfall.server.map_rotation import MapLoader
from jetfall.server.reachability.options import RouteOptions
from jetfall.server.recorder import Recorder
from jetfall.server.stderr_log import logging_to_stderr
from jetfall.server.udp import UdpServer, clock
from jetfall.server.updates import offer_updates
from jetfall.shared.config import StartConfig
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.invite import Invite, format_invite
from jetfall.shared.recording.retention import Retention

_THREAD_TURN_S = 0.001  # how long a thread that loads a map may keep the tick waiting
_WATCH_BANS_S = 1.0
_STOPPED = "the host stopped the server"


@dataclass(frozen=True)
class HostOptions:
    """What a host decides that is no part of the game."""

    bound: socket.socket
    admin_endpoint: AdminEndpoint
    key: bytes
    bans: Bans
    maps: list[str]  # the rotation, as `--map` names it
    variants: Mapping[str, Mapping[str, float]]
    rotate_variants: bool
    start: StartConfig
    advertise: str | None
    routes: RouteOptions
    plugins: PluginSetup
    duration_s: float | None
    recordings: Path | None
    records_always: bool  # or else only while a person is active
    retention: Retention
    logs_json: bool
    is_supervised: bool  # by a program that reads the invite
    warnings: Sequence[str]  # from before there was a log


async def host(settings: Settings, options: HostOptions) -> dict[str, Any]:
    """Serve until the duration ends or a signal comes. Returns the run's metrics."""
    settings = replace(settings, forced_mode=options.plugins.mode)
    core = ServerCore(settings, options.key, os.urandom, clock())
    server = UdpServer(core, options.bound)
    endpoint, address = options.admin_endpoint, options.bound.getsockname()
    invite = make_invite(address, options.advertise, core.listener.public_key, settings.password)
    run_file = RunFile(address[1], endpoint.url, endpoint.token, this_network())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: server.stop(_STOPPED))
    sys.setswitchinterval(_THREAD_TURN_S)
    async with AsyncExitStack() as stack:
        log = stack.enter_context(logging_to_stderr(options.logs_json, _secrets(invite, endpoint)))
        playtest = Playtest(core, options.variants, options.rotate_variants, options.start)
        admin = AdminCommands(core, playtest, options.bans, options.maps)
        event_log = GameEventLog(core.game)
        stack.enter_context(closing(MapLoader(core.game, options.maps, _warn)))
        admin.stop_server = lambda: server.stop(_STOPPED)
        stack.callback(options.bans.retry_saving)
        stack.callback(asyncio.create_task(_watch_bans(options.bans, core.session_manager)).cancel)
        if options.recordings:
            recorder = Recorder(
                core, options.recordings, options.records_always, _warn, options.retention
            )
            stack.callback(recorder.close)
        stack.enter_context(closing(admin.plugins.start(options.plugins, options.maps)))
        await stack.enter_async_context(
            serving(Overview(admin, server.stats, event_log, log), endpoint)
        )
        stack.enter_context(published(run_file, _warn))
        for warning in options.warnings:
            _warn(warning)
        offer_updates(core.listener, _warn)
        invite = await _open_routes(stack, server, invite, options, log)
        _announce(log, invite, run_file, options)
        event_log.on_match_start()
        await server.run(None if options.duration_s is None else round(options.duration_s / TICK_S))
        event_log.on_match_ending()
        log_event("stop", f"Stopped after {core.ticks_run} ticks", ticks=core.ticks_run)
    return server.summary()


async def _open_routes(
    stack: AsyncExitStack,
    server: UdpServer,
    invite: Invite,
    options: HostOptions,
    log: LogHandler,
) -> Invite:
    """Returns the invite with the routes that the host has asked for. Only those are imported."""
    routes, (host, port) = options.routes, options.bound.getsockname()[:2]
    invite = replace(invite, relay=routes.relay)
    if routes.relay_address:
        from jetfall.server.reachability.relay_registration import register

        register(server, options.bound, routes.relay_address, options.key, invite.port)
    if routes.lan_hosts:
        from jetfall.server.reachability.lan_announcement import announced

        name = server.core.game.settings.name
        await stack.enter_async_context(
            announced(name, routes.lan_hosts, port, bool(invite.password))
        )
    if not routes.opens_port:
        return invite
    from jetfall.server.reachability.port_mapping import PortMapping

    def show_new_invite() -> None:
        line = format_invite(with_outside_address(invite, mapping.outside))
        text = f"The outside address has changed. A friend now joins with:\n  jetfall join {line}"
        log.show_secret("serving", text, port=port, invite=line)

    mapping = PortMapping(host, port)
    mapping.on_move = show_new_invite
    await stack.enter_async_context(mapping.held())
    return with_outside_address(invite, mapping.outside)


def _secrets(invite: Invite, endpoint: AdminEndpoint) -> tuple[str, ...]:
    as_in_invite = format_invite(invite).rpartition("/")[2] if invite.password else ""
    return invite.password, as_in_invite, endpoint.token


def _announce(log: LogHandler, invite: Invite, run_file: RunFile, options: HostOptions) -> None:
    line, port = format_invite(invite), run_file.game_port
    if options.is_supervised:
        print(line, flush=True)
    else:
        text = f"Serving on UDP port {port}. A friend joins with:\n  jetfall join {line}"
        log.show_secret("serving", text, port=port, invite=line)
    text = f"Your admin page (keep it to yourself):\n  {run_file.page_url}"
    log.show_secret("page", text, url=run_file.page_url)
    if options.recordings:
        when = "every match" if options.records_always else "while a person is active"
        log_event("notice", f"Recording {when}, in {options.recordings}")
    if not options.admin_endpoint.is_local:
        text = "The admin page listens beyond loopback, unencrypted; let no stranger reach its port"
        log_event("notice", text)


def _warn(text: str) -> None:
    log_event("warning", text, logging.WARNING)


async def _watch_bans(bans: Bans, session_manager: SessionManager) -> None:
    """A ban made on another server of this home also ends a visit here."""
    enforced = None
    while True:
        await asyncio.sleep(_WATCH_BANS_S)
        bans.retry_saving()
        if session_manager.sessions and (current := bans.current()) is not enforced:
            enforced = current
            for session in list(session_manager.sessions.values()):
                if refusal := bans.refusal(session.connection, session.hello):
                    session_manager.kick(session, refusal)
