"""The authoritative server: its core, and the drivers that give it a socket and a host."""
