"""Puts the invariant checker into each match of a `jetfall serve`."""

import json

from jetfall.netbench.soak.invariants import InvariantChecker
from jetfall.server.plugins import Plugin

_MAX_VIOLATIONS = 8  # so that the findings fit in a command's reply


class SoakChecks(Plugin):
    def on_load(self) -> None:
        services = self.server._services  # the checks read what the public API hides
        assert services.session_manager
        self._checker = InvariantChecker(services.game, services.session_manager)
        self.server.add_admin_command("findings", self._findings)

    def _findings(self, text: str) -> str:
        findings = self._checker.findings()
        return json.dumps(findings | {"violations": findings["violations"][:_MAX_VIOLATIONS]})
