"""A server process from start to finish: its sockets, its log, its tools, its signals."""

import asyncio
import logging
import os
import signal
import socket
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from jetfall.server.admin.api import serving
from jetfall.server.admin.bans import Bans
from jetfall.server.admin.contact import Contact, published, this_network
from jetfall.server.admin.desk import Desk
from jetfall.server.admin.door import Door
from jetfall.server.admin.journal import Journal
from jetfall.server.admin.log import Log, log_event
from jetfall.server.admin.overview import Overview
from jetfall.server.core.core import ServerCore
from jetfall.server.core.lobby import Lobby
from jetfall.server.core.playtest import Playtest
from jetfall.server.core.settings import Settings
from jetfall.server.invites import make_invite
from jetfall.server.recorder import Recorder
from jetfall.server.rotation import MapLoader
from jetfall.server.udp import UdpServer, clock
from jetfall.shared.config import Start
from jetfall.shared.limits import TICK_S
from jetfall.shared.net.invite import Invite, format_invite
from jetfall.shared.recording.retention import Retention

_THREAD_TURN_S = 0.001  # how long a thread that loads a map may keep the tick waiting
_WATCH_BANS_S = 1.0
_STOPPED = "the host stopped the server"


@dataclass(frozen=True)
class Hosting:
    """What a host decides that is no part of the game."""

    bound: socket.socket
    door: Door
    key: bytes
    bans: Bans
    maps: list[str]  # the rotation, as `--map` names it
    variants: Mapping[str, Mapping[str, float]]
    rotate_variants: bool
    start: Start
    advertise: str | None
    duration_s: float | None
    recordings: Path | None
    records_always: bool  # or else only while a person is active
    retention: Retention
    logs_json: bool
    is_supervised: bool  # by a program that reads the invite
    warnings: Sequence[str]  # from before there was a log


async def host(settings: Settings, hosting: Hosting) -> dict[str, Any]:
    """Serve until the duration ends or a signal comes. Returns the run's figures."""
    core = ServerCore(settings, hosting.key, os.urandom, clock())
    server = UdpServer(core, hosting.bound)
    door, address = hosting.door, hosting.bound.getsockname()
    invite = make_invite(address, hosting.advertise, core.listener.public_key, settings.password)
    contact = Contact(address[1], door.url, door.token, this_network())
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: server.stop(_STOPPED))
    sys.setswitchinterval(_THREAD_TURN_S)
    async with AsyncExitStack() as stack:
        log = stack.enter_context(_logging(hosting.logs_json, invite, door))
        playtest = Playtest(core, hosting.variants, hosting.rotate_variants, hosting.start)
        desk, journal = Desk(core, playtest, hosting.bans, hosting.maps), Journal(core.game)
        stack.enter_context(closing(MapLoader(core.game, hosting.maps, _warn)))
        desk.stop_server = lambda: server.stop(_STOPPED)
        stack.callback(hosting.bans.retry_saving)
        stack.callback(asyncio.create_task(_watch_bans(hosting.bans, core.lobby)).cancel)
        if hosting.recordings:
            recorder = Recorder(
                core, hosting.recordings, hosting.records_always, _warn, hosting.retention
            )
            stack.callback(recorder.close)
        await stack.enter_async_context(serving(Overview(desk, server.figures, journal, log), door))
        stack.enter_context(published(contact, _warn))
        for warning in hosting.warnings:
            _warn(warning)
        _announce(log, invite, contact, hosting)
        journal.on_match_start()
        await server.run(None if hosting.duration_s is None else round(hosting.duration_s / TICK_S))
        journal.on_match_ending()
        log_event("stop", f"Stopped after {core.ticks_run} ticks", ticks=core.ticks_run)
    return server.summary()


@contextmanager
def _logging(as_json: bool, invite: Invite, door: Door) -> Iterator[Log]:
    as_in_invite = format_invite(invite).rpartition("/")[2] if invite.password else ""
    # Not `sys.stderr` itself: a writer stuck on a full pipe would hold its lock at exit.
    stream = open(  # noqa: SIM115
        sys.stderr.fileno(), "w", -1, sys.stderr.encoding, "backslashreplace", closefd=False
    )
    with closing(Log(stream, as_json, (invite.password, as_in_invite, door.token))) as log:
        logging.root.addHandler(log)
        logging.captureWarnings(True)
        try:
            yield log
        finally:
            logging.root.removeHandler(log)


def _announce(log: Log, invite: Invite, contact: Contact, hosting: Hosting) -> None:
    line, port = format_invite(invite), contact.game_port
    if hosting.is_supervised:
        print(line, flush=True)
    else:
        text = f"Serving on UDP port {port}. A friend joins with:\n  jetfall join {line}"
        log.show_secret("serving", text, port=port, invite=line)
    text = f"Your admin page (keep it to yourself):\n  {contact.page_url}"
    log.show_secret("page", text, url=contact.page_url)
    if hosting.recordings:
        when = "every match" if hosting.records_always else "while a person is active"
        log_event("notice", f"Recording {when}, in {hosting.recordings}")
    if not hosting.door.is_local:
        text = "The admin page listens beyond loopback, unencrypted; let no stranger reach its port"
        log_event("notice", text)


def _warn(text: str) -> None:
    log_event("warning", text, logging.WARNING)


async def _watch_bans(bans: Bans, lobby: Lobby) -> None:
    """A ban made on another server of this home also ends a visit here."""
    enforced = None
    while True:
        await asyncio.sleep(_WATCH_BANS_S)
        bans.retry_saving()
        if lobby.sessions and (current := bans.current()) is not enforced:
            enforced = current
            for session in list(lobby.sessions.values()):
                if refusal := bans.refusal(session.connection, session.hello):
                    lobby.expel(session, refusal)
