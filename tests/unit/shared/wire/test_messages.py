import msgpack
import pytest

from jetfall.shared.wire import messages
from jetfall.shared.wire.messages import FROM_CLIENT, FROM_SERVER, decode, encode


def test_a_message_survives_msgpack():
    roster = messages.Roster([messages.RosterRow(3, "Ёж 鷹", 1, False)], [7])
    assert decode(msgpack.unpackb(msgpack.packb(encode(roster))), FROM_SERVER) == roster


def test_text_is_cleaned_and_cut():
    said = decode(["Say", "\x1b[2Jhello\n" + "x" * 5000, False], FROM_CLIENT)
    assert "\x1b" not in said.text
    assert "hello" in said.text
    assert len(said.text) <= 200


@pytest.mark.parametrize(
    "value",
    [
        None,
        [],
        [[]],
        ["Nonsense"],
        ["Ready"],
        ["Ready", 1, 2],
        ["Ready", -1],
        ["ChooseLoadout", 3, 0],
        ["ChooseLoadout", 0, 64],
        ["ChooseSide", 2],
        ["Paused", True],
    ],
)
def test_a_client_cannot_send(value):
    assert decode(value, FROM_CLIENT) is None
