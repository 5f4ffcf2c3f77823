"""What holds for every command: clean output, and no input lost."""

import io
import sys

import pytest

from jetfall.cli.main import main
from jetfall.cli.options.common import invite_from


@pytest.fixture
def run(monkeypatch, tmp_path):
    def status_of(*arguments):
        monkeypatch.setattr(sys, "argv", ["jetfall", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code

    monkeypatch.chdir(tmp_path)
    return status_of


def test_a_refusal_is_one_clean_line_whatever_a_file_is_called(run, capsys):
    arguments = "--min-height=0", "--max-height=9", "--out=map.toml"
    assert run("map", "import", "a\x1b[2J\nb.png", *arguments) == 2
    said = capsys.readouterr().err
    assert said.startswith("jetfall: cannot use the image a b.png")
    assert said.removesuffix("\n").isprintable()


def test_a_name_that_the_output_cannot_encode_is_escaped(run, monkeypatch):
    with io.TextIOWrapper(io.BytesIO(), "cp1252", write_through=True) as pipe:
        monkeypatch.setattr(sys, "stdout", pipe)
        assert run("map", "export", "tallow", "--out=谷.toml") == 0
        assert rb"\u8c37.toml" in pipe.buffer.getvalue()


@pytest.mark.parametrize(
    "line",
    [
        "match --config mine --telemetry mine",
        "match --map mine --plot mine",
        "match --telemetry mine --plot mine",
        "map preview mine --out mine",
        "netbench report mine --out mine",
    ],
)
def test_a_command_never_writes_over_a_file_that_it_uses(run, line, tmp_path, capsys):
    (tmp_path / "mine").write_text("version = 1")
    assert run(*line.split()) == 2
    assert "would overwrite mine" in capsys.readouterr().err
    assert (tmp_path / "mine").read_text() == "version = 1"


@pytest.mark.parametrize(
    ("address", "given", "used"),
    [
        ("jetfall://127.0.0.1:1/-/invited", "typed", "typed"),
        ("jetfall://127.0.0.1:1/-/invited", None, "invited"),
        ("127.0.0.1:1", None, "ambient"),
    ],
)
def test_a_password_comes_from_the_option_then_the_invite_then_the_environment(
    monkeypatch, address, given, used
):
    monkeypatch.setenv("JETFALL_PASSWORD", "ambient")
    assert invite_from(address, given).password == used
