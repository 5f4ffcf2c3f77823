"""Secrets and known servers on disk."""

import errno
import hmac
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from jetfall.shared.errors import BadInputError
from jetfall.shared.util import keys


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("JETFALL_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def test_servers_that_start_together_share_one_private_key(home):
    with ThreadPoolExecutor(8) as pool:
        found = set(pool.map(lambda _: keys.load_server_key(), range(8)))
    assert found == {keys.load_server_key()}
    [file] = home.glob("[!.]*")
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0


def test_a_home_without_hard_links_or_modes_works(monkeypatch):
    def refuse_as_fat_does(*_, **__):
        raise PermissionError(errno.EPERM, "Operation not permitted")

    for name in ("link", "symlink", "chmod", "fchmod"):
        monkeypatch.setattr(os, name, refuse_as_fat_does, raising=False)
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: keys.load_server_key(pytest.fail), range(8)))) == 1
    keys.remember_pin("a", 1, b"pin")
    assert keys.known_pin("a", 1) == b"pin"


def test_a_new_password_leaves_the_key_as_it_was():
    before = keys.load_server_key()
    keys.renew_password()
    after = keys.load_server_key()
    assert after == keys.load_server_key()
    assert (after.private, after.password != before.password) == (before.private, True)


def test_a_token_is_stable_and_differs_by_server_and_player(home, monkeypatch):
    token = keys.load_player_key().token_for(b"one")
    assert (len(token), keys.load_player_key().token_for(b"one")) == (16, token)
    assert keys.load_player_key().token_for(b"two") != token
    monkeypatch.setenv("JETFALL_HOME", str(home / "other"))
    assert keys.load_player_key().token_for(b"one") != token


def test_former_tokens_go_only_to_the_address_or_the_key_that_had_them(home):
    home.mkdir()
    stored = {"version": 1, "entries": {"secret": "07" * 32}}
    (home / "player-key.json").write_text(json.dumps(stored))
    keys.remember_pin("a", 2, b"same")
    keys.remember_pin("stranger", 1, b"other")
    expected = [hmac.digest(b"\7" * 32, name, "sha256")[:16] for name in (b"a 1", b"a 2")]
    assert list(keys.load_player_key().former_tokens("A.", 1, b"same")) == expected


def test_a_player_whose_disk_is_full_is_warned_and_keeps_one_token(monkeypatch, caplog):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "replace", refuse)
    monkeypatch.setattr(os, "link", refuse)
    keys.remember_pin("a", 1, b"pin")
    assert keys.load_player_key() == keys.load_player_key()
    assert caplog.text.count("No space left") == 2


def test_pins_are_remembered_replaced_and_bounded(monkeypatch):
    monkeypatch.setattr(keys, "MAX_KNOWN_SERVERS", 2)
    assert keys.known_pin("a", 1) is None
    for host, pin in [("a", b"1"), ("b", b"2"), ("a", b"3"), ("c", b"4")]:
        keys.remember_pin(host, 1, pin)
    assert [keys.known_pin(host, 1) for host in "abc"] == [b"3", None, b"4"]


def test_a_store_saved_by_an_editor_still_reads(home):
    keys.remember_pin("a", 1, b"pin")
    file = home / "known-servers.json"
    file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    assert keys.known_pin("a", 1) == b"pin"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "damaged"),
        ("[]", "damaged"),
        ('{"version": 1, "entries": {"secret": "00"}}', "damaged"),
        ('{"version": 2}', "newer"),
    ],
)
def test_an_unusable_key_file_is_named_and_left_alone(home, content, cause):
    home.mkdir()
    (home / "server-key.json").write_text(content)
    with pytest.raises(BadInputError, match=f"server-key.json.*{cause}"):
        keys.load_server_key()
    assert (home / "server-key.json").read_text() == content
