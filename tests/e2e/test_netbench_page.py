"""netbench's page in Chromium."""

# ruff: noqa: F401, F811 (the browser fixture)
import json
from copy import deepcopy
from functools import cache
from pathlib import Path

from tests.support.commands import result_of, run_here
from tests.support.pages import LOOKS, browser, check_is_one_file, check_reads_well, open_page

RELEASED = Path(__file__).parents[1] / "fixtures" / "release-0.1.0"
MARKUP = '</title><i id="in">'


@cache
def one_run():
    link = "--rtt", 100, "--jitter", 20, "--loss", 70
    return result_of("netbench", "run", "--virtual", "--clients", 2, "--duration", 20, *link)


def cell(clients, down_factor=1):
    """Its bandwidth goes with its clients, so that a wrong partner shows as a change."""
    run, factor = deepcopy(one_run()), clients * down_factor
    run["trial"]["clients"] = clients
    run["down_kb_per_s"] *= factor
    run["series"]["down_kb_per_s"] = [n and n * factor for n in run["series"]["down_kb_per_s"]]
    return run


def matrix(runs, **more):
    return {"format": 1, "command": "jetfall netbench matrix", "failures": [], "runs": runs} | more


def page_of(browser, folder, *results):
    """Every result is saved under the same name."""
    paths = [folder / str(number) / "result.json" for number in range(len(results))]
    for path, result in zip(paths, results, strict=True):
        path.parent.mkdir()
        path.write_text(json.dumps(result))
    assert run_here("netbench", "report", *paths, "--out", folder / "page.html").status == 0
    return open_page(browser, folder / "page.html")


def released(name):
    return json.loads((RELEASED / f"netbench-{name}.json").read_text())


def test_two_matrices_are_paired_by_cell_and_what_got_worse_is_marked(browser, tmp_path):
    before = matrix([cell(clients) for clients in (1, 2, 4, 8, 16)])
    after = matrix([cell(16), cell(8), cell(4), cell(2, 3), cell(32)], failures=[MARKUP])
    page = page_of(browser, tmp_path, before, after)
    [change] = page.locator("#changes li.worse, #changes li.better").all_inner_texts()
    assert change.startswith("2 clients") and "down_kb_per_s is worse" in change
    assert "+200.0% worse" in page.inner_text(".cell[open] tr.worse")
    assert page.locator(".cell:has(.plot path)").count() == 6
    assert page.locator(".cell[open] .legend span").all_inner_texts() == ["Before", "After"]
    assert page.inner_text(".verdict .worse") == MARKUP
    assert page.locator(".incidents pre").count() > 1
    check_is_one_file(page)
    for look in LOOKS:
        check_reads_well(page, "netbench", *look)


def test_every_run_of_a_large_matrix_has_its_lines(browser, tmp_path):
    page = page_of(browser, tmp_path, matrix([cell(2)] * 9 + [cell(4)]))
    assert page.locator('svg[aria-label^="Down per client"] path').count() == 10


def test_a_short_soak_says_what_it_did_not_judge(browser, tmp_path):
    soak = released("soak") | {"memory_growth": 0.11, "clients_late_share": 0.2}
    page = page_of(browser, tmp_path, soak)
    verdict = page.inner_text(".verdict")
    assert page.locator(".passed").count() == 0
    for words in ("Memory was not judged", "+11.0%", "late 20%", "Reliable messages must arrive"):
        assert words in verdict


def test_a_result_of_the_first_release_still_makes_a_page(browser, tmp_path):
    page = page_of(browser, tmp_path, result := released("matrix"))
    row = page.locator("tr", has_text="down_kb_per_s").locator("td").all_inner_texts()
    assert row == [f"{run['down_kb_per_s']:.3f}" for run in result["runs"]]
    assert page.locator(".plot path").count() >= 16
