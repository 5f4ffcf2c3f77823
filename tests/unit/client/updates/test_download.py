"""A kit's download from a server's update service, on the virtual link."""

import os
import random
from dataclasses import replace
from types import SimpleNamespace

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from jetfall.client.updates.download import Download, NewKitNeededError
from jetfall.server import updates
from jetfall.server.updates import UpdateOffer
from jetfall.shared.builds.signed import (
    ASK_FOR_ARCHIVE,
    UPDATE_SERVICE,
    UpdateError,
    sign_build,
)
from jetfall.shared.net.dialer import DisconnectKind
from tests.unit.shared.net.helpers import FUZZ_RUNS, PASSWORD, SERVER, Harness, mutate

MAKER, STRANGER = (Ed25519PrivateKey.from_private_bytes(bytes([n]) * 32) for n in (1, 2))
MAKER_KEY = MAKER.public_key().public_bytes_raw()


@pytest.fixture
def build(tmp_path):
    def make(source, changed_at, key=MAKER, libraries=("numpy>=2",), data_bytes=30_000):
        (tmp_path / "shared").mkdir(exist_ok=True)
        files = {"rules.py": source.encode(), "data.npz": random.Random(0).randbytes(data_bytes)}
        for name, data in files.items():
            (tmp_path / "shared" / name).write_bytes(data)
            os.utime(tmp_path / "shared" / name, (changed_at, changed_at))
        return sign_build(key, list(libraries), tmp_path)

    return make


def serving(offered, maker_key=MAKER_KEY, **link):
    harness = Harness(**link)
    UpdateOffer(offered, maker_key).offer_on(harness.listener)
    return harness


def start(harness, current, password=PASSWORD, wants_archive=True):
    login, entropy = (password, None), harness.random.randbytes
    download = Download(
        [SERVER], login, MAKER_KEY, current.manifest, wants_archive, entropy, harness.now
    )
    address = ("198.51.100.9", 5000 + len(harness.players))
    harness.players.append(SimpleNamespace(address=address, dialer=download.dialer, frozen=False))
    return download


def fetch(harness, current, **options):
    download = start(harness, current, **options)
    harness.run_until(download.is_done, 60)
    return download


def sent_by_server(harness):
    return sum(len(data) for data, source, _ in harness.log if source == SERVER)


def test_a_megabyte_arrives_over_a_bad_link_beside_a_game_that_knows_nothing_of_it(build):
    old, new = build("g = 1", 100), build("g = 2", 200, data_bytes=1_000_000)
    harness = serving(new, rtt=0.1, jitter=0.02, loss=0.02)
    player, _ = harness.join()
    assert fetch(harness, old).build == new
    assert len(harness.host.connections) == 1 and harness.host.messages == []
    assert player.dialer.disconnect is None


def test_asking_what_there_is_fetches_no_code(build):
    old, new = build("g = 1", 100), build("g = 2", 200)
    harness = serving(new)
    assert fetch(harness, old, wants_archive=False).manifest == new.manifest
    harness.run(2)
    assert sent_by_server(harness) < 1500


def test_a_build_with_another_signature_is_refused(build):
    old, theirs = build("g = 1", 100), build("g = 2", 200, STRANGER)
    with pytest.raises(UpdateError, match="not signed by whoever made your kit"):
        fetch(serving(theirs), old)  # by a server that knows the maker's public key
    harness = serving(theirs, STRANGER.public_key().public_bytes_raw())
    with pytest.raises(UpdateError, match="not signed by whoever made your kit"):
        fetch(harness, old)
    assert sent_by_server(harness) < 500


@pytest.mark.parametrize("changed_at", [99, 100])
def test_an_older_build_is_refused(build, changed_at):
    with pytest.raises(UpdateError, match="older build"):
        fetch(serving(build("g = 0", changed_at)), build("g = 1", 100))


