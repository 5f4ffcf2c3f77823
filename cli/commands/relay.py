"""`jetfall relay`."""

from typing import Annotated

from typer import Option

from jetfall.cli.options import serve as options
from jetfall.cli.output import JsonOption, print_result, say_as_json
from jetfall.cli.start_up import end_start_up
from jetfall.shared.errors import BadInputError
from jetfall.shared.net.relay.limits import DEFAULT_RELAY_PORT, MAX_ALLOWED_KEYS


def relay(
    host: Annotated[
        str | None,
        Option(envvar="JETFALL_RELAY_HOST", help="Listen here only. Default: everywhere."),
    ] = None,
    port: Annotated[
        int, Option(envvar="JETFALL_RELAY_PORT", min=0, max=65535, help="UDP port; 0 picks one.")
    ] = DEFAULT_RELAY_PORT,
    allow: Annotated[
        list[str] | None,
        Option(
            envvar="JETFALL_RELAY_ALLOW",
            metavar="PIN",
            help="Serve the host with this pin, which its server logs. Repeat for several.",
        ),
    ] = None,
    log_json: options.LogJson = False,
    as_json: JsonOption = False,
) -> None:
    """Introduce players to hosts that cannot open a port, and forward for them if need be."""
    from jetfall.server.admin.log import log_event
    from jetfall.server.reachability.relay_server import RelayServer
    from jetfall.server.stderr_log import logging_to_stderr
    from jetfall.shared.net.invite import parse_pin
    from jetfall.shared.util.sockets import bind

    if log_json:
        say_as_json()
    pins = {parse_pin(word) for each in allow or () for word in each.replace(",", " ").split()}
    if len(pins) > MAX_ALLOWED_KEYS:
        raise BadInputError(f"a relay allows at most {MAX_ALLOWED_KEYS} pins")
    with bind(host, port) as bound, logging_to_stderr(log_json, ()):
        port = bound.getsockname()[1]
        text = f"Relaying on UDP port {port}. A host adds: --relay THIS.MACHINE:{port}"
        log_event("relaying", text, port=port)
        if not pins:
            text = "No host is allowed yet. A server that is refused logs the --allow that it needs"
            log_event("notice", text)
        end_start_up()
        counts = RelayServer(bound, pins).run()
    print_result(counts, as_json)
