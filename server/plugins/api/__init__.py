"""All that a plugin may read and do."""

from jetfall.server.plugins.api.acting import ActingApi
from jetfall.server.plugins.api.callbacks import CallbackApi
from jetfall.server.plugins.api.showing import ShowingApi


class PluginApi(ActingApi, ShowingApi, CallbackApi):
    """A plugin's `self.server`. An action on a player who is not there to take it does nothing."""
