"""The options of `jetfall serve`. Those that a deployment sets can come from the environment."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

from jetfall.shared.errors import BadInputError
from jetfall.shared.limits import MAX_PLAYERS

_MAX_PORT = 65535


def _from_environment(name: str, meaning: str, **limits: Any) -> Any:
    variable = "JETFALL_" + name.upper().replace("-", "_")
    return Option(f"--{name}", envvar=variable, help=meaning, **limits)


Host = Annotated[str | None, _from_environment("host", "Listen here only. Default: everywhere.")]
Port = Annotated[int, _from_environment("port", "UDP port; 0 picks one.", min=0, max=_MAX_PORT)]
Matches = Annotated[
    int, _from_environment("matches", "Run this many, on the ports from --port up.", min=1)
]
Advertise = Annotated[str | None, _from_environment("advertise", "HOST[:PORT] for the invite.")]
OpenPort = Annotated[
    bool, _from_environment("open-port", "Ask the router, by UPnP, to forward the port.")
]
Lan = Annotated[bool, _from_environment("lan", "Announce the server on the local network.")]
Relay = Annotated[
    str | None, _from_environment("relay", "HOST[:PORT] of a `jetfall relay` that allows you.")
]
Name = Annotated[str | None, _from_environment("name", "The server's name, as players see it.")]
Bots = Annotated[
    int | None,
    _from_environment("bots", "Fill the match to this many players.", min=0, max=MAX_PLAYERS),
]
MaxPlayers = Annotated[
    int | None,
    _from_environment("max-players", "Default: 32, or --bots if more.", min=1, max=MAX_PLAYERS),
]
Maps = Annotated[
    list[str] | None,
    _from_environment("map", "A built-in name, random:SEED or a file. Repeat for a rotation."),
]
Modes = Annotated[
    list[str] | None,
    _from_environment("mode", "ctf, deathmatch or rabbit. Repeat it for a mode with each map."),
]
Difficulty = Annotated[
    str | None, _from_environment("difficulty", "Of the bots: easy, normal or hard.")
]
Brains = Annotated[
    list[str] | None,
    _from_environment("brain", "auto, scripted, trained, or a file. Or BOT=BRAIN."),
]
Seed = Annotated[int | None, Option(help="Default: a random one.")]
Duration = Annotated[float | None, Option(help="Stop after this many seconds.")]
Password = Annotated[
    str | None, _from_environment("password", "Default: the one stored with the server's key.")
]
NewPassword = Annotated[
    bool, Option("--new-password", help="Replace the stored password, which ends all old invites.")
]
Open = Annotated[bool, Option("--open", help="Ask for no password.")]
AllowSpectators = Annotated[
    bool, _from_environment("allow-spectators", "They see everybody, through walls.")
]
AllowOverlay = Annotated[
    bool, _from_environment("allow-overlay", "Let spectators use the bot view.")
]
ConfigFiles = Annotated[
    list[Path] | None,
    _from_environment(
        "config", "A TOML file of settings and tuning. Matches take several in turn."
    ),
]
Variant = Annotated[str | None, Option(help="Start on this variant of the config.")]
Record = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        help="Record every match here. Default: in the home folder, while a person is active.",
    ),
]
NoRecord = Annotated[bool, _from_environment("no-record", "Record nothing.")]
KeepDays = Annotated[
    float | None, _from_environment("keep-days", "Delete recordings older than this many days.")
]
KeepGigabytes = Annotated[
    float | None, _from_environment("keep-gb", "Delete the oldest recordings beyond this size.")
]
AdminHost = Annotated[str, _from_environment("admin-host", "Where the admin page listens.")]
AdminPort = Annotated[
    int, _from_environment("admin-port", "Its TCP port; 0 picks one.", min=0, max=_MAX_PORT)
]
AdminToken = Annotated[
    str | None, _from_environment("admin-token", "16 or more characters. Default: a made-up one.")
]
LogJson = Annotated[bool, _from_environment("log-json", "Log one JSON object a line.")]


def chosen_password(given: str | None, is_open: bool) -> str | None:
    """None leaves it to the server, and an empty one lets anybody in."""
    if is_open and given:
        raise BadInputError("give --password or --open, not both")
    if given == "" and not is_open:
        raise BadInputError("the password is empty; to ask for none, give --open")
    return "" if is_open else given
