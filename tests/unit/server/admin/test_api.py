import inspect
import io
from contextlib import closing
from types import SimpleNamespace

import pytest
from aiohttp import ClientSession
from prometheus_client.parser import text_string_to_metric_families

from jetfall.server.admin.api import MAX_BODY_BYTES, serving
from jetfall.server.admin.commands import ACTIONS
from jetfall.server.admin.directory import MatchDirectory
from jetfall.server.admin.endpoint import open_endpoint
from jetfall.server.admin.event_log import GameEventLog
from jetfall.server.admin.log import LogHandler
from jetfall.server.admin.overview import Overview
from jetfall.server.core.stats import ServerStats
from jetfall.server.udp import clock
from tests.support.hosted import Hosted


@pytest.fixture
async def site():
    net, endpoint = Hosted(bots=4), open_endpoint("127.0.0.1", 0)
    with closing(LogHandler(io.StringIO(), False, ())) as log:
        tools = ServerStats(net.game), GameEventLog(net.game), log.history_of(None)
        directory = MatchDirectory(log)
        with directory.listing(Overview(net.admin, *tools, 28000)):
            async with serving(directory, endpoint), ClientSession(endpoint.url) as http:
                key = {"Authorization": f"Bearer {endpoint.token}"}
                yield SimpleNamespace(net=net, endpoint=endpoint, http=http, key=key)


@pytest.mark.parametrize("given", ["", "Bearer ", "Bearer wrong", "Bearer é"])
async def test_nothing_is_shown_or_done_without_the_token(site, given):
    headers = {"Authorization": given}
    for path in (
        "/",
        "/api/state",
        "/api/config",
        "/api/matches",
        f"/api/state?token={site.endpoint.token}",
    ):
        assert (await site.http.get(path, headers=headers)).status == 401
    for action in (*ACTIONS, "add", "remove"):
        assert (await site.http.post(f"/api/{action}", headers=headers)).status == 401
    assert not site.net.server.session_manager.paused


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Host": "other.example", "Origin": "http://other.example"},
        {"Host": "localhost.other.example"},
    ],
)
async def test_another_site_is_refused_even_with_the_token(site, headers):
    assert (await site.http.post("/api/pause", headers=site.key | headers)).status == 403
    assert (await site.http.get("/metrics", headers=headers)).status == 403
    assert not site.net.server.session_manager.paused


async def test_the_page_opens_through_a_tunnel_and_may_load_only_its_own_files(site):
    tunnel = {"Host": "localhost:9000", "Origin": "http://localhost:9000"}
    page = await site.http.get(f"/?token={site.endpoint.token}", headers=tunnel)
    assert page.status == 200
    assert page.headers["Content-Security-Policy"].startswith("default-src 'none'")
    assert (await site.http.get("/page/index.html")).status == 404


@pytest.mark.parametrize(
    ("body", "status"),
    [
        (b"{", 400),
        (b"[1]", 400),
        (b"\xff", 400),
        (b"[" * 9000, 400),
        (b" " * (MAX_BODY_BYTES + 1), 413),
    ],
    ids=["cut", "list", "binary", "deep", "long"],
)
async def test_a_bad_body_gets_one_line(site, body, status):
    reply = await site.http.post("/api/pause", data=body, headers=site.key)
    assert (reply.status, list(await reply.json())) == (status, ["error"])
    assert not site.net.server.session_manager.paused


@pytest.mark.parametrize("odd", ["\ud800", "a.py\udfff", "\0"], ids=ascii)
async def test_text_that_no_file_or_log_could_hold_is_never_a_server_error(site, odd):
    for action in ACTIONS:
        names = inspect.signature(getattr(site.net.admin, action)).parameters
        for body in ({odd: 1}, dict.fromkeys(names, odd), {name: {odd: 1} for name in names}):
            reply = await site.http.post(f"/api/{action}", json=body, headers=site.key)
            assert reply.status in (200, 400), (action, body)


async def test_health_fails_while_ticks_are_overdue(site):
    site.net.server.next_tick_at = clock() + 60
    assert (await site.http.get("/healthz")).status == 200
    site.net.server.next_tick_at = clock() - 1
    assert (await site.http.get("/healthz")).status == 503


async def test_metrics_need_no_token_and_name_nobody(site):
    site.net.enter("Ada")
    text = await (await site.http.get("/metrics")).text()
    families = text_string_to_metric_families(text)
    values = {sample.name: sample.value for family in families for sample in family.samples}
    assert [values[f"jetfall_{name}"] for name in ("humans", "bots", "joins_total")] == [1, 3, 1]
    assert "Ada" not in text
