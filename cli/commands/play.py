"""`jetfall play`, `jetfall join`, and the main menu."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from jetfall.cli.options.common import ConfigMap, ConfigMode, Password, invite_from
from jetfall.cli.options.config import MatchSetup, with_config_options
from jetfall.cli.options.link import with_link_options
from jetfall.cli.options.plugins import Plugins
from jetfall.cli.output import prepare_kernels, say
from jetfall.shared.limits import MAX_PLAYERS

if TYPE_CHECKING:
    from jetfall.client.view.app import App
    from jetfall.netbench.links import Link

Option = typer.Option
NameOption = Annotated[str | None, Option(help="Default: the one in your settings.")]


@with_config_options
@with_link_options
def play(
    setup: MatchSetup,
    bots: Annotated[
        int | None,
        Option(min=0, max=MAX_PLAYERS, help="Fill the match to this many players. Default: 16."),
    ] = None,
    map_name: ConfigMap = None,
    mode: ConfigMode = None,
    difficulty: Annotated[str | None, Option(help="Of the bots: easy, normal or hard.")] = None,
    plugins: Plugins = None,
    name: NameOption = None,
    link: "Link | None" = None,
) -> None:
    """Play against bots, on a server that only this machine can reach."""
    from jetfall.cli.local_server import ChildServer
    from jetfall.client.local_server import LocalMatch
    from jetfall.client.view.window import require_display

    require_display()
    setup.mode(mode)  # which refuses a bad name before a window opens
    players = setup.bots(bots, LocalMatch.players)
    match = LocalMatch(players, setup.map(map_name), setup.difficulty(difficulty), mode or "")
    with ExitStack() as cleanup:
        # It starts first, so that both processes warm up together.
        options = _config_options(setup, map_name) + [f"--plugin={each}" for each in plugins or ()]
        server = ChildServer(match, link, options)
        cleanup.callback(server.stop)
        app = open_app()
        app.join_local(server, name)
        app.run()


def _config_options(setup: MatchSetup, map_name: str | None) -> list[str]:
    """For `serve`. The config's other maps follow the first, unless a flag named the map."""
    given = {"config": setup.path, "variant": setup.variant}
    options = [f"--{name}={value}" for name, value in given.items() if value]
    return options + [f"--map={each}" for each in setup.server.maps[1:] if not map_name]


def join(
    address: Annotated[
        list[str], typer.Argument(help="An invite, with or without text round it, or HOST[:PORT].")
    ],
    name: NameOption = None,
    password: Password = None,
    spectate: Annotated[bool, Option("--spectate", help="Watch without playing.")] = False,
) -> None:
    """Join a friend's server."""
    invite = invite_from(" ".join(address), password)
    app = open_app()
    app.join(invite, name, spectate)
    app.run()


@with_config_options
def practice(setup: MatchSetup, map_name: ConfigMap = None) -> None:
    """Open the practice menu, or with a map or a config, start a timed capture run."""
    app = open_app()
    if map_name or setup.path:
        from jetfall.client.view.screens.practice.opening import RunChoice

        app.practise(RunChoice(setup.map(map_name), setup.tuning))
    else:
        app.show_practice_menu()
    app.run()


def menu() -> None:
    app = open_app()
    app.show_menu()
    app.ask_name()
    app.run()


def open_app() -> "App":
    """Opens the window, with the code of every module imported so far compiled."""
    from jetfall.client.view.window import require_display

    require_display()
    from jetfall.cli.local_server import ChildServer
    from jetfall.client.settings import load_settings
    from jetfall.client.view.app import App
    from jetfall.client.view.screens.loading import CompileProgress

    settings, warning = load_settings()
    if warning:
        say(warning)
    progress = CompileProgress()
    prepare_kernels(progress.show)
    app = App(progress.finish(), settings, ChildServer)
    if warning:
        app.context.warn(warning)
    return app
