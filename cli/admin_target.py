"""The server that a `jetfall admin` command speaks to, and how its answers are printed."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from jetfall.cli.options.groups import option_group
from jetfall.cli.output import JsonOption, format_value, print_result, print_table
from jetfall.shared.util.text import clean_text

if TYPE_CHECKING:
    from jetfall.server.admin.client import AdminClient

_MAX_SHOWN_CHARS = 2000

Result = dict[str, Any]


@dataclass(frozen=True)
class AdminTarget:
    port: Annotated[
        int | None, Option(min=1, max=65535, help="The game port, if several matches run here.")
    ] = None
    every: Annotated[bool, Option("--all", help="Do it in every match of the server.")] = False
    url: Annotated[
        str | None, Option(envvar="JETFALL_ADMIN_URL", help="The address of the admin page.")
    ] = None
    token: Annotated[
        str | None, Option(envvar="JETFALL_ADMIN_TOKEN", help="With --url, unless that has it.")
    ] = None
    as_json: JsonOption = False

    @cached_property
    def client(self) -> "AdminClient":
        from jetfall.server.admin.client import find_admin_client

        client = find_admin_client(self.port, self.url, self.token)
        return replace(client, match="all") if self.every else client

    def get(self, what: str, **query: str) -> Result:
        return self.client.get(what, **query)

    def get_from_any(self, what: str) -> Result:
        """For what every match has alike."""
        ports = (str(match["port"]) for match in self.get("matches")["matches"])
        return replace(self.client, match=next(ports, None)).get(what)

    def act(self, action: str, /, **arguments: object) -> None:
        self.show(self.client.act(action, **arguments))

    def show(self, result: Result) -> None:
        if self.as_json:
            print_result(result, as_json=True)
        else:
            _show(result)


with_target = option_group("server", AdminTarget)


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
    print_table(lines, words=len(rows[0]))


def _as_text(value: object) -> str:
    return clean_text(format_value(value), _MAX_SHOWN_CHARS)
