"""Packet protection: the cipher, nonces and the replay window, for one datagram or a batch."""
