"""Addresses and invites as people type and paste them."""

import contextlib
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from jetfall.shared.errors import BadInputError
from jetfall.shared.net.invite import Invite, format_invite, make_password, parse_address, pin_of

INVITE = Invite(("192.0.2.1", "fe80::1%eth0", "my_host.example"), 28001, pin_of(b"key"), "s3cret")
LINE = format_invite(INVITE)


@pytest.mark.parametrize(
    ("text", "host", "port"),
    [
        ("localhost", "localhost", 28000),
        (" example.org:5\r\n", "example.org", 5),
        ("192.0.2.1:65535", "192.0.2.1", 65535),
        ("::1", "::1", 28000),
        ("[::1]", "::1", 28000),
        ("[fe80::1%eth0]:7", "fe80::1%eth0", 7),
        ("b\xfccher.example", "b\xfccher.example", 28000),
    ],
)
def test_plain_addresses(text, host, port):
    assert parse_address(text) == Invite((host,), port, None, "")


@pytest.mark.parametrize(
    "pasted",
    ["{}", '"{}"', "  jetfall join '{}'\n", "`jetfall join {}`", "\ufeff\u201c{}\u201d", "<{}>."],
)
def test_a_pasted_invite_is_understood(pasted):
    assert parse_address(pasted.format(LINE)) == INVITE


def test_an_invite_broken_over_two_lines_is_understood():
    assert parse_address(LINE[:30] + "\r\n  " + LINE[30:]) == INVITE


@pytest.mark.parametrize(
    "text",
    [
        *["", ":5", "a:", "a:0", "a:65536", "a:\xb2", "a b", "a..b", "1.2.3.999", "[::1", "1:2:3"],
        *["x" * 64, "x" * 9999, "http://a", LINE[:-12], LINE[3:], LINE + "_ff", "\x1b[2J\0"],
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_a_bad_address_gets_one_line_without_the_password(text):
    with pytest.raises(BadInputError) as caught:
        parse_address(text)
    assert str(caught.value).isprintable()
    assert INVITE.password not in str(caught.value)


@settings(derandomize=True, database=None)
@given(st.text(), st.none() | st.binary(min_size=16, max_size=16))
def test_any_password_makes_a_shell_safe_invite_that_reads_back(password, pin):
    invite = Invite(INVITE.hosts, 1, pin, password)
    assert re.fullmatch(r"[A-Za-z0-9.:/+_-]+", format_invite(invite))
    assert parse_address(format_invite(invite)) == invite


@settings(derandomize=True, database=None)
@given(st.integers(0, len(LINE)), st.text())
def test_a_mangled_invite_is_read_or_refused_but_never_crashes(place, junk):
    with contextlib.suppress(BadInputError):
        assert parse_address(LINE[:place] + junk + LINE[place + 1 :]).hosts


def test_passwords_differ_and_use_32_characters():
    entropy = random.Random(0).randbytes
    passwords = {make_password(entropy) for _ in range(100)}
    assert (len(passwords), len(set("".join(passwords)))) == (100, 32)
