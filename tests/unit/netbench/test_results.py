import io
import json
from functools import cache

import pytest

from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.runs import run_one
from jetfall.netbench.links import Link
from jetfall.netbench.packet_log.writer import PacketLog
from jetfall.netbench.results.result_file import FORMAT, load_result, save_result
from jetfall.netbench.results.thresholds import failures, parse_threshold
from jetfall.shared.errors import BadInputError
from jetfall.shared.net.address import DOWN_OVERHEAD_BYTES, UP_OVERHEAD_BYTES

RUN_CONFIG = RunConfig(3, 5, 1, Link.of(60, 20, 2))


@cache
def logged_run():
    text = io.StringIO()
    metrics = run_one(RUN_CONFIG, followers=[PacketLog(text)])
    result = {**metrics, "format": FORMAT, "command": "jetfall netbench run", "failures": []}
    return result, [json.loads(line) for line in text.getvalue().splitlines()]


def entries(kind):
    found = [entry for entry in logged_run()[1] if entry["kind"] == kind and "tick" in entry]
    assert len(found) > 300
    return found


def test_logging_leaves_the_run_as_it_was():
    assert logged_run()[0]["series"] == run_one(RUN_CONFIG)["series"]


def test_the_fields_of_an_input_packet_add_up_to_its_size():
    for packet in entries("inputs"):
        fields = sum(sum(input["bits"].values()) for input in packet["inputs"])
        assert fields == packet["bits"]["inputs"]
        assert packet["bytes"] == (sum(packet["bits"].values()) + 7) // 8 + UP_OVERHEAD_BYTES


def test_the_parts_of_a_snapshot_add_up_to_its_size():
    for packet in entries("snapshot"):
        player_states = sum(sum(each["bits"].values()) for each in packet["sightings"])
        assert player_states + 1 == packet["bits"]["others"]
        assert packet["view"]["bits"]["motion"] > 0
        assert packet["bytes"] == (sum(packet["bits"].values()) + 7) // 8 + DOWN_OVERHEAD_BYTES
    assert any(packet["sightings"] and packet["queue_depth"] for packet in entries("snapshot"))


def test_reliable_messages_are_logged_both_ways():
    messages = [each for each in logged_run()[1] if each["kind"] == "message"]
    seen = {(each["direction"], each["value"][0]) for each in messages}
    assert seen >= {("down", "MatchStart"), ("up", "Ready")}


def test_a_log_stops_at_its_limit_and_says_so():
    text = io.StringIO()
    run_one(RUN_CONFIG, followers=[PacketLog(text, max_bytes=10_000)])
    assert len(text.getvalue()) < 10_100
    assert text.getvalue().endswith('{"kind":"full"}\n')


def test_a_threshold_fails_past_its_limit_and_on_an_unmeasured_metric():
    known = ["lag", "hits"]
    limits = [parse_threshold("lag=2", True, known), parse_threshold("hits = 0.9", False, known)]
    assert failures({"lag": 2, "hits": 0.9}, limits) == []
    assert failures({"lag": 2.5, "hits": None}, limits) == [
        "lag is 2.5, and must be at most 2",
        "hits was not measured, and must be at least 0.9",
    ]


@pytest.mark.parametrize(("text", "hint"), [("lag", "="), ("lag=nan", "="), ("lags=1", "mean lag")])
def test_a_bad_threshold_is_refused_with_a_hint(text, hint):
    with pytest.raises(BadInputError, match=hint):
        parse_threshold(text, True, ["lag"])


def test_a_saved_result_opens_again_and_a_newer_one_is_refused(tmp_path):
    path, result = tmp_path / "run.json", logged_run()[0]
    save_result(path, result)
    assert load_result(path).runs[0].metrics["down_kb_per_s"] == result["down_kb_per_s"]
    save_result(path, {**result, "format": FORMAT + 1})
    with pytest.raises(BadInputError, match="newer"):
        load_result(path)


@pytest.mark.parametrize(
    "data", [b"", b"[]", b'{"format": 1}', b"\xff", pytest.param(b"[" * 100_000, id="deep")]
)
def test_another_kind_of_file_is_no_result(tmp_path, data):
    (tmp_path / "other").write_bytes(data)
    with pytest.raises(BadInputError, match="not a result"):
        load_result(tmp_path / "other")
