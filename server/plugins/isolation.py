"""Calls one plugin so that neither its errors nor its slowness harm the match."""

import io
import sys
from collections.abc import Callable
from typing import Any

from jetfall.server.admin.log import MAX_TEXT_CHARS
from jetfall.server.plugins.api import PluginApi
from jetfall.server.plugins.loading import NamedPlugin
from jetfall.server.plugins.plugin import hooks_of
from jetfall.server.plugins.services import PluginServices, Registrations
from jetfall.shared.net.limits import Rate
from jetfall.shared.net.token_bucket import TokenBucket
from jetfall.shared.user_code.loading import describe_error
from jetfall.shared.user_code.watchdog import Watchdog

Clock = Callable[[], float]

TICK_BUDGET_S = 0.004
OVERRUN_S = Rate(burst=0.5, per_s=0.005)  # time past the budget that is put up with
MAX_CALL_S = 1.0
_MAX_CHARGE_S = 0.2  # for one tick, since one stall may be the machine's


class _LogStream(io.TextIOBase):
    """Takes what a plugin prints: standard output is for results, and writing to it can block."""

    def __init__(self, log: Callable[[str], None]) -> None:
        self._log, self._unfinished = log, ""

    def write(self, text: str) -> int:
        *lines, rest = (self._unfinished + text).split("\n")
        self._unfinished = rest[:MAX_TEXT_CHARS]
        for line in lines:
            self._log(line)
        return len(text)


class RunningPlugin:
    def __init__(
        self,
        named: NamedPlugin,
        services: PluginServices,
        clock: Clock,
        watchdog: Watchdog | None,
        on_failure: Callable[["RunningPlugin", BaseException | None], None],
    ) -> None:
        self.name, self.plugin, self.file = named
        self.own = Registrations(self.name)
        self.hooks = hooks_of(self.plugin)
        self.plugin.server = self.api = PluginApi(services, self.own)
        self._output = _LogStream(self.api.log)
        self.failure: str | None = None
        self.total_s = 0.0
        self._services, self._clock, self._watchdog = services, clock, watchdog
        self._on_failure = on_failure
        self._overruns = TokenBucket(OVERRUN_S)
        self._update, self._spent_s = -1, 0.0

    def call_hook(self, hook: str, *arguments: object) -> Any:
        return self.call(getattr(self.plugin, hook), *arguments) if hook in self.hooks else None

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        """None if the plugin is off, or fails now."""
        if not self.own.is_active:
            return None
        # An action can lead to a `check_` hook. The outer call's timing covers that too.
        services, began = self._services, self._clock()
        was_calling, services.is_calling = services.is_calling, True
        stdout, sys.stdout = sys.stdout, self._output
        watchdog = None if was_calling else self._watchdog
        try:
            result = watchdog.call(function, arguments) if watchdog else function(*arguments)
        except KeyboardInterrupt:
            raise
        except BaseException as error:
            self._fail(describe_error(error, self.file), error)
            return None
        finally:
            services.is_calling, sys.stdout = was_calling, stdout
        if not was_calling:
            self._charge(self._clock() - began)
        return result

    def _charge(self, elapsed_s: float) -> None:
        if self._update != self._services.updates:
            self._update, self._spent_s = self._services.updates, 0.0
        charged_s = _overrun_s(self._spent_s)
        self._spent_s += elapsed_s
        self.total_s += elapsed_s
        owed_s = _overrun_s(self._spent_s) - charged_s
        if owed_s and not self._overruns.take(self._services.now, owed_s):
            budget_ms, spent_ms = 1000 * TICK_BUDGET_S, 1000 * self._spent_s
            self._fail(f"it keeps overrunning its {budget_ms:g} ms a tick: {spent_ms:.0f} ms", None)

    def _fail(self, problem: str, error: BaseException | None) -> None:
        if self.own.is_active:
            self.failure, self.own.is_active = problem, False
            self._on_failure(self, error)


def _overrun_s(spent_s: float) -> float:
    return min(max(0.0, spent_s - TICK_BUDGET_S), _MAX_CHARGE_S)
