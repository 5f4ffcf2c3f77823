"""The handshake: Noise key agreement, the client's side, and the server's admission checks."""
