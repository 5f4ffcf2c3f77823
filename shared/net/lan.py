"""What a server's mDNS announcement holds. It has no password and no pin."""

SERVICE_TYPE = "_jetfall._udp.local."
NAME_KEY = "name"
PASSWORD_KEY = "password"  # "1" if one is needed
MAX_NAME_CHARACTERS = 60  # at four bytes each, it fits a TXT entry
