import pytest

from jetfall.client.actions import ACTIONS
from jetfall.client.settings import PlayerSettings, load_settings, save_settings, settings_path
from jetfall.shared.errors import BadInputError


def store(data):
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_bytes(data)


def test_settings_come_back_as_they_were_saved():
    settings = PlayerSettings(name="Жанна", invert=True, keys={"jet": "LSHIFT"})
    save_settings(settings)
    assert load_settings() == (settings, "")


def test_a_file_from_notepad_is_read():
    store('\ufeff{\r\n"name": "Ada"\r\n}\r\n'.encode())
    assert load_settings() == (PlayerSettings(name="Ada"), "")


@pytest.mark.parametrize(
    "damaged",
    [b"", b"{", b"[]", b"\xff\x00\xfe", b'{"\\ud800": 9}', b'{"version": "x"}', b"[" * 99999],
    ids=range(7),
)
def test_each_damaged_file_is_kept_aside_and_reported(damaged, home):
    for number in (1, 2):
        store(damaged)
        settings, warning = load_settings()
        aside = home / f"settings.damaged-{number}.json"
        assert (settings, aside.read_bytes()) == (PlayerSettings(), damaged)
        assert str(aside) in warning


def test_a_newer_file_is_refused_and_left_alone():
    store(b'{"version": 3}')
    with pytest.raises(BadInputError, match="newer"):
        load_settings()
    assert settings_path().read_bytes() == b'{"version": 3}'


def test_binding_a_key_that_is_in_use_swaps_the_two():
    settings = PlayerSettings()
    settings.bind("forward", "S")
    assert (settings.key_for("forward"), settings.key_for("back")) == ("S", "W")
    assert len({settings.key_for(action) for action in ACTIONS}) == len(ACTIONS)


def test_a_migrated_binding_that_takes_a_default_position_leaves_that_action_its_old_key():
    azerty = {"Z": "W", "W": "Z", "A": "Q", "Q": "A"}
    settings = PlayerSettings(version=1, keys={"jet": "Z"})
    for _ in range(2):
        settings.migrate(lambda symbol: azerty.get(symbol, symbol))
        # The call menu, whose default is taken in turn, gets the button that was set free.
        assert settings == PlayerSettings(keys={"jet": "W", "forward": "Z", "calls": "MOUSE_RIGHT"})


def test_one_bad_value_leaves_the_other_settings_as_they_were():
    store(b'{"version": 1, "name": "Wren", "volume": 7, "keys": {"jet": "E"}}')
    settings, warning = load_settings()
    assert settings == PlayerSettings(version=1, name="Wren", keys={"jet": "E"})
    assert "volume" in warning
    assert load_settings() == (settings, "")
