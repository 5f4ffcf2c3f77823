from dataclasses import replace
from pathlib import Path

import pytest

from jetfall.client.recent_servers import recent_servers, record_joined
from jetfall.client.settings import PlayerSettings
from jetfall.shared.net.invite import Invite, pin_of
from jetfall.shared.util.keys import remember_pin

FIRST = Invite(("192.0.2.1", "10.0.0.1"), 28000, pin_of(b"one"), "old")
VERSION_1 = Path(__file__).parents[2] / "fixtures" / "settings-version-1-azerty.json"


def after_joining(*invites):
    settings = PlayerSettings()
    for invite in invites:
        record_joined(settings, invite)
    assert len(settings.recent) == len(recent_servers(settings))
    return recent_servers(settings)


@pytest.mark.parametrize(
    "again",
    [
        replace(FIRST, password="new"),
        replace(FIRST, hosts=("192.0.2.7",)),
        replace(FIRST, key_pin=pin_of(b"reinstalled")),
        Invite(("10.0.0.1",), 28000),
        Invite(("known.example",), 28000),
    ],
)
def test_one_server_has_one_row(again):
    remember_pin("known.example", 28000, FIRST.key_pin)
    assert after_joining(FIRST, again) == [again]


@pytest.mark.parametrize(
    "other", [replace(FIRST, port=28001), Invite(("192.0.2.9", "10.0.0.1"), 28000, pin_of(b"two"))]
)
def test_servers_that_share_a_key_or_a_private_address_keep_their_rows(other):
    assert after_joining(FIRST, other) == [other, FIRST]


def test_twins_that_were_stored_show_as_the_latest():
    settings = PlayerSettings.model_validate_json(VERSION_1.read_bytes())
    assert [invite.password for invite in recent_servers(settings)] == ["second"]
