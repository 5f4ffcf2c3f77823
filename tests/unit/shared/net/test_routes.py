from dataclasses import replace

import pytest

from jetfall.shared.errors import BadInputError
from jetfall.shared.net.invite import Invite, format_invite, parse_address, pin_of
from jetfall.shared.net.routes import Routes
from jetfall.shared.util.sockets import resolve, resolve_routes

PLAIN = Invite(("192.168.1.2", "my_relay1"), 28000, pin_of(b"key"), "s3cret")


@pytest.mark.parametrize("host", ["192.0.2.1", "2001:db8::1", "relay.example", "a_port1"])
def test_an_invite_carries_every_route(host):
    invite = replace(PLAIN, mapped=(host, 28001), relay=(host, 28100))
    line = format_invite(invite)
    assert parse_address(f"Join us: {line[:40]}\n{line[40:]}.") == invite
    assert parse_address(format_invite(PLAIN)) == PLAIN


@pytest.mark.parametrize("hosts", ["a_relay1", "a+b_relay1+c_relay1", "a+b_relay0", "a+-_port1"])
def test_routes_that_make_no_sense_are_refused(hosts):
    with pytest.raises(BadInputError):
        parse_address(f"jetfall://{hosts}:1/{'a' * 26}")


def test_direct_addresses_are_dialled_before_the_relay():
    invite = Invite(("10.0.0.1",), 1, bytes(16), "", ("192.0.2.1", 2), ("192.0.2.2", 3))
    assert resolve_routes(invite).addresses == [("10.0.0.1", 1), ("192.0.2.1", 2), ("192.0.2.2", 3)]
    assert resolve(invite) == [("10.0.0.1", 1), ("192.0.2.1", 2)]


@pytest.mark.parametrize(
    ("hosts", "tried", "advice"),
    [
        (["127.0.0.1"], "127.0.0.1:1 (this machine)", "an invite that names that machine"),
        (["10.0.0.1", "fd00::1"], "10.0.0.1:1, [fd00::1]:1 (local network)", "send the new invite"),
        (["100.64.0.1", "192.0.2.1"], "(local network); 192.0.2.1:1 (internet)", "only --relay"),
    ],
)
def test_a_failed_join_names_the_routes_and_the_remedy(hosts, tried, advice):
    said = Routes([(host, 1) for host in hosts], unknown_names=["gone.example"]).explain_silence()
    assert tried in said and advice in said and "Could not find gone.example" in said
