"""`jetfall serve` and `jetfall status`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from jetfall.cli.output import JsonOption, prepare_kernels, print_result, say
from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS
from jetfall.shared.net.address import DEFAULT_PORT

if TYPE_CHECKING:
    from jetfall.shared.net.invite import Invite

Option = typer.Option
MAX_DURATION_S = 366 * 24 * 3600


def serve(
    host: Annotated[
        str | None, Option(envvar="JETFALL_HOST", help="Listen here only. Default: everywhere.")
    ] = None,
    port: Annotated[
        int, Option(envvar="JETFALL_PORT", min=0, max=65535, help="UDP port; 0 picks a free one.")
    ] = DEFAULT_PORT,
    advertise: Annotated[
        str | None, Option(envvar="JETFALL_ADVERTISE", help="HOST[:PORT] to put in the invite.")
    ] = None,
    bots: Annotated[
        int | None, Option(min=0, max=MAX_PLAYERS, help="Fill the match to this many players.")
    ] = None,
    max_players: Annotated[
        int | None, Option(min=1, max=MAX_PLAYERS, help="Default: 32, or --bots if more.")
    ] = None,
    maps: Annotated[
        list[str] | None,
        Option("--map", help="A built-in name, random:SEED or a file. Repeat for a rotation."),
    ] = None,
    difficulty: Annotated[str | None, Option(help="Of the bots: easy, normal or hard.")] = None,
    seed: Annotated[int | None, Option(help="Default: a random one.")] = None,
    duration: Annotated[
        float | None, Option(min=0, max=MAX_DURATION_S, help="Stop after this many seconds.")
    ] = None,
    password: Annotated[
        str | None, Option(envvar="JETFALL_PASSWORD", help="Default: a made-up one.")
    ] = None,
    is_open: Annotated[bool, Option("--open", help="Ask for no password.")] = False,
    allow_spectators: Annotated[
        bool, Option("--allow-spectators", help="They see everybody, through walls.")
    ] = False,
    config: Annotated[Path | None, Option(help="A TOML file of settings and tuning.")] = None,
    supervised: Annotated[bool, Option(hidden=True)] = False,
    as_json: JsonOption = False,
) -> None:
    """Host a match, and print an invite for your friends."""
    from jetfall.shared.sockets import bind

    password = _choose_password(password, is_open)
    # Before the slow imports, so that a taken port is refused at once.
    with bind(host, port) as bound:
        from jetfall.server import hosting
        from jetfall.server.core.settings import Settings
        from jetfall.server.core.stage import set_stage
        from jetfall.shared.config import Config, load_config
        from jetfall.shared.loop import run_loop
        from jetfall.shared.maps.catalog import load_map

        read = load_config(config) if config else Config()
        game_maps = [load_map(spec) for spec in maps or read.server.maps or ["highland"]]
        prepare_kernels()
        settings = Settings(
            stages=tuple(map(set_stage, game_maps)),
            name=read.server.name or Settings.name,
            bots=(read.server.bots or 0) if bots is None else bots,
            max_players=max_players or read.server.max_players,
            difficulty=difficulty or read.server.difficulty or Settings.difficulty,
            seed=int.from_bytes(os.urandom(4)) if seed is None else seed,
            tuning=read.tuning,
            fixed_duration=duration is not None,
            password=password,
            allow_spectators=allow_spectators or read.server.allow_spectators,
        )
        options = hosting.Hosting(advertise, duration, supervised)
        show = _hand_invite_to_parent if supervised else _show_invite
        print_result(run_loop(hosting.host(settings, options, bound, show)), as_json)


def status(
    address: Annotated[str, typer.Argument(help="HOST[:PORT], or an invite.")],
    as_json: JsonOption = False,
) -> None:
    """Ask a server what it is playing."""
    from jetfall.client.query import query_status
    from jetfall.shared.net.invite import parse_address

    print_result(query_status(parse_address(address)), as_json)


def _choose_password(given: str | None, is_open: bool) -> str:
    from jetfall.shared.net.invite import make_password

    if is_open and given:
        raise BadInputError("give --password or --open, not both")
    if given == "" and not is_open:
        raise BadInputError("the password is empty; to ask for none, give --open")
    return "" if is_open else given or make_password(os.urandom)


def _show_invite(invite: "Invite") -> None:
    from jetfall.shared.net.invite import format_invite

    say(f"Serving on UDP port {invite.port}. A friend joins with:")
    say(f"  jetfall join {format_invite(invite)}")


def _hand_invite_to_parent(invite: "Invite") -> None:
    from jetfall.shared.net.invite import format_invite

    print(format_invite(invite), flush=True)
