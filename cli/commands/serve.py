"""`jetfall serve` and `jetfall status`."""

import os
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from jetfall.cli.options import serve as options
from jetfall.cli.options.common import Address
from jetfall.cli.options.plugins import Plugins
from jetfall.cli.output import JsonOption, prepare_kernels, print_result, say_as_json
from jetfall.shared.errors import BadInputError
from jetfall.shared.net.address import DEFAULT_PORT
from jetfall.shared.util.process_lifetime import end_with_parent
from jetfall.shared.util.text import clean_text

MAX_DURATION_S = 366 * 24 * 3600


def serve(
    host: options.Host = None,
    port: options.Port = DEFAULT_PORT,
    advertise: options.Advertise = None,
    open_port: options.OpenPort = False,
    lan: options.Lan = False,
    relay: options.Relay = None,
    name: options.Name = None,
    bots: options.Bots = None,
    max_players: options.MaxPlayers = None,
    maps: options.Maps = None,
    modes: options.Modes = None,
    difficulty: options.Difficulty = None,
    brains: options.Brains = None,
    seed: options.Seed = None,
    duration: options.Duration = None,
    password: options.Password = None,
    new_password: options.NewPassword = False,
    is_open: options.Open = False,
    allow_spectators: options.AllowSpectators = False,
    allow_overlay: options.AllowOverlay = False,
    config: options.ConfigFile = None,
    variant: options.Variant = None,
    plugins: Plugins = None,
    record: options.Record = None,
    no_record: options.NoRecord = False,
    keep_days: options.KeepDays = None,
    keep_gb: options.KeepGigabytes = None,
    admin_host: options.AdminHost = "127.0.0.1",
    admin_port: options.AdminPort = 0,
    admin_token: options.AdminToken = None,
    log_json: options.LogJson = False,
    supervised: Annotated[bool, typer.Option(hidden=True)] = False,
    as_json: JsonOption = False,
) -> None:
    """Host a match, and print an invite for your friends and the address of your admin page."""
    from jetfall.server.admin.endpoint import open_endpoint
    from jetfall.server.reachability.options import check_routes
    from jetfall.shared.util.sockets import bind

    if supervised:
        end_with_parent()
        open_port, lan, relay = False, False, None  # it is private, whatever the environment says
    elif log_json:
        say_as_json()
    _check_password(password, new_password, is_open)
    if no_record and (keep_days, keep_gb) != (None, None):
        raise BadInputError("--keep-days and --keep-gb cannot go with --no-record")
    _check_duration(duration)
    _check_advertise(advertise)
    name = _checked_name(name)
    # Before the slow imports, so that a taken port is refused at once.
    with (
        bind(host, port) as bound,
        closing(open_endpoint(admin_host, admin_port, admin_token)) as endpoint,
    ):
        routes = check_routes(bound, open_port, lan, relay)
        from jetfall.server.admin.bans import Bans
        from jetfall.server.admin.plugins import PluginSetup
        from jetfall.server.core.settings import Settings
        from jetfall.server.core.stage import load_stage
        from jetfall.server.hosting import HostOptions
        from jetfall.server.hosting import host as host_match
        from jetfall.server.map_rotation import check_maps
        from jetfall.shared.config import Config, load_config, pair_rotation
        from jetfall.shared.net.invite import make_password
        from jetfall.shared.recording.retention import Retention
        from jetfall.shared.util.event_loop import run_loop
        from jetfall.shared.util.folders import home_folder
        from jetfall.shared.util.keys import load_server_key, renew_password

        read = load_config(config) if config else Config()
        maps = maps or read.server.maps or ["highland"]
        maps, modes_in_turn = pair_rotation(maps, read.modes(modes, variant))
        warnings: list[str] = []
        key = load_server_key(warnings.append)
        # A private server has a password of its own, so that no friend's invite opens it.
        usual_password = make_password(os.urandom) if supervised else key.password
        settings = Settings(
            stages=(),
            name=name or read.server.name or Settings.name,
            bots=(read.server.bots or 0) if bots is None else bots,
            max_players=max_players or read.server.max_players,
            difficulty=difficulty or read.server.difficulty or Settings.difficulty,
            brains=tuple(brains or read.server.brains),
            seed=int.from_bytes(os.urandom(4)) if seed is None else seed,
            modes=modes_in_turn,
            variant_modes=read.variant_modes,
            tuning=read.tuning,
            fixed_duration=duration is not None,
            password="" if is_open else password or usual_password,
            allow_spectators=allow_spectators or read.server.allow_spectators,
            allow_overlay=allow_overlay or read.server.allow_overlay,
        )
        hosting = HostOptions(
            bound=bound,
            admin_endpoint=endpoint,
            key=key.private,
            bans=Bans(home_folder() / "bans.json"),
            maps=maps,
            variants=read.variants,
            rotate_variants=read.server.rotate_variants,
            start=read.start_on(variant),
            advertise=advertise,
            routes=routes,
            plugins=PluginSetup.load(plugins or (), read.server),
            duration_s=duration,
            recordings=_recordings_folder(record, no_record),
            records_always=record is not None,
            retention=Retention(keep_days, keep_gb),
            logs_json=log_json,
            is_supervised=supervised,
            warnings=warnings,
        )
        check_maps(hosting.maps)
        prepare_kernels()
        settings = replace(settings, stages=(load_stage(hosting.maps[0]),))
        if new_password:  # last, so that a start that is refused ends no invite
            renew_password()
            settings = replace(settings, password=load_server_key().password)
        print_result(run_loop(host_match(settings, hosting)), as_json)


def status(
    address: Address,
    as_json: JsonOption = False,
) -> None:
    """Ask a server what it is playing."""
    from jetfall.client.status_query import query_status
    from jetfall.shared.net.invite import parse_address

    print_result(query_status(parse_address(address)), as_json)


def _check_password(given: str | None, is_new: bool, is_open: bool) -> None:
    if is_open and given:
        raise BadInputError("give --password or --open, not both")
    if is_new and (is_open or given):
        raise BadInputError("--new-password cannot go with --open, --password or JETFALL_PASSWORD")
    if given == "" and not is_open:
        raise BadInputError("the password is empty; to ask for none, give --open")


def _check_duration(duration: float | None) -> None:
    if duration is not None and not 0 <= duration <= MAX_DURATION_S:
        raise BadInputError(
            f"--duration must be from 0 to {MAX_DURATION_S} seconds, not {duration}"
        )


def _checked_name(given: str | None) -> str | None:
    if given is None:
        return None
    from jetfall.shared.config import MAX_SERVER_NAME_CHARS

    name = clean_text(given, MAX_SERVER_NAME_CHARS + 1)
    if not 0 < len(name) <= MAX_SERVER_NAME_CHARS:
        raise BadInputError(f"--name must have 1 to {MAX_SERVER_NAME_CHARS} characters")
    return name


def _check_advertise(advertise: str | None) -> None:
    from jetfall.shared.net.invite import parse_address

    try:
        if advertise:
            parse_address(advertise)
    except BadInputError as error:
        raise BadInputError(f"--advertise: {error}") from None


def _recordings_folder(record: Path | None, no_record: bool) -> Path | None:
    from jetfall.shared.util.folders import home_folder

    if record is None:
        return None if no_record else home_folder() / "recordings"
    if no_record:
        raise BadInputError("give --record or --no-record, not both")
    try:
        record.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInputError(f"cannot record to {record}: {error.strerror}") from None
    return record
