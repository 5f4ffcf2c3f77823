"""`jetfall play`, `jetfall join`, and the main menu."""

from contextlib import ExitStack
from typing import TYPE_CHECKING, Annotated

import typer

from jetfall.cli.links import with_link_options
from jetfall.cli.options import Address, MapName, Password, invite_from
from jetfall.cli.output import prepare_kernels, say
from jetfall.shared.limits import MAX_PLAYERS

if TYPE_CHECKING:
    from jetfall.client.view.app import App
    from jetfall.netbench.links import Link

Option = typer.Option
NameOption = Annotated[str | None, Option(help="Default: the one in your settings.")]


@with_link_options
def play(
    bots: Annotated[
        int, Option(min=0, max=MAX_PLAYERS, help="Fill the match to this many players.")
    ] = 16,
    map_name: MapName = "highland",
    difficulty: Annotated[str, Option(help="Of the bots: easy, normal or hard.")] = "normal",
    name: NameOption = None,
    link: "Link | None" = None,
) -> None:
    """Play against bots, on a server that only this machine can reach."""
    from jetfall.cli.local_server import ChildServer
    from jetfall.client.local import LocalMatch
    from jetfall.client.view.window import require_display

    require_display()
    with ExitStack() as cleanup:
        # It starts first, so that both processes warm up together.
        server = ChildServer(LocalMatch(bots, map_name, difficulty), link)
        cleanup.callback(server.stop)
        app = open_app()
        app.join_local(server, name)
        app.run()


def join(
    address: Address,
    name: NameOption = None,
    password: Password = None,
    spectate: Annotated[bool, Option("--spectate", help="Watch without playing.")] = False,
) -> None:
    """Join a friend's server."""
    invite = invite_from(address, password)
    app = open_app()
    app.join(invite, name, spectate)
    app.run()


def menu() -> None:
    app = open_app()
    app.show_menu()
    app.run()


def open_app() -> "App":
    """Opens the window, with the code of every module imported so far compiled."""
    from jetfall.client.view.window import Window, require_display

    require_display()
    from jetfall.cli.local_server import ChildServer
    from jetfall.client.settings import load_settings
    from jetfall.client.view.app import App

    settings, warning = load_settings()
    if warning:
        say(warning)
    prepare_kernels()
    app = App(Window(), settings, ChildServer)
    app.shell.warning = warning
    return app
