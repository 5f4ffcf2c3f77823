"""Options and arguments that several commands take alike."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

if TYPE_CHECKING:
    from jetfall.shared.net.invite import Invite

MAX_RUNS = 10_000
MAP_HELP = "A built-in name, random:SEED or a file."

Address = Annotated[str, Argument(help="An invite, or HOST[:PORT].")]
Password = Annotated[str | None, Option(help="Default: the invite's, or else JETFALL_PASSWORD.")]
MapName = Annotated[str, Option("--map", help=MAP_HELP)]
ConfigMap = Annotated[
    str | None, Option("--map", help=f"{MAP_HELP} Default: the config's first, or highland.")
]
MODE_HELP = "ctf, deathmatch or rabbit."
ConfigMode = Annotated[str | None, Option(help=f"{MODE_HELP} Default: the config's, or ctf.")]
FirstSeed = Annotated[int, Option(min=0, help="Of the first run.")]
Runs = Annotated[int, Option(min=1, max=MAX_RUNS, help="Seeds to play.")]
Workers = Annotated[int | None, Option(min=1, help="Default: every core.")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]


def invite_from(address: str, password: str | None) -> "Invite":
    """The environment comes last, since it may hold the password of the player's own server."""
    from jetfall.shared.net.invite import parse_address

    invite = parse_address(address)
    password = password or invite.password or os.environ.get("JETFALL_PASSWORD", "")
    return replace(invite, password=password)
