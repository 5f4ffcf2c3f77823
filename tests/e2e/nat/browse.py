"""Prints the servers of the local network, five times a second."""

import json
import time

from jetfall.client.lan_browser import LanBrowser
from jetfall.shared.net.invite import format_invite

browser = LanBrowser()
while True:
    found = {name: [format_invite(invite), locked] for name, invite, locked in browser.servers()}
    print(json.dumps(found), flush=True)
    time.sleep(0.2)
