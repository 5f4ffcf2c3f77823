from jetfall.netbench.harness.run_config import RunConfig
from jetfall.netbench.harness.runs import run_one
from jetfall.netbench.links import Link


def test_each_rubberband_and_refused_hit_of_a_run_has_a_cause_and_a_timeline():
    link = Link.of(600, stall_ms=1200, stall_every_s=12)
    result = run_one(RunConfig(6, 25, 1, link))
    refused = sum(
        round(result[f"{kind}_samples"] * (1 - result[f"{kind}_agreement"]))
        for kind in ("hit", "projectile")
    )
    assert sum(result["refused_hit_causes"].values()) == refused
    assert next(iter(result["refused_hit_causes"])) == "latency"
    assert next(iter(result["rubberband_causes"])) == "stall"
    assert len(result["incidents"]) == refused + sum(result["rubberband_causes"].values())
    for incident in result["incidents"]:
        events, pointer = incident["timeline"][-2:]
        assert incident["kind"] != "rubberband" or events[pointer.index("^")] in "RK"
