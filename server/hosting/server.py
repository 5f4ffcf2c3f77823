"""A server process from start to finish: its log, its admin page, its signals, its matches."""

import asyncio
import gc
import signal
import sys
from contextlib import AsyncExitStack, closing
from typing import Any, NamedTuple

from jetfall.server.admin.api import serving
from jetfall.server.admin.bans import Bans
from jetfall.server.admin.directory import MatchDirectory, MatchFailure
from jetfall.server.admin.discovery import RunFile, published, this_network
from jetfall.server.admin.log import LogHandler, log_event, log_warning
from jetfall.server.hosting.match_set import MatchSet, PlannedMatch
from jetfall.server.hosting.resources import HostOptions, Resources, SharedRetention
from jetfall.server.hosting.stages import StageCache
from jetfall.server.plugins.isolation import MAX_CALL_S
from jetfall.server.stderr_log import logging_to_stderr
from jetfall.server.ticker import Ticker
from jetfall.server.updates import find_update
from jetfall.shared.user_code.watchdog import Watchdog

_THREAD_TURN_S = 0.001  # how long another thread may keep a tick waiting
_WATCH_BANS_S = 1.0


class RunResult(NamedTuple):
    metrics: dict[str, Any]
    failures: list[MatchFailure]


async def host(planned: list[PlannedMatch], options: HostOptions) -> RunResult:
    """Serve until every match has ended, or a signal comes."""
    endpoint = options.admin_endpoint
    run_file = RunFile(planned[0][1].getsockname()[1], endpoint.url, endpoint.token, this_network())
    sys.setswitchinterval(_THREAD_TURN_S)
    async with AsyncExitStack() as stack:
        log = stack.enter_context(logging_to_stderr(options.logs_json, [endpoint.token]))
        matches = MatchSet(await _open_resources(stack, options, log))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: matches.stop())
        stack.callback(options.bans.retry_saving)
        stack.callback(asyncio.create_task(_watch_bans(options.bans, matches.directory)).cancel)
        await stack.enter_async_context(serving(matches.directory, endpoint))
        matches.on_ports_change = stack.enter_context(published(run_file, log_warning))
        for warning in options.warnings:
            log_warning(warning)
        gc.freeze()  # what exists by now lives for good, so no collection need walk it
        try:
            await matches.start(planned)
            _announce(log, run_file, options)
        except BaseException:
            matches.stop()
            raise
        finally:
            await matches.wait()
    return RunResult(matches.summary(), list(matches.directory.failures))


async def _open_resources(
    stack: AsyncExitStack, options: HostOptions, log: LogHandler
) -> Resources:
    lan = watchdog = None
    if options.routes.lan_hosts:
        from jetfall.server.reachability.lan_announcement import announcing

        lan = await stack.enter_async_context(announcing(options.routes.lan_hosts))
    if options.planner.plugins:
        watchdog = stack.enter_context(closing(Watchdog(MAX_CALL_S)))
    stages = stack.enter_context(closing(StageCache()))
    retention, update = SharedRetention(options.retention), find_update(log_warning)
    return Resources(options, log, Ticker(), stages, retention, watchdog, update, lan)


def _announce(log: LogHandler, run_file: RunFile, options: HostOptions) -> None:
    text = f"Your admin page (keep it to yourself):\n  {run_file.page_url}"
    log.show_secret("page", text, url=run_file.page_url)
    if options.recordings:
        when = "every match" if options.records_always else "while a person is active"
        log_event("notice", f"Recording {when}, in {options.recordings}")
    if not options.admin_endpoint.is_local:
        text = "The admin page listens beyond loopback, unencrypted; let no stranger reach its port"
        log_event("notice", text)


async def _watch_bans(bans: Bans, directory: MatchDirectory) -> None:
    """A ban made in another match, or on another server of this home, also ends a visit here."""
    enforced = None
    while True:
        await asyncio.sleep(_WATCH_BANS_S)
        bans.retry_saving()
        visited = [each for each in directory.overviews() if each.has_people]
        if visited and (current := bans.current()) is not enforced:
            enforced = current
            for overview in visited:
                with directory.log.about(overview.port):
                    overview.admin.enforce_bans()
                await asyncio.sleep(0)
