"""The matches of one server: starts them, adds more, and lets each end or fail by itself."""

import asyncio
import contextvars
import logging
import socket
import sys
import traceback
from collections import Counter, deque
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Annotated, Any

from pydantic import Field

from jetfall.server.admin.api import load_libraries
from jetfall.server.admin.directory import MATCH_GAP_S, MatchDirectory
from jetfall.server.admin.overview import Overview
from jetfall.server.admin.plugins import loading_plugins
from jetfall.server.core.stage import Stage
from jetfall.server.core.stats import RunTotals
from jetfall.server.hosting.match import HostedMatch
from jetfall.server.hosting.plan import MatchOptions, MatchPlan
from jetfall.server.hosting.resources import Resources
from jetfall.shared.errors import BadInputError
from jetfall.shared.net.invite import MAX_PORT

MAX_SUMMARIES = 1024  # of the latest matches to end; the totals count every one
_log = logging.getLogger(__name__)

PlannedMatch = tuple[MatchPlan, socket.socket]


class _AddRequest(MatchOptions):
    port: Annotated[int, Field(ge=1, le=MAX_PORT)] | None = None


class MatchSet:
    def __init__(self, resources: Resources) -> None:
        self.directory = MatchDirectory(resources.log)
        self.directory.add_match, self.directory.stop_server = self._add, self.stop
        self.directory.wait_for_end = lambda port: asyncio.wait([self._tasks[port]])
        self.directory.during_all = resources.stages.reading_files_once
        self.on_ports_change: Callable[[list[int]], object] = lambda ports: None
        self._resources, self._ports = resources, resources.options.ports
        self._stdout = sys.stdout
        self._matches: dict[int, HostedMatch] = {}  # also those that are opening or closing
        self._tasks: dict[int, asyncio.Task[None]] = {}
        self._adding = asyncio.Lock()
        self._started, self._is_stopping = 0, False
        self._totals, self._dropped = RunTotals(), Counter[str]()
        self._summaries: deque[dict[str, Any]] = deque(maxlen=MAX_SUMMARIES)

    async def start(self, planned: list[PlannedMatch]) -> None:
        """Returns when all play. It empties the list, so that a match that ends is let go."""
        stages, starts = self._resources.stages, []
        with stages.reading_files_once():
            # No tick can be late yet, so these need no worker.
            first = {plan.maps[0]: stages.load(plan.maps[0]).result() for plan, _ in planned}
            if len(planned) > 1:
                await self._prepare_for_several()
            while planned and not self._is_stopping:
                plan, bound = planned.pop(0)
                starts.append(self._launch(plan, first[plan.maps[0]], bound))
                if planned:
                    await asyncio.sleep(MATCH_GAP_S)
            await asyncio.gather(*starts)

    def stop(self) -> None:
        self._is_stopping = True
        for match in list(self._matches.values()):
            match.stop()

    async def wait(self) -> None:
        """Until the last match has ended."""
        while self._tasks:
            await asyncio.wait(self._tasks.values())
        self._is_stopping = True

    def summary(self) -> dict[str, Any]:
        matches = sorted(self._summaries, key=lambda each: each["port"])
        return {**self._totals.summary(), "dropped": dict(self._dropped), "matches": matches}

    async def _add(self, arguments: Mapping[str, Any]) -> Overview:
        request = _AddRequest.model_validate(arguments)
        stages, planner = self._resources.stages, self._resources.options.planner
        async with self._adding:
            self._ports.check_count(len(self._matches) + 1)
            with ExitStack() as unless_started:
                bound = self._ports.bind_another(request.port, self._matches)
                unless_started.enter_context(bound)
                plan = await loading_plugins(planner.another_match, request, self._started)
                await asyncio.wrap_future(stages.check(plan.maps[1:]))
                stage = await asyncio.shield(asyncio.wrap_future(stages.load(plan.maps[0])))
                await self._prepare_for_several()
                if self._is_stopping:
                    raise BadInputError("the server is stopping")
                started = self._launch(plan, stage, bound)
                unless_started.pop_all()
        return await asyncio.shield(started)

    async def _prepare_for_several(self) -> None:
        await asyncio.to_thread(load_libraries)
        self.directory.has_several = self._resources.stages.uses_worker = True
        self._resources.log.shows_ports = True

    def _launch(
        self, plan: MatchPlan, stage: Stage, bound: socket.socket
    ) -> asyncio.Future[Overview]:
        match = HostedMatch(plan, stage, bound, self._resources)
        self._matches[match.port] = match
        self._started += 1
        started: asyncio.Future[Overview] = asyncio.get_running_loop().create_future()
        run = self._run(match, bound, started)
        self._tasks[match.port] = asyncio.create_task(run, context=contextvars.Context())
        return started

    async def _run(
        self, match: HostedMatch, bound: socket.socket, started: asyncio.Future[Overview]
    ) -> None:
        directory, failure = self.directory, None
        try:
            with bound, self._resources.log.keeping(match.port):
                async with match.opened(directory.has_several) as overview:
                    with directory.listing(overview):
                        self.on_ports_change(list(self._matches))
                        self._announce(overview)
                        started.set_result(overview)
                        await match.play(overview)
        except Exception as error:
            if not started.done():
                started.set_exception(error)
                return
            failure = traceback.format_exception_only(error)[-1].strip()
            directory.note_failure(match.port, match.core.game.settings.name, failure)
            extra = {"fields": {"port": match.port}}
            _log.exception("The match on port %d has failed: %s", match.port, failure, extra=extra)
        finally:
            del self._matches[match.port], self._tasks[match.port]
            self.on_ports_change(list(self._matches))
        self._count(match, failure)

    def _announce(self, overview: Overview) -> None:
        port, line = overview.port, overview.invite
        if self._resources.options.is_supervised:
            print(line, file=self._stdout, flush=True)
        else:
            text = f"Serving on UDP port {port}. A friend joins with:\n  jetfall join {line}"
            self._resources.log.show_secret("serving", text, port=port, invite=line)

    def _count(self, match: HostedMatch, failure: str | None) -> None:
        self._totals.add(match.driver.stats)
        self._dropped.update(match.core.listener.dropped)
        self._summaries.append(match.summary() | {"error": failure})
