"""Asks whether to fetch the server's newer build, and restarts the kit on it."""

import logging
import os
import time
from concurrent.futures import Future
from pathlib import Path

from jetfall.client.sources.live import LiveMatch
from jetfall.client.sources.match_source import MatchSource
from jetfall.client.updates.download import NewKitNeededError
from jetfall.client.updates.fetch import UpdateFetcher
from jetfall.client.updates.upgrade_line import upgrade_advice
from jetfall.client.view.background import in_background
from jetfall.client.view.context import AppContext, Page, Screen
from jetfall.client.view.palette import ACCENT, MUTED, WELL
from jetfall.client.view.screens.match import MatchScreen
from jetfall.client.view.ui.widgets import Box
from jetfall.shared.builds.installed import WARNING_VARIABLE, Kit, request_restart, running_kit
from jetfall.shared.builds.signed import Manifest
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.connection import Connection
from jetfall.shared.net.disconnect import DisconnectKind
from jetfall.shared.net.invite import format_invite

_TRIAL_FRAMES = 30  # that an update must draw in a match, to be kept
_IGNORE_INPUT_S = 0.5  # a click or key that was meant for the match is no answer
_QUESTION = (
    "The server runs a newer build, {version}. It is signed by whoever made your kit, and will "
    "run on this computer as their program.\nFetch it ({size:.1f} MB) and rejoin?"
)
_log = logging.getLogger(__name__)


class OutdatedKitError(RunFailedError):
    def __init__(self, reason: str, page: Page) -> None:
        super().__init__(reason)
        self.page = page


class Updater:
    """Follows the match that was joined last, and opens the update page when there is cause."""

    def __init__(self, context: AppContext) -> None:
        self.kit = running_kit()
        self._context = context
        self._match: LiveMatch | None = None
        self._join_arguments: list[str] = []
        self._checked: Connection | None = None
        self._waiting: UpdatePage | None = None
        self._shown = ""  # the last offer that interrupted a match
        self._frames = 0
        if warning := os.environ.get(WARNING_VARIABLE):
            context.warn(warning)

    def follow(self, match: MatchSource, name: str | None, spectate: bool) -> None:
        assert isinstance(match, LiveMatch)
        self._match = match
        self._join_arguments = ["join", format_invite(match.invite)]
        self._join_arguments += [f"--name={name}"] * bool(name) + ["--spectate"] * spectate

    def poll(self, screen: Screen) -> None:
        """A build that changes no rule lets the player in, so it is asked for after each join."""
        if not (self.kit and isinstance(screen, MatchScreen) and screen.view):
            return
        self._frames += 1
        if self._frames == _TRIAL_FRAMES:
            self.kit.keep_running_build()
        if not (match := self._followed(screen)):
            return
        connection = match.core.dialer.connection
        if connection and connection is not self._checked:
            self._checked, self._waiting = connection, self._page(self.kit, match)
        if self._waiting and self._waiting.check.done() and not self._context.pages:
            page, self._waiting = self._waiting, None
            error = page.check.exception()
            offer = str(error or page.check.result().client_digest)
            if isinstance(error, NewKitNeededError | None) and offer != self._shown:
                self._shown = offer
                self._context.open(page)

    def explain(self, screen: Screen, error: Exception, is_fatal: bool) -> Exception:
        """Adds the remedy to a refusal for the version."""
        match = self._followed(screen)
        ending = match.core.disconnect if match else None
        if not (match and ending and ending.kind is DisconnectKind.WRONG_VERSION):
            return error
        if self.kit:
            return OutdatedKitError(str(error), self._page(self.kit, match))
        advice = upgrade_advice()
        if not is_fatal:  # the terminal is where it is needed, and a fatal error goes there
            _log.warning(advice)
        return RunFailedError(f"{error} {advice}")

    def _followed(self, screen: Screen) -> LiveMatch | None:
        is_shown = isinstance(screen, MatchScreen) and screen.source is self._match
        return self._match if is_shown else None

    def _page(self, kit: Kit, match: LiveMatch) -> "UpdatePage":
        return UpdatePage(UpdateFetcher(kit, match.invite), self._join_arguments)


class UpdatePage:
    def __init__(self, fetcher: UpdateFetcher, join_arguments: list[str]) -> None:
        self._fetcher, self._join_arguments = fetcher, join_arguments
        self.check: Future[Manifest] = in_background(fetcher.check)
        self._fetch: Future[Path] | None = None
        self._asked_at: float | None = None

    def __call__(self, context: AppContext) -> None:
        try:
            if not self.check.done():
                self._wait(context, "Asking the server for its build.")
            elif self._fetch is None:
                self._ask(context, self.check.result())
            elif not self._fetch.done():
                self._wait(context, "Fetching the update.")
            else:
                request_restart(self._fetch.result(), self._join_arguments)
                _show(context, "Restarting.")
                context.quit()
        except (BadInputError, RunFailedError) as error:
            button = _show(context, f"{error}\nYour game is unchanged.").foot(200)
            if context.ui.button("OK", button):
                context.back()
            elif self._fetch and context.ui.button("Try again", button.column(-1)):
                self._fetch = in_background(self._fetcher.fetch)

    def _ask(self, context: AppContext, offered: Manifest) -> None:
        question = _QUESTION.format(version=offered.version, size=offered.archive_bytes / 1e6)
        button = _show(context, question).foot(200)
        self._asked_at = self._asked_at or time.perf_counter()
        if time.perf_counter() - self._asked_at < _IGNORE_INPUT_S:
            context.ui.key = ""
        # The first has the focus, so Space, which also glides, agrees to nothing.
        declines = context.ui.button("Not now", button.column(-1))
        if context.ui.button("Update and rejoin", button):
            self._fetch = in_background(self._fetcher.fetch)
        elif declines:
            context.back()

    def _wait(self, context: AppContext, text: str) -> None:
        inside = _show(context, text)
        bar = Box(inside.x, inside.y + 50, inside.width, 6)
        context.canvas.rect(*bar, WELL)
        context.canvas.rect(*bar._replace(width=bar.width * self._fetcher.share_received), ACCENT)
        if context.ui.key == "ESCAPE":  # the app closes the page
            self._fetcher.is_cancelled = True
        elif context.ui.button("Cancel", inside.foot(200).column(-1)):
            self._fetcher.is_cancelled = True
            context.back()


def _show(context: AppContext, text: str) -> Box:
    return context.ui.message("Update", [(text, MUTED)], 680)
