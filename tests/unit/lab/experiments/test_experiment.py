import pytest
from distributed import LocalCluster

from jetfall.shared.recording.reader import Recording
from jetfall.shared.recording.verification.verify import verify
from tests.support.commands import result_of, run_here
from tests.support.reports import Reported, replay_of

QUICK = ("--workers", 1, "--bots", 6, "--duration", 8)


def config_with(folder, text):
    (folder / "config.toml").write_text(text)
    return "--config", folder / "config.toml"


def test_it_finds_a_cut_in_thrust_and_nothing_between_equals(tmp_path):
    text = "[variants.now]\n[variants.weak.strider]\njet_acceleration = 20\n[variants.same]"
    options = *config_with(tmp_path, text), *QUICK, "--runs", 8, "--record", tmp_path / "kept"
    made = Reported(tmp_path, *options, command="experiment")
    found = {(d["variant"], d["figure"]): d for d in made.result["differences"] if d["found"]}
    assert {variant for variant, _ in found} == {"weak"}
    air = found["weak", "air_share_strider"]
    assert air["low"] < air["change"] < air["high"] < 0 and air["paired"]
    assert {"captures", "mean_speed", "kill_share_lance"} <= {
        each["figure"] for each in made.result["differences"]
    }
    assert "Strider time in the air fell from" in made.page
    assert made.result["cautions"] == ["same has the same values as now."]
    assert any(each["more_runs"] for each in made.result["differences"])

    again = Reported(tmp_path, tmp_path / "kept", "--baseline", "now").result["differences"]
    for ours, theirs in zip(made.result["differences"], again, strict=True):
        assert ours == pytest.approx(theirs, abs=1e-9)


def test_it_plays_the_matches_that_match_plays_and_keeps_them_whole(tmp_path):
    common = "--duration", 40, "--seed", 7, "--runs", 1, "--mode", "deathmatch"
    options = "--sweep", "lance.damage=1.6", "--record", tmp_path / "kept", "--workers", 1
    made = Reported(tmp_path, *common, *options, command="experiment")
    assert made.result["variants"] == ["0.4", "1.6"]
    assert made.difference("kills")["baseline"] == pytest.approx(
        result_of("match", *common)["kills"]
    )
    assert "captures" not in {each["figure"] for each in made.result["differences"]}
    with Recording(replay_of(made.table("kills")[0]["replay_victim"])[0]) as recording:
        assert verify(recording) == (1250, None) and recording.header.mode == "deathmatch"


@pytest.mark.parametrize(
    ("sweep", "reason"),
    [
        ("mortar.damage=2", "of their damage with the Mortar"),
        ("bulwark.health=2", "of their time as Bulwark"),
        ("rabbit.head_start=3", "no match was played in rabbit"),
        ("match.time_limit=60", "runs for the same time"),
        ("match.overtime=0.5", "runs for the same time"),
        ("match.respawn_penalty=9", "never use the respawn key"),
        ("match.flag_return=30", "2 of 2 paired matches went exactly the same way"),
    ],
)
def test_it_says_where_bots_hardly_exercise_a_value(sweep, reason):
    quick = "--workers", 1, "--bots", 1, "--duration", 1, "--runs", 2
    [caution] = result_of("experiment", "--sweep", sweep, *quick)["cautions"]
    assert sweep.partition("=")[0] in caution and reason in caution


def test_unpaired_variants_have_seeds_of_their_own_and_runs_take_maps_in_turn(tmp_path):
    text = '[server]\nmaps = ["highland", "tallow"]\n[variants.A]\n[variants.B]\nmode = "rabbit"'
    options = "--unpaired", "--runs", 2, "--seed", 5, "--duration", 1, "--record", tmp_path
    result_of("experiment", *config_with(tmp_path, text), "--workers", 1, *options)
    heads = [Recording(path).header for path in sorted(tmp_path.glob("*.jfr"))]
    assert [(head.seed, head.map, head.mode) for head in heads] == [
        *(("5", "highland", "ctf"), ("6", "tallow", "ctf")),
        *(("7", "highland", "rabbit"), ("8", "tallow", "rabbit")),
    ]


def test_a_cluster_gives_the_same_answer_and_sends_the_recordings_back(tmp_path):
    options = "experiment", "--sweep", "movement.gravity=20", "--runs", 2, *QUICK
    scheduler = {"dashboard_address": "127.0.0.1:0", "dashboard": False}
    quiet = {"dashboard_address": None, "worker_dashboard_address": None}
    with LocalCluster(
        n_workers=1,
        processes=False,
        threads_per_worker=1,
        protocol="tcp://",
        host="127.0.0.1",
        scheduler_kwargs=scheduler,
        **quiet,
    ) as cluster:
        there = result_of(*options, "--cluster", cluster.scheduler_address, "--record", tmp_path)
    assert there == result_of(*options) and len(list(tmp_path.glob("*.jfr"))) == 4


@pytest.mark.parametrize(
    ("arguments", "hint"),
    [
        ("", "two variants or more"),
        ("--sweep lance.damge=1,2", "did you mean lance.damage"),
        ("--sweep lance.damage=1,x", "different numbers"),
        ("--sweep lance.damage=1,1.0", "different numbers"),
        ("--sweep lance.damage=1,nan", "must be from"),
        ("--sweep lance.damage=1 --runs 6000", "at most 10,000 matches"),
        ("--sweep lance.damage=1 --variant A", "no variant"),
        ("--sweep lance.damage=1 --mode chess", "mode must be"),
        ("--sweep lance.damage=1 --out .", "is a folder"),
    ],
)
def test_bad_input_is_refused_before_any_match(arguments, hint):
    status, _, said = run_here("experiment", *arguments.split())
    assert status == 2 and hint in said and "Playing" not in said
