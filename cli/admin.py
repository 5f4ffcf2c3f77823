"""`jetfall admin`: all that the admin page does, from a terminal or a script."""

import inspect
import os
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from jetfall.cli.output import JsonOption, format_value, print_result
from jetfall.shared.errors import BadInputError
from jetfall.shared.text import clean_text

if TYPE_CHECKING:
    from jetfall.server.admin.remote import Remote

_MAX_SHOWN_CHARS = 2000

Result = dict[str, Any]
Argument, Option = typer.Argument, typer.Option
Player = Annotated[str, Argument(help="A name, or an id from `jetfall admin players`.")]
Reason = Annotated[str, Option(help="The player is shown this.")]
Port = Annotated[
    int | None, Option(min=1, max=65535, help="The game port, if several servers run here.")
]
Url = Annotated[
    str | None, Option(envvar="JETFALL_ADMIN_URL", help="The address of the admin page.")
]
Token = Annotated[
    str | None, Option(envvar="JETFALL_ADMIN_TOKEN", help="With --url, unless that has it.")
]

app = typer.Typer(help="Run a live server.", no_args_is_help=True, rich_markup_mode=None)


class Team(StrEnum):
    RED = "red"
    BLUE = "blue"


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


def command(function: Callable[..., Result]) -> Callable[..., Result]:
    """Registers a function of a `Remote` and its own arguments, adding the shared options."""

    def run(
        port: Port = None,
        url: Url = None,
        token: Token = None,
        as_json: JsonOption = False,
        **own: Any,
    ) -> None:
        from jetfall.server.admin.remote import find_remote

        result = function(find_remote(port, url, token), **own)
        if as_json:
            print_result(result, as_json=True)
        else:
            _show(result)

    own_parameters = list(inspect.signature(function).parameters.values())[1:]
    shared = list(inspect.signature(run).parameters.values())[:-1]
    run.__signature__ = inspect.Signature(own_parameters + shared)  # type: ignore[attr-defined]
    run.__annotations__ = {each.name: each.annotation for each in own_parameters + shared}
    app.command(function.__name__.removesuffix("_"), help=function.__doc__)(run)
    return function


@command
def status(server: "Remote") -> Result:
    """The match, the tuning in force and the tick time."""
    return server.get("state")


@command
def url(server: "Remote") -> Result:
    """Print the admin page's address, with its token."""
    server.get("state")
    return {"message": server.page_url, "url": server.page_url}


@command
def players(server: "Remote") -> Result:
    """Everybody, with the quality of each person's link."""
    return {"players": [_player_row(player) for player in server.get("state")["players"]]}


@command
def say(server: "Remote", words: list[str]) -> Result:
    """Say something to everybody."""
    return server.act("say", text=" ".join(words))


@command
def kick(server: "Remote", player: Player, reason: Reason = "") -> Result:
    """Disconnect a person, who may come back."""
    return server.act("kick", player=player, reason=reason)


@command
def ban(
    server: "Remote",
    player: Player,
    reason: Reason = "",
    address: Annotated[bool, Option("--address", help="And all at that IP address.")] = False,
) -> Result:
    """Disconnect a person for good."""
    return server.act("ban", player=player, reason=reason, address=address)


@command
def bans(server: "Remote") -> Result:
    """List the bans."""
    return {"bans": server.get("state")["bans"]}


@command
def unban(server: "Remote", number: int) -> Result:
    """Lift a ban, by its number in `jetfall admin bans`."""
    return server.act("unban", number=number)


@command
def team(server: "Remote", player: Player, team: Team) -> Result:
    """Move a player to a team."""
    return server.act("team", player=player, team=team)


@command
def move(
    server: "Remote",
    player: Player,
    x: float,
    y: float,
    z: Annotated[float | None, Option(help="Default: on the ground or roof there.")] = None,
) -> Result:
    """Put a player X metres east and Y north of the map's south-west corner."""
    return server.act("move", player=player, x=x, y=y, z=z)