def test_an_old_build_cannot_be_given_a_new_date(build):
    old = build("g = 0", 100)
    redated = old.packed_manifest.replace(b"100000000000", b"300000000000")
    with pytest.raises(UpdateError, match="not signed"):
        fetch(serving(replace(old, packed_manifest=redated)), build("g = 1", 200))


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: b"x" + data[1:]])
def test_a_cut_off_or_changed_archive_is_refused(build, damage):
    new = build("g = 2", 200)
    with pytest.raises(UpdateError, match="cut off or damaged"):
        fetch(serving(replace(new, archive=damage(new.archive))), build("g = 1", 100))


def test_a_download_that_stops_half_way_gives_no_build(build):
    harness = serving(build("g = 2", 200, data_bytes=300_000))
    download = start(harness, build("g = 1", 100))
    harness.run_until(lambda: download.share_received > 0.3, 10)
    harness.loss = 1
    with pytest.raises(UpdateError, match="cut off"):
        harness.run_until(download.is_done, 15)
    assert download.build is None


def test_other_libraries_need_a_new_kit(build):
    with pytest.raises(NewKitNeededError, match="new kit"):
        fetch(serving(build("g = 2", 200, libraries=["numpy>=3"])), build("g = 1", 100))


def test_a_new_comment_is_not_offered(build):
    with pytest.raises(UpdateError, match="already have"):
        fetch(serving(build("g = 1  # strong", 200)), build("g = 1", 100))


def test_without_the_password_nothing_is_sent(build):
    harness = serving(build("g = 2", 200))
    with pytest.raises(UpdateError, match="password"):
        fetch(harness, build("g = 1", 100), password="guess")
    assert sent_by_server(harness) < 300


def test_the_password_without_a_kit_gets_neither_the_build_nor_a_seat(build):
    harness = serving(build("g = 2", 200))
    player = harness.dial(version=UPDATE_SERVICE)
    harness.run(2)
    assert player.dialer.disconnect.kind is DisconnectKind.REFUSED
    assert player.messages == harness.host.connections == []


def test_a_server_without_the_key_says_that_a_new_kit_is_needed(build):
    with pytest.raises(UpdateError, match="offers no update"):
        fetch(Harness(), build("g = 1", 100))


def test_a_connection_gets_the_archive_once(build):
    harness = serving(build("g = 2", 200))
    download = fetch(harness, build("g = 1", 100))
    download.dialer.connection.send_message(ASK_FOR_ARCHIVE)
    harness.run(1)
    assert "unexpected message" in download.dialer.disconnect.reason


def test_idle_connections_give_way(build, monkeypatch):
    monkeypatch.setattr(updates, "MAX_CONNECTIONS", 2)
    old, harness = build("g = 1", 100), serving(build("g = 2", 200))
    checks = [fetch(harness, old, wants_archive=False) for _ in range(3)]
    harness.run(1)
    assert [each.dialer.disconnect is None for each in checks] == [False, True, True]


def odd_value(rng, genuine):
    manifest, signature, archive = genuine.packed_manifest, genuine.signature, genuine.archive
    offers = [[mutate(rng, manifest), signature], [manifest, mutate(rng, signature)]]
    others = [None, 1, ASK_FOR_ARCHIVE, {"kit": b""}, [], [manifest], [signature, manifest]]
    return rng.choice([[manifest, signature], archive, mutate(rng, archive), *offers, *others])


def test_fuzzed_messages_give_a_kit_the_signed_build_or_an_error(build):
    old, new, outcomes = build("g = 1", 100), build("g = 2", 200, data_bytes=2000), set()
    for seed in range(10 * FUZZ_RUNS):
        harness = serving(new, seed=seed)
        download, rng = start(harness, old), harness.random
        try:
            for _ in range(12):
                harness.step()
                server_ends = [each.connection for each in harness.listener._peers.by_id.values()]
                for end in filter(None, [download.dialer.connection, *server_ends]):
                    if rng.random() < 0.08:
                        end.send_message(odd_value(rng, new))
                    elif rng.random() < 0.02:
                        harness.send([(end.send_game(b"x"), end.address)], SERVER)
            harness.run_until(download.is_done, 15)
        except UpdateError as error:
            outcomes.add(str(error)[:24])
        outcomes.add(download.build)
        assert download.build in (None, new) and not harness.listener.dropped["handler_error"]
    assert new in outcomes and len(outcomes) >= 6
