"""`jetfall admin`: all that the admin page does, from a terminal or a script."""

import os
import sys
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from jetfall.cli.admin_target import AdminTarget, Result, with_target
from jetfall.cli.options.groups import Command
from jetfall.cli.options.serve import Open, chosen_password
from jetfall.shared.errors import BadInputError
from jetfall.shared.util.text import clean_text

_MAX_NAMES_CHARS = 4000
_COLUMNS = ("port", "name", "map", "mode", "phase", "humans", "bots", "late_ticks", "invite")

Player = Annotated[str, Argument(help="A name, or an id from `jetfall admin players`.")]
Reason = Annotated[str, Option(help="The player is shown this.")]
AfterMatch = Annotated[
    bool, Option("--after-match", help="Once this match and its end screen are over.")
]

app = typer.Typer(help="Run a live server.", no_args_is_help=True, rich_markup_mode=None)


class TeamChoice(StrEnum):
    RED = "red"
    BLUE = "blue"


class Switch(StrEnum):
    ON = "on"
    OFF = "off"


def command(function: Command) -> Command:
    return app.command(function.__name__.removesuffix("_"))(with_target(function))


@command
def status(server: AdminTarget) -> None:
    """The match, the tuning in force and the tick time."""
    server.show(server.get("state"))


@command
def url(server: AdminTarget) -> None:
    """Print the admin page's address, with its token."""
    has_several = len(server.get("matches")["matches"]) > 1
    address = server.client.page_url + f"&port={server.port}" * bool(has_several and server.port)
    server.show({"message": address, "url": address})


@command
def matches(server: AdminTarget) -> None:
    """List the server's matches, with their invites, and any that have failed."""
    table = server.get("matches")
    if server.as_json:
        server.show(table)
        return
    server.show({"matches": [{key: row[key] for key in _COLUMNS} for row in table["matches"]]})
    for failure in table["failures"]:
        server.show({"message": f"failed: port {failure['port']}: {failure['error']}"})


@command
def add(
    server: AdminTarget,
    new_port: Annotated[
        int | None, Argument(metavar="[PORT]", min=1, max=65535, help="Default: the next free one.")
    ] = None,
    config: Annotated[str | None, Option(help="A TOML file on the server's machine.")] = None,
    name: str | None = None,
    bots: int | None = None,
    max_players: int | None = None,
    maps: Annotated[list[str] | None, Option("--map", help="Repeat for a rotation.")] = None,
    modes: Annotated[list[str] | None, Option("--mode")] = None,
    difficulty: str | None = None,
    variant: str | None = None,
    seed: int | None = None,
    password: str | None = None,
    is_open: Open = False,
) -> None:
    """Start another match in the server. What you leave out is as `serve` was given it."""
    outcome = server.client.act(
        "add",
        port=new_port,
        config=config and _located(config),
        name=name,
        bots=bots,
        max_players=max_players,
        maps=maps and [_located_map(each) for each in maps],
        modes=modes,
        difficulty=difficulty,
        variant=variant,
        seed=seed,
        password=chosen_password(password, is_open),
    )
    server.show(outcome)
    if not server.as_json:
        server.show({"message": f"A friend joins with: jetfall join {outcome['invite']}"})


@command
def remove(
    server: AdminTarget,
    old_port: Annotated[int, Argument(metavar="PORT", min=1, max=65535)],
    after_match: AfterMatch = False,
) -> None:
    """End one of several matches, and free its port. Its players are told."""
    replace(server, port=old_port, every=False).act("remove", after_match=after_match)


@command
def players(server: AdminTarget) -> None:
    """Everybody, with the quality of each person's link."""
    server.show({"players": [_player_row(player) for player in server.get("state")["players"]]})


@command
def say(server: AdminTarget, words: list[str]) -> None:
    """Say something to everybody."""
    server.act("say", text=" ".join(words))


@command
def kick(server: AdminTarget, player: Player, reason: Reason = "") -> None:
    """Disconnect a person, who may come back."""
    server.act("kick", player=player, reason=reason)


@command
def ban(
    server: AdminTarget,
    player: Player,
    reason: Reason = "",
    address: Annotated[bool, Option("--address", help="And all at that IP address.")] = False,
) -> None:
    """Disconnect a person for good. In a terminal it asks first, if others would go too."""
    struck = server.get("ban", player=player)
    if others := struck["with_address" if address else "with_key"]:
        why = "the same key or address" if address else "the same key"
        names = clean_text(", ".join(others), _MAX_NAMES_CHARS)
        typer.echo(f"This also bans {names}, with {why}.", err=True)
        if sys.stdin.isatty() and not typer.confirm("Ban them all?", err=True):
            raise typer.Exit(1)
    server.act("ban", player=player, reason=reason, address=address)


@command
def bans(server: AdminTarget) -> None:
    """List the bans."""
    server.show({"bans": server.get_from_any("state")["bans"]})


@command
def unban(server: AdminTarget, number: int) -> None:
    """Lift a ban, by its number in `jetfall admin bans`."""
    server.act("unban", number=number)


@command
def team(server: AdminTarget, player: Player, team: TeamChoice) -> None:
    """Move a player to a team."""
    server.act("team", player=player, team=team)