@command
def pause(server: "Remote") -> Result:
    """Stop the game's clock."""
    return server.act("pause")


@command
def resume(server: "Remote") -> Result:
    """Go on after a pause."""
    return server.act("resume")


@command
def restart(server: "Remote") -> Result:
    """Begin a new match on this map."""
    return server.act("restart")


@command
def map_(server: "Remote", map: str) -> Result:
    """Begin a new match on a built-in map, random:SEED or a file on the server's machine."""
    is_file = os.path.isfile(map)  # noqa: PTH113 (Path.is_file raises for an overlong name)
    return server.act("map", map=str(Path(map).resolve()) if is_file and "." in map else map)


@command
def bots(server: "Remote", players: int) -> Result:
    """Fill the match with bots, to this many players."""
    return server.act("bots", players=players)


@command
def difficulty(server: "Remote", difficulty: str) -> Result:
    """Make the bots easy, normal or hard."""
    return server.act("difficulty", difficulty=difficulty)


@command
def tuning(server: "Remote", containing: Annotated[str, Argument()] = "") -> Result:
    """List the tuning values, or those with this in their name."""
    values, columns = server.get("state")["tuning"], ("default", "low", "high", "unit")
    rows = [
        {"name": knob["name"], "value": values.get(knob["name"], knob["default"])}
        | {column: knob[column] for column in columns}
        for knob in server.get("choices")["knobs"]
        if containing in knob["name"]
    ]
    return {"tuning": rows}


@command
def tune(
    server: "Remote", changes: Annotated[list[str], Argument(metavar="NAME=VALUE...")]
) -> Result:
    """Change tuning values, all for the same tick."""
    return server.act("tune", values=dict(map(_parse_change, changes)))


@command
def untune(server: "Remote") -> Result:
    """Go back to the starting values, with no variant."""
    return server.act("untune")


@command
def variant(server: "Remote", name: str) -> Result:
    """Switch to a variant of the config. Players are not told."""
    return server.act("variant", name=name)


@command
def rotate(server: "Remote", switch: Switch) -> Result:
    """Whether each match takes the next variant."""
    return server.act("rotate", on=switch == Switch.ON)


@command
def save(
    server: "Remote",
    file: Path,
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
) -> Result:
    """Write the present values and settings as a file for --config."""
    from jetfall.shared.maps.saving import save_bytes

    if os.path.lexists(file) and not force:
        raise BadInputError(f"{file} exists; name another file, or give --force to replace it")
    save_bytes(file, server.get("config")["toml"].encode())
    return {"message": f"Saved {file}", "file": str(file)}


def _parse_change(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float({"true": "1", "false": "0"}.get(value, value))
    except ValueError:
        raise BadInputError(f"write NAME=NUMBER, not {text!r:.80}") from None


def _player_row(player: Result) -> Result:
    link = player.get("link", {})
    row = {key: player.get(key) for key in ("name", "id", "is_bot", "team", "score", "address")}
    return row | {key: link.get(key) for key in ("rtt_ms", "loss_up", "loss_down", "starved")}


def _show(result: Result) -> None:
    if "message" in result:
        print(_as_text(result["message"]))
    elif len(result) == 1:
        _show_table(*result.popitem())
    else:
        plain = {key: value for key, value in result.items() if not isinstance(value, list | dict)}
        print_result({_as_text(key): _as_text(value) for key, value in plain.items()}, False)
        for warning in result.get("warnings", []):
            print(f"warning: {_as_text(warning['text'])}")


def _show_table(title: str, rows: list[Result]) -> None:
    if not rows:
        print(f"No {title}.")
        return
    lines = [list(map(_as_text, line)) for line in (rows[0], *(row.values() for row in rows))]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(str.ljust, line, widths)).rstrip())


def _as_text(value: object) -> str:
    return clean_text(format_value(value), _MAX_SHOWN_CHARS)
