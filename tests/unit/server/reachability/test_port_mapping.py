"""Routers that behave otherwise than miniupnpd does in tests/e2e/nat."""

import pytest
from async_upnp_client.exceptions import UpnpActionError

from jetfall.server.reachability import port_mapping
from jetfall.server.reachability.port_mapping import PortMapping

HOST = "192.168.1.2"


class Router:
    """As the standard says, it lets a machine overwrite its own mappings."""

    def __init__(self, outside="192.0.2.1", takes_leases=True):
        self.outside, self.takes_leases, self.mappings = outside, takes_leases, {}

    async def async_call_action(self, action, **given):
        port = given.get("NewExternalPort")
        if action == "GetExternalIPAddress":
            return {"NewExternalIPAddress": self.outside}
        if action == "AddPortMapping":
            if given["NewLeaseDuration"] and not self.takes_leases:
                raise UpnpActionError(error_code=725)
            self.mappings[port] = given
            return {}
        if port not in self.mappings:
            raise UpnpActionError(error_code=714)
        return self.mappings.pop(port) if action == "DeletePortMapping" else self.mappings[port]


@pytest.fixture
def router(monkeypatch):
    async def find(source):
        return made

    made = Router()
    monkeypatch.setattr(port_mapping, "_find_router", find)
    return made


async def test_a_router_with_only_permanent_mappings_is_left_clean(router):
    router.takes_leases = False
    async with (mapping := PortMapping(HOST, 28000)).held():
        assert mapping.outside == ("192.0.2.1", 28000) and list(router.mappings) == [28000]
    assert not router.mappings


async def test_another_mapping_of_this_machine_is_left_alone(router):
    router.mappings[28000] = other = {"NewInternalClient": HOST, "NewInternalPort": 5}
    async with (mapping := PortMapping(HOST, 28000)).held():
        assert mapping.outside == ("192.0.2.1", 28001)
    assert router.mappings == {28000: other}


@pytest.mark.parametrize("outside", ["100.64.0.1", "10.0.0.2", "0.0.0.0", None, "junk"])
async def test_a_router_without_a_public_address_gets_no_mapping(router, outside, caplog):
    router.outside = outside
    async with (mapping := PortMapping(HOST, 28000)).held():
        assert mapping.outside is None and not router.mappings and "--relay" in caplog.text