@command
def move(
    server: AdminTarget,
    player: Player,
    x: float,
    y: float,
    z: Annotated[float | None, Option(help="Default: on the ground or roof there.")] = None,
) -> None:
    """Put a player X metres east and Y north of the map's south-west corner."""
    server.act("move", player=player, x=x, y=y, z=z)


@command
def pause(server: AdminTarget) -> None:
    """Stop the game's clock."""
    server.act("pause")


@command
def resume(server: AdminTarget) -> None:
    """Go on after a pause."""
    server.act("resume")


@command
def restart(server: AdminTarget) -> None:
    """Begin a new match on this map."""
    server.act("restart")


@command
def stop(
    server: AdminTarget,
    after_match: AfterMatch = False,
    cancel: Annotated[bool, Option("--cancel", help="Take back --after-match.")] = False,
) -> None:
    """Stop the server, or with --port one of its matches. Players are told."""
    if cancel:
        server.act("cancel_stop")
    else:
        server.act("stop", after_match=after_match)


@command
def map_(server: AdminTarget, map: str) -> None:
    """Begin a new match on a built-in map, random:SEED or a file on the server's machine."""
    server.act("map", map=_located_map(map))


@command
def mode(server: AdminTarget, mode: str) -> None:
    """Begin a new match of ctf, deathmatch or rabbit."""
    server.act("mode", mode=mode)


@command
def bots(server: AdminTarget, players: int) -> None:
    """Fill the match with bots, to this many players."""
    server.act("bots", players=players)


@command
def difficulty(server: AdminTarget, difficulty: str) -> None:
    """Make the bots easy, normal or hard."""
    server.act("difficulty", difficulty=difficulty)


@command
def brain(
    server: AdminTarget,
    brain: Annotated[str, Argument(help="A brain's name, such as auto, scripted or trained.")],
    bot: Annotated[str | None, Argument(help="A bot's name. Default: every bot.")] = None,
) -> None:
    """Give bots another brain."""
    server.act("brain", brain=brain, player=bot)


@command
def tuning(server: AdminTarget, containing: Annotated[str, Argument()] = "") -> None:
    """List the tuning values, or those with this in their name."""
    values, columns = server.get("state")["tuning"], ("config", "default", "low", "high", "unit")
    rows = [
        {"name": variable["name"], "value": values.get(variable["name"], variable["default"])}
        | {column: variable[column] for column in columns}
        for variable in server.get("choices")["knobs"]
        if containing in variable["name"]
    ]
    server.show({"tuning": rows})


@command
def tune(
    server: AdminTarget, changes: Annotated[list[str], Argument(metavar="NAME=VALUE...")]
) -> None:
    """Change tuning values, all for the same tick."""
    server.act("tune", values=dict(map(_parse_change, changes)))


@command
def untune(server: AdminTarget) -> None:
    """Go back to the config's values, with no variant."""
    server.act("untune")


@command
def variant(server: AdminTarget, name: str) -> None:
    """Switch to a variant of the config. Players are not told."""
    server.act("variant", name=name)


@command
def rotate(server: AdminTarget, switch: Switch) -> None:
    """Whether each match takes the next variant."""
    server.act("rotate", on=switch == Switch.ON)


@command
def plugins(server: AdminTarget) -> None:
    """List the plugins, with the time that each has taken and why any is off."""
    server.show(server.get("plugins"))


@command
def reload(server: AdminTarget) -> None:
    """Load the plugins' files again. Nobody is disconnected."""
    server.act("reload")


@command
def run(
    server: AdminTarget, name: str, words: Annotated[list[str] | None, Argument()] = None
) -> None:
    """Run an admin command that a plugin has added."""
    server.act("run", name=name, text=" ".join(words or ()))


@command
def save(
    server: AdminTarget,
    file: Path,
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Write a file for --config, from which a server starts as this one stands."""
    from jetfall.shared.util.files import save_bytes

    if os.path.lexists(file) and not force:
        raise BadInputError(f"{file} exists; name another file, or give --force to replace it")
    save_bytes(file, server.get("config")["toml"].encode())
    server.show({"message": f"Saved {file}", "file": str(file)})


def _located(file: str) -> str:
    """A file that is here is named in full, since the server may run in another folder."""
    is_here = os.path.isfile(file)  # noqa: PTH113 (Path.is_file raises for an overlong name)
    return str(Path(file).resolve()) if is_here else file


def _located_map(spec: str) -> str:
    return _located(spec) if "." in spec else spec


def _parse_change(text: str) -> tuple[str, float]:
    name, _, value = text.partition("=")
    try:
        return name.strip(), float({"true": "1", "false": "0"}.get(value, value))
    except ValueError:
        raise BadInputError(f"write NAME=NUMBER, not {text!r:.80}") from None


def _player_row(player: Result) -> Result:
    link = player.get("link", {})
    keys = ("name", "id", "is_bot", "brain", "team", "score", "address")
    row = {key: player.get(key) for key in keys}
    return row | {key: link.get(key) for key in ("rtt_ms", "loss_up", "loss_down", "starved")}
