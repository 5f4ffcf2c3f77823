"""A live server's plugins: loading them at the start, and again when the host asks."""

import asyncio
import sys
from collections.abc import Awaitable, Callable, Sequence
from contextlib import redirect_stdout
from functools import cached_property
from typing import Any, NamedTuple, Self, TypeVar

from jetfall.server.admin.log import log_event
from jetfall.server.core.core import ServerCore
from jetfall.server.plugins.built_in import built_in_plugins
from jetfall.server.plugins.host import PluginHost
from jetfall.server.plugins.loading import NamedPlugin, load_plugins, required_mode
from jetfall.server.plugins.services import named_maps
from jetfall.shared.config import ServerSettings
from jetfall.shared.errors import BadInputError
from jetfall.shared.sim.enums import Mode

Result = TypeVar("Result")

_loading = asyncio.Lock()


async def loading_plugins(load: Callable[..., Result], *arguments: object) -> Result:
    """Calls a function that loads plugins, on a thread, and one at a time in the process."""
    async with _loading:
        # The thread and the hooks both redirect it, and might otherwise not put it back.
        with redirect_stdout(sys.stderr):
            return await asyncio.to_thread(load, *arguments)


class PluginSetup(NamedTuple):
    """Made before the server is, so that a bad plugin is refused at once."""

    specs: Sequence[str]
    loaded: Sequence[NamedPlugin]
    settings: ServerSettings  # which choose the built-in plugins

    @classmethod
    def load(cls, specs: Sequence[str], settings: ServerSettings) -> Self:
        return cls(specs, load_plugins(specs), settings)

    @property
    def mode(self) -> Mode | None:
        return required_mode(each.plugin for each in self.loaded)


class PluginAdmin:
    def __init__(self, core: ServerCore, change_map: Callable[[str], Awaitable[object]]) -> None:
        self.setup = PluginSetup((), (), ServerSettings())
        self._core, self._change_map = core, change_map
        self._map_changes: set[asyncio.Task[None]] = set()

    @cached_property
    def host(self) -> PluginHost:
        return PluginHost.on(self._core)

    def start(self, setup: PluginSetup, rotation: Sequence[str]) -> Self:
        self.setup, services = setup, self.host.services
        services.maps, services.change_map = named_maps(rotation), self._begin_map_change
        self.host.load([*setup.loaded, *built_in_plugins(setup.settings)])
        for each in setup.loaded:
            log_event("plugin", f"Loaded the plugin {each.name}", plugin=each.name)
        return self

    def close(self) -> None:
        self.host.close()

    async def reload(self) -> list[str]:
        """If any file fails to load, all the old plugins go on. Returns the names."""
        if not self.setup.specs:
            raise BadInputError("this server was started with no --plugin")
        loaded = await loading_plugins(load_plugins, self.setup.specs)
        self.host.load(loaded, replacing=[each for each in self.host.plugins if each.file])
        for each in self.host.plugins:
            if each.file and each.failure:
                raise BadInputError(f"the plugin {each.name} was switched off: {each.failure}")
        return [each.name for each in loaded]

    def rows(self) -> list[dict[str, Any]]:
        return [
            {
                "name": each.name,
                "state": f"off: {each.failure}" if each.failure else "on",
                "commands": " ".join(each.own.admin_commands),
                "total_ms": 1000 * each.total_s,
            }
            for each in self.host.plugins
        ]

    def _begin_map_change(self, spec: str) -> None:
        task = asyncio.create_task(self._finish_map_change(spec))
        self._map_changes.add(task)  # the loop keeps only a weak reference
        task.add_done_callback(self._map_changes.discard)

    async def _finish_map_change(self, spec: str) -> None:
        try:
            await self._change_map(spec)
        except BadInputError as error:
            log_event("plugin", f"The map was not changed: {error}")
            self.host.services.announce("The map could not be changed")
