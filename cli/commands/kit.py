"""`jetfall kit`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from jetfall.cli.output import JsonOption, print_result, say
from jetfall.cli.overwriting import OutputKind, check_outputs

Option = typer.Option


class Target(StrEnum):
    WINDOWS = "windows"
    LINUX = "linux"
    MACOS = "macos"


def kit(
    target: Annotated[Target, Option("--for", case_sensitive=False, help="The friend's system.")],
    out: Annotated[Path, Option(metavar="ZIP", help="The file to write.")],
    invite: Annotated[
        str | None, Option(help="Play joins this server. Without it, Play opens the menu.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Make a zip of this build, which a friend with nothing installed unzips and plays."""
    from jetfall.kit.make import is_kit, make_kit
    from jetfall.kit.systems import SYSTEMS
    from jetfall.shared.builds.signing_key import signing_key_path
    from jetfall.shared.net.invite import format_invite, parse_address

    check_outputs((out, OutputKind("a kit", is_kit)))
    line = "" if invite is None else format_invite(parse_address(invite))
    manifest = make_kit(SYSTEMS[target], line, out, say)
    say(
        f"Kits take updates that are signed with {signing_key_path()}. Keep it, and keep it secret."
    )
    result = {"out": str(out), "version": manifest.version, "megabytes": out.stat().st_size / 1e6}
    print_result(result, as_json)
