"""NAT traversal: the relay, and the links to it of a server and of a client."""
