"""Gives a soak's own server its plugins, its update and its checks."""

import time

from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.server_process import Findings
from jetfall.netbench.soak.invariants import InvariantChecker, MemorySampler
from jetfall.netbench.soak.options import SoakOptions
from jetfall.netbench.soak.plugin_use import ALL_BUILT_IN
from jetfall.server.core.core import ServerCore
from jetfall.server.plugins.built_in import built_in_plugins
from jetfall.server.plugins.host import PluginHost
from jetfall.server.plugins.loading import load_plugins
from jetfall.server.plugins.services import named_maps
from jetfall.server.updates import UpdateOffer


def set_up_server(
    config: RunConfig, options: SoakOptions, update: UpdateOffer | None, core: ServerCore
) -> Findings:
    plugins = load_plugins(options.plugins)
    if options.built_in_plugins:
        plugins += built_in_plugins(ALL_BUILT_IN)
    if plugins:
        # Virtual time stands still in a hook, so that the seed alone decides the run.
        host = PluginHost.on(core, float if config.virtual else time.perf_counter)
        stages = dict(zip(config.maps, core.game.settings.stages, strict=True))
        offered = named_maps(config.maps).items()
        host.services.maps = {name: spec for name, spec in offered if spec in stages}
        host.services.change_map = lambda spec: core.game.start_match(stages[spec])
        host.load(plugins)
    if update:
        update.offer_on(core.listener)
    checker = InvariantChecker(core.game, core.session_manager)
    memory = MemorySampler(core, config.ticks)

    def findings() -> dict[str, object]:
        if plugins:
            host.close()
        return checker.findings() | {"memory_mb": memory.samples_mb}

    return findings
