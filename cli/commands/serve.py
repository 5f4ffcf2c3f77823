"""`jetfall serve` and `jetfall status`."""

import os
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from jetfall.cli.options import serve as options
from jetfall.cli.options.common import Address
from jetfall.cli.options.plugins import Plugins
from jetfall.cli.output import JsonOption, prepare_kernels, print_result, say_as_json
from jetfall.shared.errors import BadInputError, RunFailedError
from jetfall.shared.net.address import DEFAULT_PORT
from jetfall.shared.util.process_lifetime import end_with_parent

MAX_DURATION_S = 366 * 24 * 3600


def serve(
    host: options.Host = None,
    port: options.Port = DEFAULT_PORT,
    matches: options.Matches = 1,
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
    configs: options.ConfigFiles = None,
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
    """Host a match, or many, and print the invites and the address of your admin page."""
    from jetfall.server.admin.endpoint import open_endpoint
    from jetfall.server.hosting.ports import MatchPorts
    from jetfall.server.reachability.options import check_routes

    if supervised:
        end_with_parent()
        open_port, lan, relay = False, False, None  # it is private, whatever the environment says
    elif log_json:
        say_as_json()
    if new_password and (is_open or password):
        raise BadInputError("--new-password cannot go with --open, --password or JETFALL_PASSWORD")
    password = options.chosen_password(password, is_open)
    if no_record and (keep_days, keep_gb) != (None, None):
        raise BadInputError("--keep-days and --keep-gb cannot go with --no-record")
    _check_duration(duration)
    ports = MatchPorts(host, port, advertise, bool(relay))
    with ExitStack() as stack:
        # Before the slow imports, so that a taken port is refused at once.
        sockets = ports.bind_first(matches, stack)
        endpoint = stack.enter_context(closing(open_endpoint(admin_host, admin_port, admin_token)))
        routes = check_routes(sockets[0], open_port, lan, relay)
        from jetfall.server.admin.bans import Bans
        from jetfall.server.hosting.plan import MatchPlanner, ServeOptions
        from jetfall.server.hosting.resources import HostOptions
        from jetfall.server.hosting.server import host as host_matches
        from jetfall.server.map_rotation import check_maps
        from jetfall.shared.net.invite import make_password
        from jetfall.shared.recording.retention import Retention
        from jetfall.shared.util.event_loop import run_loop
        from jetfall.shared.util.folders import home_folder
        from jetfall.shared.util.keys import load_server_key, renew_password

        for_every_match = ServeOptions(
            name=name,
            bots=bots,
            max_players=max_players,
            maps=maps,
            modes=modes,
            difficulty=difficulty,
            brains=brains,
            variant=variant,
            seed=seed,
            password=password,
            allow_spectators=allow_spectators,
            allow_overlay=allow_overlay,
        )
        planner = MatchPlanner(for_every_match, [*map(str, configs or ())], plugins or (), duration)
        planned = list(zip(planner.first_matches(matches), sockets, strict=True))
        warnings: list[str] = []
        key = load_server_key(warnings.append)
        hosting = HostOptions(
            ports=ports,
            planner=planner,
            admin_endpoint=endpoint,
            key=key.private,
            # A private server has a password of its own, so that no friend's invite opens it.
            password=make_password(os.urandom) if supervised else key.password,
            bans=Bans(home_folder() / "bans.json"),
            routes=routes,
            recordings=_recordings_folder(record, no_record),
            records_always=record is not None,
            retention=Retention(keep_days, keep_gb),
            logs_json=log_json,
            is_supervised=supervised,
            warnings=warnings,
        )
        check_maps([spec for plan, _ in planned for spec in plan.maps])
        prepare_kernels()
        if new_password:  # last, so that a start that is refused ends no invite
            renew_password()
            hosting = replace(hosting, password=load_server_key().password)
        metrics, failures = run_loop(host_matches(planned, hosting))
    print_result(metrics, as_json)
    for failure in failures:
        raise RunFailedError(f"the match on port {failure.port} failed: {failure.error}")


def status(
    address: Address,
    as_json: JsonOption = False,
) -> None:
    """Ask a server what it is playing."""
    from jetfall.client.status_query import query_status
    from jetfall.shared.net.invite import parse_address

    print_result(query_status(parse_address(address)), as_json)


def _check_duration(duration: float | None) -> None:
    if duration is not None and not 0 <= duration <= MAX_DURATION_S:
        raise BadInputError(
            f"--duration must be from 0 to {MAX_DURATION_S} seconds, not {duration}"
        )


def _recordings_folder(record: Path | None, no_record: bool) -> Path | None:
    from jetfall.shared.util.folders import server_recordings_folder

    if record is None:
        return None if no_record else server_recordings_folder()
    if no_record:
        raise BadInputError("give --record or --no-record, not both")
    try:
        record.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise BadInputError(f"cannot record to {record}: {error.strerror}") from None
    return record
