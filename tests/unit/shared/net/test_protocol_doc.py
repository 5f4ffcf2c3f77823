"""A client built from docs/protocol-connection.md and the `noiseprotocol` package.

It uses none of Jetfall's layouts or constants, so it fails if the page and the code part ways.
"""

import hashlib
import hmac
import struct

import msgpack
import pytest
from noise.connection import Keypair, NoiseConnection

from jetfall.shared.net.invite import pin_of
from tests.unit.shared.net.helpers import PASSWORD, SERVER, SERVER_KEY, STRANGER, VERSION, Harness

TICKET = b"12345678"
LANES = {0xA8: 0, 0xA9: 2**63}


def version_field(version):
    return bytes([len(version)]) + version.encode().ljust(100, b"\0")


def start_noise():
    noise = NoiseConnection.from_name(b"Noise_NX_25519_ChaChaPoly_SHA256")
    noise.set_prologue(b"JETFALL" + VERSION.encode())
    return noise


class PageClient:
    def __init__(self, harness):
        self.harness, self.address = harness, STRANGER
        [cookie] = self.ask(b"\xa1JETFALL" + TICKET + version_field(VERSION))
        assert (cookie[:9], len(cookie)) == (b"\xa5" + TICKET, 25)
        noise = start_noise()
        noise.set_as_initiator()
        noise.start_handshake()
        handshake = noise.noise_protocol.handshake_state
        [answer] = self.ask(b"\xa6" + cookie[1:] + noise.write_message() + bytes(56))
        assert (answer[:9], len(answer)) == (b"\xa7" + TICKET, 113)
        self.id, self.first = struct.unpack("<4sI", noise.read_message(answer[9:]))
        self.server_key, self.noise = handshake.rs.public_bytes, noise
        self.next = {kind: base + self.first for kind, base in LANES.items()}
        self.newest = {kind: nonce - 1 for kind, nonce in self.next.items()}

    def ask(self, data):
        return [
            reply
            for reply, _ in self.harness.listener.receive(data, self.address, self.harness.now)
        ]

    def send(self, kind, payload):
        cipher = self.noise.noise_protocol.cipher_state_encrypt
        cipher.n = self.next[kind]
        self.next[kind] += 1
        header = bytes([kind]) + self.id + struct.pack("<H", cipher.n % 65536)
        return list(map(self.open, self.ask(header + cipher.encrypt_with_ad(header, payload))))

    def open(self, data):
        kind, low = struct.unpack_from("<BH", data)
        cipher = self.noise.noise_protocol.cipher_state_decrypt
        cipher.n = self.newest[kind] + (low - self.newest[kind] + 32768) % 65536 - 32768
        self.newest[kind] = max(self.newest[kind], cipher.n)
        return cipher.decrypt_with_ad(data[:3], data[3:])

    def log_in(self, password, hello):
        proof = hmac.digest(self.noise.get_handshake_hash(), password.encode(), "sha256")
        return self.send(0xA9, b"\x04" + proof + msgpack.packb(hello))

    def poll(self):
        frames = [self.open(data) for data, _ in self.harness.listener.poll(self.harness.now)]
        return [frame for frame in frames if frame != b"\x00"]


@pytest.mark.parametrize("first", [0, 0xFFFF])
def test_a_client_written_from_the_page_plays(first):
    harness = Harness(first=first)
    client = PageClient(harness)
    assert hashlib.sha256(client.server_key).digest()[:16] == pin_of(harness.listener.public_key)
    assert client.log_in(PASSWORD, {"name": "Page"}) == [b"\x00"]
    [end] = harness.host.connections

    client.send(0xA8, b"up")
    assert [client.open(end.send_game(b"down")) for _ in range(3)] == [b"down"] * 3

    stream = struct.pack("<I", 5) + msgpack.packb("chat")
    client.send(0xA9, struct.pack("<BHH", 1, (first + 1) % 65536, 77) + stream[3:])
    assert client.poll() == [struct.pack("<BHH", 2, first, 77) + b"\x02"]
    client.send(0xA9, struct.pack("<BHH", 1, first, 78) + stream[:3])
    assert client.poll() == [struct.pack("<BHH", 2, (first + 2) % 65536, 78)]

    end.send_message("x" * 2000)
    segments = [frame for frame in client.poll() if frame[0] == 1]
    stream = b"".join(frame[5:] for frame in segments)
    assert stream == struct.pack("<I", 2003) + msgpack.packb("x" * 2000)
    client.send(0xA9, struct.pack("<BH", 2, (first + 2) % 65536) + segments[-1][3:5])
    assert end.backlog_bytes == 0

    client.address = ("203.0.113.10", 1)
    [challenge] = client.send(0xA9, b"\x00")
    client.send(0xA9, b"\x06" + challenge[1:])
    assert (challenge[0], len(challenge), end.address) == (5, 5, client.address)

    client.send(0xA9, b"\x03\x00bye")
    assert (harness.host.hellos, harness.host.games) == ([{"name": "Page"}], [b"up"])
    assert (harness.host.messages, harness.host.closes) == (["chat"], [(end, "bye")])


def test_refusals_and_status_read_as_the_page_says():
    client = PageClient(Harness())
    assert client.log_in("guess", {})[0][:2] == b"\x03\x02"
    assert PageClient(Harness()).log_in(PASSWORD, ["no map"])[0][:2] == b"\x03\x01"
    refusal = client.ask(b"\xa1JETFALL" + TICKET + version_field("other"))
    assert refusal == [b"\xa2" + TICKET + version_field(VERSION)]
    [status] = client.ask((b"\xa3JETFALL" + TICKET).ljust(1024, b"\0"))
    assert (status[:9], msgpack.unpackb(status[9:])["name"]) == (b"\xa4" + TICKET, "Test")


def test_the_dialer_joins_an_outside_noise_responder():
    harness = Harness()
    dialer = harness.dial(pin=pin_of(harness.listener.public_key)).dialer
    noise = start_noise()
    noise.set_as_responder()
    noise.set_keypair_from_private_bytes(Keypair.STATIC, SERVER_KEY)
    noise.start_handshake()
    ticket = dialer.poll(harness.now)[0][0][8:16]
    [(offer, _)] = dialer.receive(b"\xa5" + ticket + bytes(16), SERVER, harness.now)
    noise.read_message(offer[25:57])
    answer = b"\xa7" + ticket + noise.write_message(b"abcd" + bytes(4))
    [(login, _)] = dialer.receive(answer, SERVER, harness.now)
    cipher = noise.noise_protocol.cipher_state_decrypt
    cipher.n = 2**63
    assert login[:7] == b"\xa9abcd\0\0"
    assert msgpack.unpackb(cipher.decrypt_with_ad(login[:7], login[7:])[33:]) == {"name": "Ada"}
