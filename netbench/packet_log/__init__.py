"""The packet log, and the dissector that decodes packets for it."""
