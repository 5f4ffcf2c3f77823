"""Every size, rate and time limit of a relay and its links. docs/connecting.md explains them."""

from jetfall.shared.net.limits import Rate

DEFAULT_RELAY_PORT = 28100

REFRESH_S = 1.0  # a link repeats its request this often, which also keeps its NAT's mapping
SILENT_AFTER_S = 3.0
PROBE_S = 0.25
DIRECT_LOST_AFTER_S = 1.5
SEARCH_S = 4.0  # a client without a direct route looks for one this long,
SEARCH_EVERY_S = 30.0  # and this often

MAX_ALLOWED_KEYS = 256
MAX_SERVERS_PER_KEY = 16
MAX_PLAYERS_PER_SERVER = 512
MAX_PLAYERS_PER_NETWORK = 256  # of one server

# In datagrams.
FROM_PLAYER = Rate(400, 200)
TO_PLAYER = Rate(1200, 600)
PER_SERVER = Rate(16_000, 16_000)  # each way
REQUESTS_PER_NETWORK = Rate(1200, 1200)
RETRIES = Rate(5000, 5000)
