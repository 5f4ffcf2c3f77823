"""Secrets and known servers on disk."""

import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from jetfall.shared import keys
from jetfall.shared.errors import BadInputError


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("JETFALL_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


def test_servers_that_start_together_share_one_private_key(home):
    with ThreadPoolExecutor(8) as pool:
        found = set(pool.map(lambda _: keys.load_server_key(), range(8)))
    assert found == {keys.load_server_key()}
    [file] = home.iterdir()
    assert os.name == "nt" or file.stat().st_mode & 0o077 == 0


def test_a_token_is_stable_and_differs_by_server_and_player(home, monkeypatch):
    token = keys.load_player_token("Example.org", 1)
    assert (len(token), keys.load_player_token("example.org", 1)) == (16, token)
    others = {keys.load_player_token("example.org", 2), keys.load_player_token("example.net", 1)}
    monkeypatch.setenv("JETFALL_HOME", str(home / "other"))
    assert len({token, *others, keys.load_player_token("example.org", 1)}) == 4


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
