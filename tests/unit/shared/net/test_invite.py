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


MADE = Invite(
    ("192.0.2.1", "::1"), 28000, pin_of(b"key"), make_password(random.Random(1).randbytes)
)
OPEN = Invite(("example.org",), 5, pin_of(b"key"))


@pytest.mark.parametrize("invite", [INVITE, MADE, OPEN], ids=["chosen", "made", "open"])
@pytest.mark.parametrize(
    "text",
    [
        *["jetfall join {0} --name Ada", "./run join --spectate {0}", "jetfall join {0} \\\n --x"],
        *["[20:14] Bo: come play {0} see you at 8", "Join ({0})?", "{0}; bring snacks", "{0}..."],
        *[
            "**{0}**",
            "_{0}_",
            "[{0}]({0})",
            '<a href="{0}">here</a>',
            "\u6765{0}\u5427",
            "{0}\xa0ok",
        ],
        *[
            "Hi,\r\n\r\n{0}\r\n\r\nBo",
            "```\n{0}\n```",
            "A jetfall:// link: {0}",
            "\x1b[1m{0}\x1b[0m",
        ],
    ],
)
def test_an_invite_is_found_in_the_text_round_it(text, invite):
    assert parse_address(text.format(format_invite(invite))) == invite


@pytest.mark.parametrize("gap", ["\n", "\r\n  ", "\n> ", " "])
def test_a_line_may_break_anywhere_in_an_invite_that_a_server_made(gap):
    line, refused = format_invite(MADE), []
    for place in range(len(line) + 1):
        try:
            assert parse_address(f"at 8: {line[:place]}{gap}{line[place:]}\nsee ya") == MADE
        except BadInputError as error:
            assert "unclear" in str(error)
            refused.append(line[place:])
    assert all(rest.isalpha() for rest in refused)  # it could be a word after a shorter password


def test_a_line_break_never_changes_a_chosen_password():
    for place in range(len(LINE)):
        try:
            assert parse_address(f"{LINE[:place]}\n{LINE[place:]}") == INVITE
        except BadInputError as error:
            assert place > LINE.rindex("/") and "unclear" in str(error)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (f"{LINE} or {format_invite(MADE)}", "2 different invites"),
        (f"{LINE}\nthanks", "unclear where"),
        (f"{LINE}!word", "unclear where"),
        (f"{LINE}_2", "damaged"),
        (f"{LINE[:-22]} see you all at the base", "damaged"),
    ],
)
def test_text_that_can_be_read_in_two_ways_is_refused(text, words):
    with pytest.raises(BadInputError, match=words):
        parse_address(text)


def test_a_pasted_command_keeps_its_password():
    pasted = "jetfall join example.org:5 --name Ada --password 'a b'"
    assert parse_address(pasted) == Invite(("example.org",), 5, None, "a b")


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
