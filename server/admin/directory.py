"""A server's matches as the host sees them: finds one by its port, or acts on them all."""

import asyncio
import secrets
from collections import deque
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, NamedTuple

from jetfall.server.admin.commands import Outcome, refusing_bad_arguments
from jetfall.server.admin.log import LogHandler, log_event
from jetfall.server.admin.overview import Overview
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import TICK_S

# From one match to the next, when all start or change. It keeps their heavy ticks apart.
MATCH_GAP_S = TICK_S / 2
KEPT_FAILURES = 20
ALL = "all"


class NoSuchMatchError(BadInputError):
    pass


class MatchFailure(NamedTuple):
    port: int
    name: str
    error: str


class MatchDirectory:
    def __init__(self, log: LogHandler) -> None:
        self.log = log
        self.run = secrets.token_hex(8)  # tells a restart apart
        self.has_several = False  # or has had
        self.failures: deque[MatchFailure] = deque(maxlen=KEPT_FAILURES)
        self.failure_count = 0
        # Set by whoever runs the matches.
        self.add_match: Callable[[Mapping[str, Any]], Awaitable[Overview]] = _cannot_add
        self.stop_server: Callable[[], None] = lambda: None
        self.wait_for_end: Callable[[int], Awaitable[object]] = lambda port: asyncio.sleep(0)
        self.during_all: Callable[[], AbstractContextManager[None]] = nullcontext
        self._overviews: dict[int, Overview] = {}

    @contextmanager
    def listing(self, overview: Overview) -> Iterator[None]:
        self._overviews[overview.port] = overview
        try:
            yield
        finally:
            del self._overviews[overview.port]

    def note_failure(self, port: int, name: str, error: str) -> None:
        self.failures.append(MatchFailure(port, name, self.log.clean(error)))
        self.failure_count += 1

    def overviews(self) -> list[Overview]:
        """In the order of their start."""
        return list(self._overviews.values())

    def find(self, port: str | None) -> Overview:
        """With no port, the only match."""
        running = self._overviews
        if port is None and len(running) == 1:
            return next(iter(running.values()))
        if port is None and running:
            choice = "choose one of `jetfall admin matches` with --port, or give --all"
            raise BadInputError(f"this server runs {len(running)} matches; {choice}")
        if port == ALL:
            raise BadInputError("this is for one match at a time; choose one with --port")
        for each in running.values():
            if str(each.port) == port:
                return each
        raise NoSuchMatchError(f"no match is running{f' on port {port:.20}' if port else ''}")

    def table(self) -> dict[str, Any]:
        return {
            "run": self.run,
            "matches": [overview.row() for overview in self.overviews()],
            "failures": [failure._asdict() for failure in self.failures],
        }

    async def act(self, action: str, port: str | None, arguments: Mapping[str, Any]) -> Outcome:
        """With no port, `stop` and `cancel_stop` are for the whole server."""
        is_for_all = port == ALL or (port is None and action in ("stop", "cancel_stop"))
        if action == "unban" and self._overviews:  # the matches share their bans
            return await self.overviews()[0].admin.act(action, arguments)
        if not (is_for_all and self.has_several):
            return await self._act_on(self.find(None if is_for_all else port), action, arguments)
        if action == "stop" and arguments in ({}, {"after_match": False}):
            self.stop_server()
            log_event("admin", message := "Stopping the server", action=action)
            return {"message": message}
        with self.during_all():
            return await self._act_on_all(action, arguments)

    async def add(self, arguments: Mapping[str, Any]) -> Outcome:
        with refusing_bad_arguments():
            added = await self.add_match(arguments)
        name = added.admin.core.game.settings.name
        log_event("admin", message := f"Added {name} on port {added.port}", action="add")
        return {"message": message, "port": added.port, "invite": added.invite}

    async def remove(self, port: str | None, arguments: Mapping[str, Any]) -> Outcome:
        """Unless the match is to finish first, it has ended when this returns."""
        overview = self.find(port)
        if all(each is overview or each.admin.is_stopping for each in self.overviews()):
            raise BadInputError("no other match would be left; stop the server instead")
        await self._act_on(overview, "stop", arguments)
        if arguments.get("after_match"):
            return {"message": f"The match on port {overview.port} will be removed when it ends"}
        await self.wait_for_end(overview.port)
        return {"message": f"Removed the match on port {overview.port}"}

    async def _act_on(
        self, overview: Overview, action: str, arguments: Mapping[str, Any]
    ) -> Outcome:
        if self.has_several:
            overview.admin.subject = f"port {overview.port}"
        with self.log.about(overview.port):
            return await overview.admin.act(action, arguments)

    async def _act_on_all(self, action: str, arguments: Mapping[str, Any]) -> Outcome:
        """A refusal in one does not keep it from the rest, and is raised at the end."""
        done, refusals = {}, {}
        for overview in self.overviews():
            try:
                done[overview.port] = await self._act_on(overview, action, arguments)
            except BadInputError as error:
                refusals[overview.port] = error
            await asyncio.sleep(MATCH_GAP_S)
        count = f"{len(done)} of {len(done) + len(refusals)} matches"
        for port, refusal in refusals.items():
            raise BadInputError(f"done in {count}; on port {port}, {refusal}")
        messages = {outcome["message"] for outcome in done.values()}
        message = f"{messages.pop() if len(messages) == 1 else 'Done'}, in {count}"
        return {"message": message, "matches": [{"port": p, **each} for p, each in done.items()]}


async def _cannot_add(arguments: Mapping[str, Any]) -> Overview:
    raise BadInputError("this server cannot add a match")
